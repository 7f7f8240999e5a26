// One transition of the multinomial no-U-turn sampler (Hoffman and Gelman 2014; Betancourt 2017).
#pragma once

#include <vector>

#include "core/nuts/metric.h"
#include "core/nuts/target.h"
#include "core/random/rng.h"

namespace bayesift {

struct Point {
  Vector position;
  Vector gradient;  // whitened
  double log_density = 0.0;
};

struct Transition {
  double acceptance = 0.0;  // the mean over the trajectory, which tunes the step size
  Index steps = 0;
  double energy = 0.0;
  bool divergent = false;
  bool saturated = false;  // stopped by the limit on depth, before it turned
};

// Momenta live in the metric's whitened space, where the mass matrix is the identity.
class Trajectory {
 public:
  Trajectory(Target& target, const Metric& metric, Rng& rng);

  // Fills in the density and gradient at the point's position.
  void evaluate(Point& point);
  // Moves `point` along a trajectory of fewer than 2^max_depth steps.
  Transition advance(Point& point, double step_size, int max_depth);

 private:
  struct End {
    Point point;
    Vector momentum;
  };
  // A run of consecutive steps, by its first, last and total momentum.
  struct Stretch {
    Vector first, last, total;
  };

  static bool join(Stretch& earlier, Stretch& later);
  bool leapfrog(End& end, double step_size);
  bool extend(End& end, double step_size, int depth, Stretch& stretch);

  Target& target_;
  const Metric& metric_;
  Rng& rng_;
  Vector scratch_;
  std::array<End, 2> ends_;
  Stretch whole_;
  std::vector<Stretch> stretches_;  // one for each depth

  Transition transition_;
  Point candidate_;  // drawn from the extension under way, in proportion to its weight
  double log_extension_weight_ = 0.0;
};

}  // namespace bayesift
