// What a sampler knows of a posterior.
#pragma once

#include <memory>

#include "core/math/matrix.h"

namespace bayesift {

// A density on unconstrained parameters. It may keep scratch space, so each thread clones its own.
class Target {
 public:
  virtual ~Target() = default;
  virtual std::unique_ptr<Target> clone() const = 0;
  // Up to a constant. Minus infinity or NaN where the density is zero or overflows.
  virtual double log_density(const Vector& position, Vector& gradient) = 0;
  // The same for each column, with no gradient.
  virtual Vector log_densities(const Matrix& positions) = 0;
};

}  // namespace bayesift
