#include "core/predictive/predictive.h"

#include <algorithm>
#include <cmath>

#include "core/math/order.h"
#include "core/math/special.h"
#include "core/predictive/mixture.h"
#include "core/simd/array.h"

namespace bayesift {
namespace {

RowSummary summarize_draws(const double* x, Index count, double level, Sorter& sorter) {
  const auto [mean, sd] = moments(x, count);
  if (level == 0.0) return {mean, sd, kNaN, kNaN};
  const auto [lower, upper] = sorter.central_interval(x, count, 0.5 * (1.0 - level));
  return {mean, sd, lower, upper};
}

}  // namespace

std::vector<RowSummary> summarize_rows(const Predictive& model, Quantity quantity, double level,
                                       const Executor& executor) {
  const Index draws = model.link.draws();
  std::vector<RowSummary> summaries(model.link.rows());
  if (quantity == Quantity::response) {
    std::vector<Mixture> mixtures(executor.threads, Mixture(model.family, model.aux, draws));
    for_each_row(model.link, executor, [&](Index row, double* eta, Worker& worker) {
      summaries[row] = mixtures[worker.index()].summarize(eta, model.rows.trials[row], level);
    });
    return summaries;
  }
  std::vector<Sorter> sorters(executor.threads);
  for_each_row(model.link, executor, [&](Index row, double* eta, Worker& worker) {
    if (quantity == Quantity::mean) model.family.mean(eta, draws, eta);
    summaries[row] = summarize_draws(eta, draws, level, sorters[worker.index()]);
  });
  return summaries;
}

void draw_rows(const Predictive& model, Quantity quantity, std::uint64_t seed,
               const Executor& executor, double* out) {
  const Index draws = model.link.draws();
  for_each_row(model.link, executor, [&](Index row, double* eta, Worker& /*worker*/) {
    if (quantity != Quantity::link) model.family.mean(eta, draws, eta);
    if (quantity == Quantity::response) {
      Rng rng(seed, row);
      for (Index draw = 0; draw < draws; ++draw) {
        eta[draw] = model.family.simulate(eta[draw], model.rows.trials[row], model.aux[draw], rng);
      }
    }
    std::copy_n(eta, draws, out + row * draws);
  });
}

void log_density_rows(const Predictive& model, const Executor& executor, double* out) {
  const Index draws = model.link.draws();
  for_each_row(model.link, executor, [&](Index row, double* eta, Worker& /*worker*/) {
    model.family.log_density(model.rows[row], eta, draws, model.aux, out + row * draws);
  });
}

std::vector<double> log_predictive_rows(const Predictive& model, const Executor& executor) {
  const Index draws = model.link.draws();
  std::vector<double> scores(model.link.rows());
  for_each_row(model.link, executor, [&](Index row, double* eta, Worker& /*worker*/) {
    model.family.log_density(model.rows[row], eta, draws, model.aux, eta);
    scores[row] = log_sum_exp(eta, draws, eta) - std::log(static_cast<double>(draws));
  });
  return scores;
}

double link_noise(const Family& family, double eta, double trials, const Aux& aux) {
  const double y = trials * family.mean(eta);
  double log_y = 0.0;
  log_anchors(&y, 1, &log_y);
  const double weight = 1.0;
  double slope = 0.0;
  double curvature = 0.0;
  family.score({1, &y, &log_y, &trials, &weight}, &eta, aux, {&slope, &curvature});
  return 1.0 / std::sqrt(curvature);
}

double log_sum_exp(const double* x, Index count, double* shares) {
  const double largest = std::max(simd::range(x, count).max, -1e300);
  const double total = simd::exp(x, count, shares, 1.0, -largest);
  simd::affine(shares, count, 1.0 / total, 0.0, shares);
  return largest + std::log(total);
}

}  // namespace bayesift
