// Poisson(exp(eta)). The score is zero where the mean equals y.
#include "core/family/density_lanes.h"

struct Density {
  static BAYESIFT_INLINE Doubles mean(Doubles eta) { return exp(eta); }

  static BAYESIFT_INLINE Terms score(const Row& row, Doubles eta, const AuxLanes& /*aux*/) {
    const Doubles log_ratio = eta - row.log_y;
    const Doubles mu = (row.y > 1e-300 ? row.y : broadcast(1.0)) * exp(log_ratio);
    return {row.y * log_ratio + (row.y - mu), row.y - mu, mu};
  }

  static BAYESIFT_INLINE Terms normalizer(const Row& row, const AuxLanes& /*aux*/) {
    const Doubles value = -0.5 * row.log_y - kHalfLog2Pi - stirling_remainder(row.y).value;
    return {row.y > 0.0 ? value : Doubles{}};
  }
};

constexpr FamilyKernels kKernels = kernels_of<Density>();
