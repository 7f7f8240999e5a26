#include "core/projection/draws.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/projection/projector.h"

namespace bayesift::projection {
namespace {

// Each draw in a run starts from the one before. The runs are fixed, so threads change nothing.
constexpr Index kRunDraws = 50;

// A projected auxiliary parameter follows the reference's as far as the two are alike.
Aux follow_aux(Aux projected, const Aux& from, const Aux& to) {
  for (Index j = 0; j < kMaxAux; ++j) {
    const double likeness = std::min(projected[j] / from[j], from[j] / projected[j]);
    projected[j] *= std::pow(to[j] / from[j], likeness);
  }
  return projected;
}

}  // namespace

DrawProjector::DrawProjector(const Predictive& reference, const Problem& problem,
                             const Executor& executor)
    : problem_(problem), targets_(reference.link.draws()) {
  const Index draws = length(targets_);
  std::vector<Buffer> means(draws, Buffer(reference.link.rows()));
  for_each_row(reference.link, executor, [&](Index row, double* eta, Worker& /*worker*/) {
    reference.family.mean(eta, draws, eta);
    for (Index draw = 0; draw < draws; ++draw) means[draw][row] = eta[draw];
  });
  parallel_for(executor, draws, [&](Index draw, Worker& /*worker*/) {
    targets_[draw] =
        reference.family.expect(reference.rows, std::move(means[draw]), reference.aux[draw]);
  });
}

std::vector<Buffer> DrawProjector::project(const std::vector<Indices>& submodels, double tolerance,
                                           const Executor& executor) const {
  const Index draws = length(targets_);
  const Index runs = block_count(draws, kRunDraws);
  const Index aux_count = problem_.family().traits().aux_count;
  std::vector<Buffer> results;
  results.reserve(submodels.size());
  for (const Indices& units : submodels) {
    results.emplace_back(draws * (length(problem_.columns(units)) + aux_count));
  }
  std::vector<Projector> projectors(executor.threads, Projector(problem_, tolerance));
  parallel_for(executor, length(submodels) * runs, [&](Index task, Worker& worker) {
    const Indices columns = problem_.columns(submodels[task / runs]);
    const Index first = task % runs * draws / runs;
    const Index last = (task % runs + 1) * draws / runs;
    Projector& projector = projectors[worker.index()];
    projector.use(columns);
    Fit fit = problem_.start(length(columns), targets_[first]->reference_aux());
    for (Index draw = first; draw < last; ++draw) {
      const Expectation& target = *targets_[draw];
      const Aux& before = targets_[std::max(draw - 1, first)]->reference_aux();
      fit.aux = follow_aux(fit.aux, before, target.reference_aux());
      if (!projector.project(target, fit)) {
        Fit afresh = problem_.start(length(columns), target.reference_aux());
        projector.project(target, afresh);
        if (!(fit.value > afresh.value)) fit = std::move(afresh);
      }
      Buffer values = problem_.unscale(columns, fit.coefficients);
      values.insert(values.end(), fit.aux.begin(), fit.aux.begin() + aux_count);
      for (Index j = 0; j < length(values); ++j) results[task / runs][j * draws + draw] = values[j];
      worker.advance(1.0 / static_cast<double>(last - first));
    }
  });
  return results;
}

}  // namespace bayesift::projection
