// The mode of a density, and the normal approximation there.
#pragma once

#include "core/base/parallel.h"
#include "core/nuts/metric.h"
#include "core/nuts/target.h"

namespace bayesift {

struct Approximation {
  Vector centre;
  Metric metric;
  bool converged = false;
};

// Moves the centre uphill by quasi-Newton steps, and returns the whitened gradient where it stops.
Vector climb(Target& target, Approximation& at, double tolerance, Worker& worker);

// Alternates quasi-Newton steps with measuring the curvature, each in the coordinates that the last
// measurement whitened, so that no scale or correlation is too extreme. `start` gives a point of
// finite density and rough scales.
Approximation find_mode(const Target& target, Approximation start, const Executor& executor);

// Maximises along each axis in turn, which also settles on a kink such as the Laplace prior's.
void polish_mode(Target& target, Approximation& mode, Worker& worker);

}  // namespace bayesift
