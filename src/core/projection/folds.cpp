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

Buffer weighted_means(const Predictive& reference, const MatrixView& weights,
                      const Executor& executor) {
  const LinkDraws& link = reference.link;
  const Index rows = link.rows();
  const Index draws = link.draws();
  const Index block = std::max<Index>(link.block_rows(), 48);
  Buffer means(rows * weights.cols);
  std::vector<Buffer> blocks(executor.threads);
  parallel_for(executor, block_count(rows, block), [&](Index task, Worker& worker) {
    const Index first = task * block;
    const Index count = std::min(block, rows - first);
    Buffer& values = blocks[worker.index()];
    values.resize(count * draws);
    link.fill(first, count, values.data());
    reference.family.mean(values.data(), count * draws, values.data());
    const MatrixView by_row = MatrixView::column_major(values.data(), draws, count);
    simd::multiply(by_row.transposed(), weights, means.data() + first, rows);
    for (Index i = 0; i < count; ++i) {
      const simd::Range range = simd::range(by_row.column(i), draws);
      for (Index j = 0; j < weights.cols; ++j) {
        double& mean = means[j * rows + first + i];
        mean = std::min(std::max(mean, range.min), range.max);
      }
    }
  });
  return means;
}

}  // namespace bayesift::projection
