#include "core/predictive/loo.h"

#include <algorithm>
#include <cmath>

#include "core/math/convergence.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift {

LeaveOneOut::LeaveOneOut(Index draws, Index chains)
    : chains_(chains), weights_(draws), work_(draws) {}

RowLoo LeaveOneOut::leave_out(const double* log_density, double frequency) {
  const Index draws = length(weights_);
  const auto size = static_cast<double>(draws);
  double* work = work_.data();
  RowLoo result{};
  result.lpd = log_sum_exp(log_density, draws, work) - std::log(size);
  const double efficiency = effective_size(work, draws / chains_, chains_) / size;
  result.efficiency = efficiency > 0.0 ? efficiency : 1.0;

  simd::affine(log_density, draws, -std::min(frequency, 1.0), 0.0, work);
  result.pareto_k = smoother_.smooth(work, draws, result.efficiency);
  const double log_total = log_sum_exp(work, draws, weights_.data());
  result.effective = result.efficiency / simd::dot(weights_.data(), weights_.data(), draws);

  simd::add_scaled(1.0, log_density, draws, work);
  result.elpd = log_sum_exp(work, draws, work) - log_total;
  // The relative variance of the weighted mean likelihood, then a log-normal approximation.
  simd::add_scaled(-1.0, weights_.data(), draws, work);
  result.mcse = std::sqrt(std::log1p(simd::dot(work, work, draws) / result.efficiency));
  return result;
}

std::vector<RowLoo> loo_rows(const Predictive& model, Index chains, const Executor& executor) {
  const Index draws = model.link.draws();
  std::vector<RowLoo> results(model.link.rows());
  std::vector<LeaveOneOut> scratch(executor.threads, LeaveOneOut(draws, chains));
  for_each_row(model.link, executor, [&](Index row, double* eta, Worker& worker) {
    model.family.log_density(model.rows[row], eta, draws, model.aux, eta);
    results[row] = scratch[worker.index()].leave_out(eta, model.rows.weights[row]);
  });
  return results;
}

}  // namespace bayesift
