#include "core/projection/problem.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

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

Indices weighted_rows(const double* weights, Index count) {
  Indices rows;
  rows.reserve(count);
  for (Index i = 0; i < count; ++i) {
    if (weights[i] > 0.0) rows.push_back(i);
  }
  if (rows.empty()) throw std::invalid_argument("A projection needs at least one row.");
  return rows;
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

Problem::Problem(const Predictive& reference, const Candidates& candidates, double penalty,
                 const double* weights)
    : family_(reference.family),
      candidates_(candidates),
      searched_aux_(count_searched_aux(reference)) {
  const Observations& all = reference.rows;
  if (weights == nullptr) weights = all.weights;
  kept_ = weighted_rows(weights, all.size);
  rows_ = {gather(all.y), gather(all.trials), gather(weights)};
  offset_ = gather(candidates.offset);
  const Observations kept = rows();
  total_ = simd::sum(kept.weights, kept.size);
  const double trials = simd::dot(kept.weights, kept.trials, kept.size);
  shares_.resize(kept.size);
  for (Index i = 0; i < kept.size; ++i) shares_[i] = kept.weights[i] * kept.trials[i] / trials;
  standardize();
  for (const Product& product : candidates.products) free_product(product);
  measure_response(family_.traits().quadratic ? Aux{1.0, 1.0} : typical_aux(reference.aux),
                   penalty);
}

Buffer Problem::gather(const double* values) const {
  Buffer result(kept_.size());
  for (Index i = 0; i < length(kept_); ++i) result[i] = values[kept_[i]];
  return result;
}

MatrixView Problem::x() const {
  return {x_.data(), length(kept_), candidates_.x.cols, 1, padded(length(kept_))};
}

void Problem::standardize() {
  const MatrixView& raw = candidates_.x;
  const Index size = length(kept_);
  x_.resize(padded(size) * raw.cols);
  for (Index j = 0; j < raw.cols; ++j) {
    const double* from = raw.column(j);
    double* to = column(j);
    for (Index i = 0; i < size; ++i) to[i] = from[kept_[i]];
  }
  const std::vector<Moments> each = weighted_moments(x(), shares_.data());
  for (Index j = 0; j < raw.cols; ++j) {
    const double centre = candidates_.intercept && j > 0 ? each[j].mean : 0.0;
    const double scale = std::hypot(each[j].sd, each[j].mean - centre);
    const double inverse = scale > 1e-14 * std::abs(centre) ? 1.0 / scale : 0.0;
    centres_.push_back(centre);
    inverse_scales_.push_back(inverse);
    simd::affine(column(j), size, 1.0, -centre, column(j));
    simd::affine(column(j), size, inverse, 0.0, column(j));
  }
}

// Least squares. When little is left, a second pass removes what damping and rounding add to it.
void Problem::free_product(const Product& product) {
  constexpr double kLittleLeft = 1e-2;   // of a column's variance
  constexpr double kLeastShare = 1e-13;  // of a column's raw size; less is rounding error
  const Index size = length(kept_);
  const Index count = length(product.lower);
  Buffer copies(padded(size) * count);
  for (Index l = 0; l < count; ++l) {
    std::copy_n(column(product.lower[l]), size, copies.data() + l * padded(size));
  }
  const MatrixView lower{copies.data(), size, count, 1, padded(size)};
  Buffer products(count * count);
  gram(lower, shares_.data(), products.data(), count);
  for (Index l = 0; l < count; ++l) products[l * count + l] += kDamping;
  Buffer& removed = removed_.emplace_back(count * product.columns.count);
  CholeskySolver solver;
  if (!solver.factor(products.data(), count, 0.0)) return;
  Buffer step(count);
  for (Index k = 0; k < product.columns.count; ++k) {
    const Index j = product.columns.first + k;
    const MatrixView own = x().column_block(j, 1);
    double* slopes = removed.data() + k * count;
    double left = 0.0;
    for (int pass = 0; pass < 2 && left < kLittleLeft; ++pass) {
      cross_products(lower, shares_.data(), own, step.data(), count);
      solver.solve(step.data());
      simd::add_scaled(1.0, step.data(), count, slopes);
      simd::affine(step.data(), count, -1.0, 0.0, step.data());
      simd::multiply(lower, step.data(), column(j), simd::Into::add);
      gram(own, shares_.data(), &left, 1);
    }
    const double least = kLeastShare * (1.0 + std::abs(centres_[j]) * inverse_scales_[j]);
    const double inverse = left > square(least) ? 1.0 / std::sqrt(left) : 0.0;
    simd::affine(column(j), size, inverse, 0.0, column(j));
    simd::affine(slopes, count, inverse, 0.0, slopes);
    inverse_scales_[j] *= inverse;
  }
}

// The penalty is a share of the information that the rows hold about an intercept. The least ridge
// is a normal prior 100,000 times as wide as the linear predictor, which keeps separation finite.
void Problem::measure_response(const Aux& aux, double penalty) {
  const Observations kept = rows();
  const Index size = kept.size;
  const simd::Range responses = simd::range(kept.y, size);
  const simd::Range offsets = simd::range(offset(), size);
  for (const double extreme : {family_.link(responses.min), family_.link(responses.max)}) {
    if (std::isfinite(extreme)) reach_ = std::max(reach_, std::abs(extreme));
  }
  reach_ += std::max(-offsets.min, offsets.max);

  const double trials = simd::dot(kept.weights, kept.trials, size);
  const double mean = simd::dot(kept.weights, kept.y, size) / trials;
  const double eta = std::clamp(family_.link(mean), -10.0 * reach_, 10.0 * reach_);
  level_ = eta - simd::dot(shares_.data(), offset(), size);
  double slope = 0.0;
  double information = 0.0;
  family_.score(ObservationTable({mean}, {1.0}, {trials}).view(), &eta, aux,
                {&slope, &information});
  // The log density of huge counts is a small difference of terms as large as their information.
  const double cancelled = family_.traits().discrete ? information : 0.0;
  rounding_ =
      std::numeric_limits<double>::epsilon() * (4.0 * reach_ * std::sqrt(information) + cancelled);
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
  if (candidates_.intercept && count > 0) fit.coefficients[0] = level_;
  return fit;
}

Buffer Problem::unscale(const Indices& columns, Buffer coefficients) const {
  const auto place = [&](Index j) {
    return std::lower_bound(columns.begin(), columns.end(), j) - columns.begin();
  };
  for (Index p = length(removed_) - 1; p >= 0; --p) {
    const auto& [own, lower] = candidates_.products[p];
    if (!std::binary_search(columns.begin(), columns.end(), own.first)) continue;
    for (Index l = 0; l < length(lower); ++l) {
      double& coefficient = coefficients.at(place(lower[l]));
      for (Index k = 0; k < own.count; ++k) {
        coefficient -= removed_[p][k * length(lower) + l] * coefficients.at(place(own.first) + k);
      }
    }
  }
  for (Index j = 0; j < length(columns); ++j) {
    coefficients[j] *= inverse_scales_[columns[j]];
    coefficients[0] -= coefficients[j] * centres_[columns[j]];
  }
  return coefficients;
}

void Problem::whiten_units() {
  CholeskySolver solver;
  const Index size = length(kept_);
  for (const Unit& unit : units()) {
    if (unit.count == 1) continue;
    Buffer products(unit.count * unit.count);
    gram(x(unit), shares_.data(), products.data(), unit.count);
    for (Index j = 0; j < unit.count; ++j) products[j * unit.count + j] += 1e-8;
    if (!solver.factor(products.data(), unit.count, 0.0)) continue;
    const Buffer whitened = whiten_rows(x(unit), solver);
    for (Index j = 0; j < unit.count; ++j) {
      std::copy_n(whitened.data() + j * size, size, column(unit.first + j));
    }
  }
}

}  // namespace bayesift::projection
