// One update of a slice sampler with stepping out and shrinkage (Neal 2003).
#pragma once

#include <cmath>

#include "core/random/rng.h"

namespace bayesift {

// Leaves exp(log_density) invariant. `width` is a guess at the length of a slice.
template <class LogDensityAt>
double slice_step(const LogDensityAt& log_density, double x, double width, Rng& rng) {
  constexpr Index kMaxSteps = 32;
  const double height = log_density(x) - rng.exponential();
  double lower = x - width * rng.uniform();
  double upper = lower + width;
  Index steps_down = rng.below(kMaxSteps);
  Index steps_up = kMaxSteps - 1 - steps_down;
  while (steps_down-- > 0 && log_density(lower) > height) lower -= width;
  while (steps_up-- > 0 && log_density(upper) > height) upper += width;
  while (upper - lower > 1e-12 * (width + std::abs(x))) {
    const double candidate = lower + (upper - lower) * rng.uniform();
    if (log_density(candidate) > height) return candidate;
    (candidate < x ? lower : upper) = candidate;
  }
  return x;
}

}  // namespace bayesift
