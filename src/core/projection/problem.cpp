#include "core/projection/problem.h"

#include <algorithm>
#include <cmath>

#include "core/math/cholesky_solver.h"
#include "core/math/order.h"
#include "core/math/special.h"
#include "core/projection/cross_products.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift::projection {
namespace {

// The dispersion is always projected. A later parameter that the reference fixes stays fixed.
Index count_searched_aux(const Predictive& reference) {
  if (reference.family.traits().quadratic) return 0;
  const MatrixView& draws = reference.aux.values;
  if (draws.cols < 2) return draws.cols;
  const simd::Range range = simd::range(draws.column(1), draws.rows);
  return range.min == range.max ? 1 : 2;
}

}  // namespace

Aux typical_aux(const AuxDraws& aux, const double* weights) {
  const Index draws = aux.values.rows;
  Aux typical = {1.0, 1.0};
  Buffer logs(draws);
  for (Index j = 0; j < aux.values.cols; ++j) {
    simd::log(aux.values.column(j), draws, logs.data());
    typical[j] =
        std::exp(weights != nullptr ? simd::dot(logs.data(), weights, draws)
                                    : simd::sum(logs.data(), draws) / static_cast<double>(draws));
  }
  return typical;
}

Problem::Problem(const Predictive& reference, const Candidates& candidates, double penalty)
    : family_(reference.family),
      rows_(reference.rows),
      candidates_(candidates),
      shares_(rows_.size),
      searched_aux_(count_searched_aux(reference)) {
  const double total = simd::dot(rows_.weights, rows_.trials, rows_.size);
  for (Index i = 0; i < rows_.size; ++i) shares_[i] = rows_.weights[i] * rows_.trials[i] / total;
  standardize();
  measure_response(family_.traits().quadratic ? Aux{1.0, 1.0} : typical_aux(reference.aux),
                   penalty);
}

MatrixView Problem::x() const {
  return {x_.data(), rows_.size, candidates_.x.cols, 1, padded(rows_.size)};
}

void Problem::standardize() {
  const MatrixView& raw = candidates_.x;
  const std::vector<Moments> each = weighted_moments(raw, shares_.data());
  x_.resize(padded(raw.rows) * raw.cols);
  for (Index j = 0; j < raw.cols; ++j) {
    const double centre = candidates_.intercept && j > 0 ? each[j].mean : 0.0;
    const double scale = std::hypot(each[j].sd, each[j].mean - centre);
    const double inverse = scale > 1e-14 * std::abs(centre) ? 1.0 / scale : 0.0;
    centres_.push_back(centre);
    inverse_scales_.push_back(inverse);
    double* column = x_.data() + j * padded(raw.rows);
    for (Index i = 0; i < raw.rows; ++i) column[i] = (raw(i, j) - centre) * inverse;
  }
}

// The penalty is a share of the information that the rows hold about an intercept. The least ridge
// is a normal prior 100,000 times as wide as the linear predictor, which keeps separation finite.
void Problem::measure_response(const Aux& aux, double penalty) {
  const Index size = rows_.size;
  const simd::Range responses = simd::range(rows_.y, size);
  const simd::Range offsets = simd::range(offset(), size);
  for (const double extreme : {family_.link(responses.min), family_.link(responses.max)}) {
    if (std::isfinite(extreme)) reach_ = std::max(reach_, std::abs(extreme));
  }
  reach_ += std::max(-offsets.min, offsets.max);

  const double trials = simd::dot(rows_.weights, rows_.trials, size);
  const double mean = simd::dot(rows_.weights, rows_.y, size) / trials;
  const double eta = std::clamp(family_.link(mean), -10.0 * reach_, 10.0 * reach_);
  level_ = eta - simd::dot(shares_.data(), offset(), size);
  double slope = 0.0;
  double information = 0.0;
  family_.score(ObservationTable({mean}, {1.0}, {trials}).view(), &eta, aux,
                {&slope, &information});
  least_ridge_ = 1e-10 / square(reach_);
  ridge_ = least_ridge_ + penalty * information;
}

Indices Problem::columns(const Indices& units) const {
  Indices result(candidates_.intercept ? 1 : 0, 0);
  for (const Index unit : units) {
    const auto [first, count] = candidates_.units[unit];
    for (Index j = first; j < first + count; ++j) result.push_back(j);
  }
  return result;
}

double Problem::ridge(Index column) const {
  return candidates_.intercept && column == 0 ? least_ridge_ : ridge_;
}

Fit Problem::start(Index count, const Aux& aux) const {
  Fit fit{Buffer(count), aux};
  if (candidates_.intercept) fit.coefficients[0] = level_;
  return fit;
}

Buffer Problem::unscale(const Indices& columns, Buffer coefficients) const {
  for (Index j = 0; j < length(columns); ++j) {
    coefficients[j] *= inverse_scales_[columns[j]];
    coefficients[0] -= coefficients[j] * centres_[columns[j]];
  }
  return coefficients;
}

void Problem::whiten_units() {
  CholeskySolver solver;
  const Index stride = x().col_stride;
  for (const Unit& unit : units()) {
    if (unit.count == 1) continue;
    Buffer products(unit.count * unit.count);
    gram(x(unit), shares_.data(), products.data(), unit.count);
    for (Index j = 0; j < unit.count; ++j) products[j * unit.count + j] += 1e-8;
    if (!solver.factor(products.data(), unit.count, 0.0)) continue;
    Buffer row(unit.count);
    for (Index i = 0; i < rows_.size; ++i) {
      double* cell = x_.data() + unit.first * stride + i;
      for (Index j = 0; j < unit.count; ++j) row[j] = cell[j * stride];
      solver.whiten(row.data());
      for (Index j = 0; j < unit.count; ++j) cell[j * stride] = row[j];
    }
  }
}

}  // namespace bayesift::projection
