#include "core/conjugate/statistics.h"

#include <algorithm>
#include <cmath>

#include "core/base/buffer.h"
#include "core/conjugate/householder.h"
#include "core/math/special.h"
#include "core/simd/array.h"

namespace bayesift {
namespace {

// A remainder is negligible below these shares of the spread, or of the size, of its column.
constexpr double kCollinear = 1e-9;
constexpr double kExact = 1e-12;
constexpr double kRounding = 16.0 * std::numeric_limits<double>::epsilon();

Matrix stacked_root(const Matrix& top, const Matrix& bottom) {
  Matrix both(top.rows() + bottom.rows(), top.cols());
  both.topRows(top.rows()) = top;
  both.bottomRows(bottom.rows()) = bottom;
  return triangulate(both);
}

Matrix root_about(const Statistics& statistics, const Vector& origin) {
  Matrix root = statistics.root;
  for (Index j = 1; j < root.cols(); ++j) {
    root.col(j) += (statistics.origin[j] - origin[j]) * root.col(0);
  }
  return root;
}

// Replaces `root` by that of its own rows and `count` rows of the data, from `first`.
void absorb(const std::vector<const double*>& columns, const double* weights, Index first,
            Index count, Matrix& scratch, Matrix& root) {
  scratch.setZero(padded(root.rows() + count), root.cols());
  scratch.bottomRows(root.rows()) = root;
  auto scales = scratch.col(0).head(count).array();
  scales = Eigen::Map<const Vector>(weights + first, count).array().sqrt();
  for (Index j = 0; j < length(columns); ++j) {
    const Eigen::Map<const Vector> values(columns[j] + first, count);
    scratch.col(j + 1).head(count) = (values.array() - columns[j][0]) * scales;
  }
  root = triangulate(scratch);
}

// The lengths of the raw columns, at most.
Vector raw_sizes(const Statistics& regression) {
  return std::sqrt(regression.weight) * regression.origin.cwiseAbs() +
         regression.root.colwise().norm().transpose();
}

}  // namespace

// The rows fall into segments whose number does not depend on the threads.
Statistics accumulate(const std::vector<const double*>& columns, const double* weights, Index rows,
                      const Executor& executor) {
  const Index width = length(columns) + 1;
  const Index block = std::max<Index>(512, 4 * width);
  const Index segment = std::max(4 * block, block_count(rows, 16));
  std::vector<Matrix> roots(block_count(rows, segment), Matrix(0, width));
  parallel_for(executor, length(roots), [&](Index task, Worker& worker) {
    Matrix scratch;
    const Index end = std::min(rows, (task + 1) * segment);
    for (Index first = task * segment; first < end; first += block) {
      const Index count = std::min(block, end - first);
      absorb(columns, weights, first, count, scratch, roots[task]);
      worker.advance(static_cast<double>(count) / static_cast<double>(segment));
    }
  });
  Statistics result{Vector::Zero(width), std::move(roots[0]), simd::sum(weights, rows)};
  for (Index i = 1; i < length(roots); ++i) result.root = stacked_root(result.root, roots[i]);
  for (Index j = 1; j < width; ++j) result.origin[j] = columns[j - 1][0];
  return result;
}

Statistics merge(const Statistics& first, const Statistics& second) {
  return {first.origin, stacked_root(first.root, root_about(second, first.origin)),
          first.weight + second.weight};
}

Statistics as_regression(const Statistics& statistics, bool intercept) {
  if (intercept) return statistics;
  const Index width = statistics.root.cols() - 1;
  return {Vector::Zero(width), root_about(statistics, Vector::Zero(width + 1)).rightCols(width),
          statistics.weight};
}

Vector negligible_remainders(const Statistics& regression, bool intercept) {
  const Matrix& a = regression.root;
  Vector result = kRounding * raw_sizes(regression).head(a.cols() - 1);
  for (Index j = 0; j < result.size(); ++j) {
    result[j] += kCollinear * a.col(j).tail(a.rows() - (intercept && j > 0 ? 1 : 0)).norm();
  }
  return result;
}

LeastSquares least_squares(const Statistics& statistics, bool intercept) {
  Statistics regression = as_regression(statistics, intercept);
  Matrix& a = regression.root;
  const Index response = a.cols() - 1;
  const Vector sizes = raw_sizes(regression);
  const std::vector<Index> kept =
      eliminate_independent(a, negligible_remainders(regression, intercept));

  LeastSquares fit{Vector::Constant(response, kNaN), 0.0, length(kept), false};
  const double residual = a.col(response).tail(a.rows() - fit.rank).norm();
  double negligible = kExact * a.col(response).norm() + kRounding * sizes[response];
  double shift = regression.origin[response];
  const Vector slopes = back_substitute(a, kept, response);
  for (Index k = 0; k < fit.rank; ++k) {
    fit.coefficients[kept[k]] = slopes[k];
    negligible += kRounding * std::abs(slopes[k]) * sizes[kept[k]];
    shift -= slopes[k] * regression.origin[kept[k]];
  }
  if (intercept) fit.coefficients[0] += shift;
  fit.exact = residual <= negligible;
  fit.residual_squares = fit.exact ? 0.0 : square(residual);
  return fit;
}

}  // namespace bayesift
