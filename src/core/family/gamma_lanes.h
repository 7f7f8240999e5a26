// Gamma with mean mu = exp(eta) and variance mu^2 / shape. The score is zero where mu equals y.
#include "core/family/density_lanes.h"

struct Density {
  static BAYESIFT_INLINE Doubles mean(Doubles eta) { return exp(eta); }

  static BAYESIFT_INLINE Terms score(const Row& row, Doubles eta, const AuxLanes& aux) {
    const Doubles shape = aux.first;
    const Doubles log_ratio = row.log_y - eta;
    const Doubles ratio = exp(log_ratio);
    const Doubles value = shape * (log_ratio - (ratio - 1.0));
    return {value, shape * (ratio - 1.0), shape * ratio, value};
  }

  static BAYESIFT_INLINE Terms normalizer(const Row& row, const AuxLanes& aux) {
    const ValueAndSlope remainder = stirling_remainder(aux.first);
    return {0.5 * aux.log_first - kHalfLog2Pi - remainder.value - row.log_y, Doubles{}, Doubles{},
            0.5 - aux.first * remainder.slope};
  }
};

constexpr FamilyKernels kKernels = kernels_of<Density>();
