#include "core/conjugate/normal_mixture.h"

#include <algorithm>
#include <cmath>

#include "core/math/special.h"

namespace bayesift {
namespace {

struct Normals {
  const std::vector<double>& weights;
  const double* means;
  const double* variances;
};

// Newton's method from `start`, kept inside a bracket, for the point that has `tail` beyond it on
// the `side` (-1 or 1).
double solve_tail(const Normals& normals, double tail, double side, double start, double scale) {
  double inner = -kInf;
  double outer = kInf;
  double at = side * start;
  for (int round = 0; round < 200; ++round) {
    double beyond = 0.0;
    double density = 0.0;
    for (Index m = 0; m < length(normals.weights); ++m) {
      if (normals.weights[m] < 1e-11 * tail) continue;
      const double per_sd = 1.0 / std::sqrt(normals.variances[m]);
      const double z = (at - side * normals.means[m]) * per_sd;
      beyond += normals.weights[m] * normal_cdf(-z);
      density += normals.weights[m] * std::exp(-0.5 * z * z) * per_sd;
    }
    const double step = (beyond - tail) * std::sqrt(2.0 * kPi) / density;
    if (std::abs(step) < 1e-6 * scale) return side * (at + step);
    (beyond > tail ? inner : outer) = at;
    const double reach = 10.0 * scale + std::abs(at - side * start);
    at += std::clamp(step, -reach, reach);
    if (!(at > inner && at < outer)) at = 0.5 * (inner + outer);
  }
  return side * at;
}

}  // namespace

Coverage::Coverage(double probability)
    : level(probability), tail(0.5 * (1.0 - level)), score(-normal_quantile(tail)) {}

RowSummary summarize_normals(const std::vector<double>& weights, const double* means,
                             const double* variances, const Coverage& coverage) {
  double mean = 0.0;
  for (Index m = 0; m < length(weights); ++m) mean += weights[m] * means[m];
  double variance = 0.0;
  double third = 0.0;
  double fourth = 0.0;
  double last = 0.0;
  for (Index m = 0; m < length(weights); ++m) {
    const double gap = means[m] - mean;
    last = weights[m] * (gap * gap + variances[m]);
    variance += last;
    third += weights[m] * gap * (gap * gap + 3.0 * variances[m]);
    fourth += weights[m] * (square(gap * gap + 3.0 * variances[m]) - 6.0 * square(variances[m]));
  }
  const bool infinite = length(weights) > 1 && last > 1e-6 * variance;
  const double sd = infinite ? kInf : std::sqrt(variance);
  if (coverage.level == 0.0) return {mean, sd, kNaN, kNaN};
  if (variance == 0.0) return {mean, sd, mean, mean};

  // The Cornish-Fisher expansion errs by about the square of `departure`.
  const double skew = third / (variance * sd);
  const double kurtosis = fourth / square(variance) - 3.0;
  const double departure = std::abs(skew) + std::abs(kurtosis);
  const double tail = coverage.tail;
  const auto bound = [&](double side) {
    const double z = side * coverage.score;
    if (departure < 1.0) {
      const double guess =
          mean + sd * (z + skew * (z * z - 1.0) / 6.0 + kurtosis * z * (z * z - 3.0) / 24.0);
      if (departure < 1e-4) return guess;
      return solve_tail({weights, means, variances}, tail, side, guess, sd);
    }
    const Index m = std::max_element(weights.begin(), weights.end()) - weights.begin();
    const double scale = std::sqrt(variances[m]);
    return solve_tail({weights, means, variances}, tail, side, means[m] + z * scale, scale);
  };
  return {mean, sd, bound(-1.0), bound(1.0)};
}

}  // namespace bayesift
