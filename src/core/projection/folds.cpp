#include "core/projection/folds.h"

#include <algorithm>
#include <mutex>

#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift::projection {

std::vector<RowLoo> weigh_folds(const Predictive& reference, Index chains, const Indices& fold_of,
                                Index folds, const Executor& executor, double* weights) {
  // Departures are rounded to multiples of 2^-40, so their sums are exact in any order.
  constexpr double kRounder = 0x1.8p12;
  const Index draws = reference.link.draws();
  const double equal = 1.0 / static_cast<double>(draws);
  std::fill_n(weights, draws * folds, 0.0);
  std::vector<std::mutex> locks(folds);
  std::vector<RowLoo> results(reference.link.rows());
  std::vector<LeaveOneOut> scratch(executor.threads, LeaveOneOut(draws, chains));
  for_each_row(reference.link, executor, [&](Index row, double* values, Worker& worker) {
    LeaveOneOut& loo = scratch[worker.index()];
    reference.family.log_density(reference.rows[row], values, draws, reference.aux, values);
    results[row] = loo.leave_out(values, reference.rows.weights[row]);
    if (fold_of[row] < 0) return;
    simd::affine(loo.weights().data(), draws, 1.0, kRounder - equal, values);
    simd::affine(values, draws, 1.0, -kRounder, values);
    const std::lock_guard<std::mutex> lock(locks[fold_of[row]]);
    simd::add_scaled(1.0, values, draws, weights + fold_of[row] * draws);
  });
  for (Index fold = 0; fold < folds; ++fold) {
    double* column = weights + fold * draws;
    simd::affine(column, draws, 1.0, (1.0 - simd::sum(column, draws)) * equal, column);
  }
  return results;
}

Folds::Folds(const Predictive& reference, const Candidates& candidates, double penalty,
             const MatrixView& weights, const Indices& fold_of, Index noise_draws,
             const Executor& executor)
    : reference_(reference),
      candidates_(candidates),
      penalty_(penalty),
      weights_(weights),
      fold_of_(fold_of),
      noise_(candidates.units.size()) {
  const bool any_wide = std::any_of(candidates.units.begin(), candidates.units.end(),
                                    [](const Unit& unit) { return unit.count > 1; });
  const Index kept_draws = any_wide ? std::min(noise_draws, reference.link.draws()) : 0;
  Buffer kept(reference.rows.size * kept_draws);
  average_draws(kept_draws, kept.data(), executor);
  if (!any_wide) return;
  const Problem whole = problem(0);
  noise_ = measure_noise(whole, *target(0, whole),
                         MatrixView::column_major(kept.data(), reference.rows.size, kept_draws));
}

Problem Folds::problem(Index fold) const {
  const Observations& rows = reference_.rows;
  Buffer weights(rows.weights, rows.weights + rows.size);
  for (Index i = 0; i < rows.size; ++i) {
    if (fold > 0 && fold_of_[i] == fold) weights[i] -= std::min(weights[i], 1.0);
  }
  const bool any_left = simd::sum(weights.data(), rows.size) > 0.0;
  return {reference_, candidates_, penalty_, any_left ? weights.data() : nullptr};
}

ExpectationPointer Folds::target(Index fold, const Problem& problem) const {
  return reference_.family.expect(problem.rows(),
                                  problem.gather(means_.data() + fold * reference_.rows.size),
                                  typical_aux(reference_.aux, weights_.column(fold)));
}

// Each mean stays within the range of its row's draws. Evenly spaced link-scale draws go to `kept`:
// column-major, rows by draws.
void Folds::average_draws(Index kept_draws, double* kept, const Executor& executor) {
  const LinkDraws& link = reference_.link;
  const Index rows = link.rows();
  const Index draws = link.draws();
  const Index block = std::max<Index>(link.block_rows(), 48);
  means_.resize(rows * weights_.cols);
  std::vector<Buffer> blocks(executor.threads);
  parallel_for(executor, block_count(rows, block), [&](Index task, Worker& worker) {
    const Index first = task * block;
    const Index count = std::min(block, rows - first);
    Buffer& values = blocks[worker.index()];
    values.resize(count * draws);
    link.fill(first, count, values.data());
    for (Index k = 0; k < kept_draws; ++k) {
      const double* draw = values.data() + k * draws / kept_draws;
      for (Index i = 0; i < count; ++i) kept[k * rows + first + i] = draw[i * draws];
    }
    reference_.family.mean(values.data(), count * draws, values.data());
    const MatrixView by_row = MatrixView::column_major(values.data(), draws, count);
    simd::multiply(by_row.transposed(), weights_, means_.data() + first, rows);
    for (Index i = 0; i < count; ++i) {
      const simd::Range range = simd::range(by_row.column(i), draws);
      for (Index j = 0; j < weights_.cols; ++j) {
        double& mean = means_[j * rows + first + i];
        mean = std::min(std::max(mean, range.min), range.max);
      }
    }
  });
}

}  // namespace bayesift::projection
