// Elliptical slice sampling (Murray, Adams and MacKay 2010) about a normal approximation. It needs
// no gradient, so it copes where a row far out in a predictor cuts a density off like a wall.
#pragma once

#include "core/nuts/mode.h"
#include "core/random/rng.h"

namespace bayesift {

// The normal with the mean and covariance of `draws`, one a column. `metric` must be roughly right.
Approximation match_moments(const Matrix& draws, Metric metric);

class EllipticalChain {
 public:
  // The density must be finite at `start`.
  EllipticalChain(Target& target, const Approximation& normal, const Vector& start, Rng& rng);
  // Returns how often the density was evaluated.
  Index advance();
  Vector position() const { return normal_.centre + offset_; }

 private:
  Target& target_;
  const Approximation& normal_;
  Rng& rng_;
  Vector offset_;
  Vector whitened_;
  double log_weight_;  // the density over the normal's
};

}  // namespace bayesift
