// Metropolis-Hastings moves that switch a horseshoe coefficient between its two modes. Hamiltonian
// trajectories cross from the spike at zero to the slab only rarely, most of all with wide data.
#pragma once

#include <vector>

#include "core/glm/likelihood.h"
#include "core/glm/shrinkage.h"

namespace bayesift {

// A move redraws one local scale, and its coefficient from a Newton step under the new variance,
// holding the linear predictor at the means and all else fixed. Each thread needs its own.
class Jumps {
 public:
  struct Block {
    const std::vector<Index>& columns;
    HorseshoeScales scales;
    double log_information;  // a coefficient is in the slab when its (tau lambda)^2 exceeds 1 / H
    double* log_local;       // log lambda, one for each column
  };

  Jumps(const Family& family, const GlmData& data, const Vector& centre, const Vector& scale);
  // Updates the block's local scales, and its entries of `coefficients`.
  void run(const Block& block, const Aux& aux, Index sweeps, Vector& coefficients, Rng& rng);

 private:
  struct Fit {
    Buffer eta, slope, curvature;
    double value, total_slope, total_curvature;
  };
  struct Site {
    double log_local;
    double value;  // standardised
  };
  struct Normal {
    double mean, precision;
  };

  void score(Fit& fit) const;
  double log_attempt(const Fit& fit, Index column, double value) const;
  Normal newton(const Fit& fit, const Site& from, double log_local);
  double log_flow(const Fit& fit, Index column, const Site& from, const Site& to);
  void attempt(Index column, double log_local, Site& site, Rng& rng);

  const Family& family_;
  GlmData data_;
  const Vector& centre_;
  const Vector& scale_;

  Aux aux_{};
  HorseshoeScales scales_{};
  double threshold_ = 0.0;  // the log local scale at which the slab begins
  Fit current_;
  Fit proposed_;
  Buffer column_;
  Buffer weighted_;
};

}  // namespace bayesift
