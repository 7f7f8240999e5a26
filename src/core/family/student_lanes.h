// Student's t with location eta, scale sigma and df degrees of freedom.
#include "core/family/density_lanes.h"

struct Density {
  static BAYESIFT_INLINE Doubles mean(Doubles eta) { return eta; }

  // The curvature is that of the quadratic bound behind iterated reweighting.
  static BAYESIFT_INLINE Terms score(const Row& row, Doubles eta, const AuxLanes& aux) {
    const Doubles df = aux.second;
    const Doubles spread = df * aux.first * aux.first;
    const Doubles residual = row.y - eta;
    const Doubles log_kernel = log1p(residual * residual * (1.0 / spread));
    const Doubles weight = (df + 1.0) / (spread + residual * residual);
    const Doubles distance = weight * residual * residual;
    return {-0.5 * (df + 1.0) * log_kernel, weight * residual, weight, distance,
            0.5 * (distance - df * log_kernel)};
  }

  static BAYESIFT_INLINE Terms normalizer(const Row& /*row*/, const AuxLanes& aux) {
    const Doubles half = 0.5 * aux.second;
    const Doubles log_step = log1p(0.5 / half);
    const ValueAndSlope above = stirling_remainder(half + 0.5);
    const ValueAndSlope below = stirling_remainder(half);
    return {half * log_step - 0.5 + above.value - below.value - kHalfLog2Pi - aux.log_first,
            Doubles{}, Doubles{}, broadcast(-1.0),
            half * (log_step - 0.5 / (half + 0.5) + above.slope - below.slope)};
  }
};

constexpr FamilyKernels kKernels = kernels_of<Density>();

// The score averaged over responses y + noise. The curvature is the true one, kept positive.
BAYESIFT_KERNEL LogLikelihood noisy_score(const Observations& rows, const double* eta,
                                          const Aux& aux, const Buffer& noise, const Buffer& masses,
                                          const RowDerivatives& out) {
  const AuxLanes lanes = aux_lanes(broadcast(aux[0]), broadcast(aux[1]));
  Terms total;
  for (Index i = 0; i < rows.size; i += kLanes) {
    const Index left = rows.size - i;
    const Row row = load_row(rows, i);
    const Doubles location = load(eta + i, left);
    Terms mean;
    Doubles squared_slope = {};
    for (Index node = 0; node < length(noise); ++node) {
      const Terms terms = Density::score(row, location - noise[node], lanes);
      accumulate(mean, terms, broadcast(masses[node]));
      mean.slope += masses[node] * terms.slope;
      mean.curvature += masses[node] * terms.curvature;
      squared_slope += masses[node] * terms.slope * terms.slope;
    }
    const Doubles weight = load(rows.weights + i, left);
    const Doubles curvature = mean.curvature - squared_slope * (2.0 / (aux[1] + 1.0));
    accumulate(total, mean, weight);
    store(out.slope + i, left, weight * mean.slope);
    store(out.curvature + i, left, weight * at_least(curvature, 0.01 * mean.curvature));
  }
  return sum_terms(total);
}
