#include "core/projection/row_out.h"

#include <algorithm>

#include "core/math/special.h"
#include "core/projection/cross_products.h"
#include "core/simd/linear.h"

namespace bayesift::projection {
namespace {

// A limited gap grows at most this many times as much as the average row's. Leverages up to 0.8,
// which covers all but gross outliers, are then exact.
constexpr double kMostInflation = 5.0;

// How close to 1 a leverage can be told from it, given damping and the tolerance of a projection.
double least_slack(const Problem& problem) {
  return std::max(100.0 * kDamping * static_cast<double>(problem.rows().size),
                  problem.family().traits().quadratic ? 0.0 : 1e-4);
}

// x' (L L')^-1 x for each row of `x`.
Buffer row_spreads(const MatrixView& x, const CholeskySolver& solver) {
  const Buffer whitened = whiten_rows(x, solver);
  Buffer spreads(x.rows);
  for (Index j = 0; j < x.cols; ++j) {
    const double* column = whitened.data() + j * x.rows;
    add_row_products(1.0, column, column, x.rows, spreads.data());
  }
  return spreads;
}

}  // namespace

RowOut::RowOut(const Problem& problem, const Indices& columns, const Projector& projector)
    : problem_(problem),
      spreads_(problem.rows().size),
      variances_(spreads_.size()),
      limited_(spreads_.size()),
      lone_place_(spreads_.size(), -1) {
  measure_leverages(columns, projector);
  if (!problem.family().traits().quadratic) return;
  const Observations rows = problem.rows();
  inflations_.resize(rows.size);
  gap_weights_.resize(rows.size);
  for (Index i = 0; i < rows.size; ++i) {
    inflations_[i] = 1.0 / rows.weights[i] + limited_[i];
    gap_weights_[i] = rows.weights[i] * square(inflations_[i]);
  }
}

void RowOut::measure_leverages(const Indices& columns, const Projector& projector) {
  const MatrixView x = projector.x();
  CholeskySolver solver;
  if (x.cols == 0 || !solver.factor(projector.information(x.cols).data(), x.cols, kDamping)) return;
  spreads_ = row_spreads(x, solver);
  rank_ = simd::dot(spreads_.data(), projector.curvature(), x.rows);
  const double* weights = problem_.rows().weights;
  const double copies = std::max(problem_.total(), static_cast<double>(x.rows));
  const double least = least_slack(problem_);
  const double limit = std::max((1.0 - rank_ / copies) / kMostInflation, least);
  for (Index i = 0; i < x.rows; ++i) {
    const double spread = spreads_[i] / std::max(weights[i], 1.0);
    const double slack = 1.0 - spread * projector.curvature()[i];
    if (slack < least) {
      add_lone(i, x, solver, columns);
    } else {
      variances_[i] = spread / slack;
      limited_[i] = spread / std::max(slack, limit);
    }
  }
}

// Without the row, the ridge moves the slopes along that direction until they are least.
void RowOut::add_lone(Index row, const MatrixView& x, const CholeskySolver& solver,
                      const Indices& columns) {
  Buffer direction(x.cols);
  for (Index j = 0; j < x.cols; ++j) direction[j] = x(row, j);
  solver.solve(direction.data());
  if (problem_.has_intercept() && length(columns) > 1) direction[0] = 0.0;
  const double squares = simd::dot(direction.data(), direction.data(), x.cols);
  for (double& entry : direction) entry *= -spreads_[row] / squares;
  lone_place_[row] = length(lone_maps_);
  lone_maps_.push_back(std::move(direction));
}

double RowOut::lone_shift(Index row) const {
  const Buffer& map = lone_maps_[lone_place_[row]];
  return simd::dot(map.data(), coefficients_, length(map));
}

void RowOut::read(const Projector& projector, const Fit& fit) {
  slope_ = projector.slope();
  coefficients_ = fit.coefficients.data();
  if (problem_.family().traits().quadratic) return;
  const double trace = simd::dot(spreads_.data(), projector.curvature(), length(spreads_));
  scale_ = trace > 0.0 ? rank_ / trace : 0.0;
}

void RowOut::add_limited_shifts(double* eta) const {
  add_row_products(-scale_, limited_.data(), slope_, length(limited_), eta);
}

double RowOut::squared_gaps() const {
  double total = 0.0;
  gram(MatrixView::column_major(slope_, length(gap_weights_), 1), gap_weights_.data(), &total, 1);
  return total;
}

}  // namespace bayesift::projection
