#include "core/psis/smoother.h"

#include <algorithm>
#include <cmath>

#include "core/math/special.h"
#include "core/simd/array.h"

namespace bayesift {

// Zhang and Stephens (2009): average theta = -shape / scale over a grid, weighted by its profile
// likelihood; then shrink the shape towards 0.5 as if by ten more points.
Smoother::Pareto Smoother::fit_exceedances() {
  const Index count = length(exceedances_);
  const auto size = static_cast<double>(count);
  const Index points = 30 + static_cast<Index>(std::sqrt(size));
  const double quartile = exceedances_[static_cast<Index>(std::floor(0.25 * size + 0.5)) - 1];
  const auto grid = [&](Index j) {
    const double spacing = static_cast<double>(points) / (static_cast<double>(j) + 0.5);
    return 1.0 / exceedances_.back() + (1.0 - std::sqrt(spacing)) / (3.0 * quartile);
  };
  const auto shape_at = [&](double theta) {
    return simd::sum_log1p(exceedances_.data(), count, -theta) / size;
  };
  profile_.resize(points);
  for (Index j = 0; j < points; ++j) {
    const double shape = shape_at(grid(j));
    profile_[j] = size * (std::log(-grid(j) / shape) - shape - 1.0);
  }
  const double best = simd::range(profile_.data(), points).max;
  const double total = simd::exp(profile_.data(), points, profile_.data(), 1.0, -best);
  double theta = 0.0;
  for (Index j = 0; j < points; ++j) theta += grid(j) * profile_[j] / total;
  const double shape = shape_at(theta);
  return {(shape * size + 5.0) / (size + 10.0), -shape / theta};
}

double Smoother::smooth(double* log_ratios, Index count, double efficiency) {
  simd::affine(log_ratios, count, 1.0, -simd::range(log_ratios, count).max, log_ratios);
  const auto size = static_cast<double>(count);
  const auto tail =
      static_cast<Index>(std::ceil(std::min(0.2 * size, 3.0 * std::sqrt(size / efficiency))));
  if (tail < 5) return kInf;
  const std::vector<Ranked>& top = sorter_.smallest(log_ratios, count, tail + 1, -1.0);
  if (top[tail].value < 1e-10) return 0.0;

  const double cutoff = std::exp(-top[tail].value);
  exceedances_.resize(tail);
  double* values = exceedances_.data();
  for (Index i = 0; i < tail; ++i) values[i] = -top[tail - 1 - i].value;
  simd::exp(values, tail, values);
  simd::affine(values, tail, 1.0, -cutoff, values);
  const auto [shape, scale] = fit_exceedances();
  if (!std::isfinite(shape) || !(scale > 0.0)) return kInf;

  // Replace the tail by the fitted quantiles, cutoff + scale ((1 - p)^-shape - 1) / shape.
  log_survival_.resize(tail);
  for (Index i = 0; i < tail; ++i) {
    log_survival_[i] = (static_cast<double>(i) + 0.5) / static_cast<double>(tail);
  }
  simd::log(log_survival_.data(), tail, log_survival_.data());
  simd::exp(log_survival_.data(), tail, values, -shape);
  simd::affine(values, tail, scale / shape, cutoff - scale / shape, values);
  simd::log(values, tail, values);
  for (Index i = 0; i < tail; ++i) log_ratios[top[i].position] = std::min(values[i], 0.0);
  return shape;
}

}  // namespace bayesift
