// Normal(eta, sigma).
#include "core/family/density_lanes.h"

struct Density {
  static BAYESIFT_INLINE Doubles mean(Doubles eta) { return eta; }

  static BAYESIFT_INLINE Terms score(const Row& row, Doubles eta, const AuxLanes& aux) {
    const Doubles precision = 1.0 / (aux.first * aux.first);
    const Doubles residual = row.y - eta;
    const Doubles distance = residual * residual * precision;
    return {-0.5 * distance, residual * precision, precision, distance};
  }

  static BAYESIFT_INLINE Terms normalizer(const Row& /*row*/, const AuxLanes& aux) {
    return {-aux.log_first - kHalfLog2Pi, Doubles{}, Doubles{}, broadcast(-1.0)};
  }
};

constexpr FamilyKernels kKernels = kernels_of<Density>();
