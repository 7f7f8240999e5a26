// Negative binomial with mean mu = exp(eta) and variance mu + mu^2 / shape.
#include "core/family/density_lanes.h"

struct Density {
  static BAYESIFT_INLINE Doubles mean(Doubles eta) { return exp(eta); }

  // y log(p) + shape log(1 - p), with p = mu / (mu + shape).
  static BAYESIFT_INLINE Terms score(const Row& row, Doubles eta, const AuxLanes& aux) {
    const Doubles shape = aux.first;
    const Logistic x = logistic(eta - aux.log_first);
    const Doubles slope = row.y * x.q - shape * x.p;
    return {row.y * x.log_p + shape * x.log_q, slope, (row.y + shape) * x.p * x.q,
            shape * x.log_q - slope};
  }

  static BAYESIFT_INLINE Terms normalizer(const Row& row, const AuxLanes& aux) {
    const ValueAndSlope choices = minus_log_beta(row.y, aux.first);
    return {row.y > 0.0 ? choices.value - row.log_y : Doubles{}, Doubles{}, Doubles{},
            row.y > 0.0 ? aux.first * choices.slope : Doubles{}};
  }
};

constexpr FamilyKernels kKernels = kernels_of<Density>();
