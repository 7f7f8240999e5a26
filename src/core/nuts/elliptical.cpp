#include "core/nuts/elliptical.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/decompose.h"
#include "core/math/special.h"

namespace bayesift {

Approximation match_moments(const Matrix& draws, Metric metric) {
  const Vector mean = draws.rowwise().mean();
  const Matrix whitened = metric.whiten(draws.colwise() - mean);
  const Spectrum spectrum = symmetric_spectrum(
      product(view(whitened), view(whitened).transposed()) / static_cast<double>(draws.cols()));
  if (spectrum.values.minCoeff() > 0.0) {
    metric.compose(spectrum.vectors, spectrum.values.cwiseSqrt());
  }
  return {mean, std::move(metric)};
}

EllipticalChain::EllipticalChain(Target& target, const Approximation& normal, const Vector& start,
                                 Rng& rng)
    : target_(target),
      normal_(normal),
      rng_(rng),
      offset_(start - normal.centre),
      whitened_(normal.metric.whiten(offset_)),
      log_weight_(target.log_densities(start)[0] + 0.5 * whitened_.squaredNorm()) {}

Index EllipticalChain::advance() {
  constexpr Index kMostShrinks = 100;  // by then the bracket is within rounding of the start
  Vector direction(whitened_.size());
  std::generate_n(direction.data(), direction.size(), [&] { return rng_.normal(); });
  const Vector stride = normal_.metric.expand(direction);
  const double level = log_weight_ - rng_.exponential();
  double angle = 2.0 * kPi * rng_.uniform();
  double lower = angle - 2.0 * kPi;
  double upper = angle;
  for (Index tries = 1; tries <= kMostShrinks; ++tries) {
    const Vector whitened = std::cos(angle) * whitened_ + std::sin(angle) * direction;
    const Vector offset = std::cos(angle) * offset_ + std::sin(angle) * stride;
    const double log_weight =
        target_.log_densities(normal_.centre + offset)[0] + 0.5 * whitened.squaredNorm();
    if (log_weight > level) {
      whitened_ = whitened;
      offset_ = offset;
      log_weight_ = log_weight;
      return tries;
    }
    (angle < 0.0 ? lower : upper) = angle;
    angle = lower + (upper - lower) * rng_.uniform();
  }
  return kMostShrinks;
}

}  // namespace bayesift
