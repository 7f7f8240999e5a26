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

// The weighted sum over rows of 1 - E (1 - u)^Y, where Y has the mean rows.y.
BAYESIFT_KERNEL double thinned_nonzero(const Observations& rows, double u, double shape) {
  Doubles total = {};
  for (Index i = 0; i < rows.size; i += kLanes) {
    const Index left = rows.size - i;
    const Doubles rate = shape * log1p(load(rows.y + i, left) * (u / shape));
    total += load(rows.weights + i, left) * one_minus_exp(rate);
  }
  return lane_sum(total);
}

// The sum of heights * (exp(-t) - exp(-shape t)) over the nodes t.
BAYESIFT_KERNEL LogLikelihood shape_integral(const double* nodes, const double* heights,
                                             Index count, double shape) {
  Terms total;
  for (Index j = 0; j < count; j += kLanes) {
    const Doubles t = load(nodes + j, count - j);
    const Doubles decay = shape * t;
    accumulate(total,
               {one_minus_exp(decay) - one_minus_exp(t), Doubles{}, Doubles{}, decay * exp(-decay)},
               load(heights + j, count - j));
  }
  return sum_terms(total);
}
