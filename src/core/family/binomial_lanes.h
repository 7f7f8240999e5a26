// Binomial(trials, p) under the logit, probit and complementary log-log links.
#include "core/family/density_lanes.h"

// What one success, or one failure, adds to the score.
struct Outcome {
  Doubles probability, log_probability, slope, curvature;
};

struct Outcomes {
  Outcome success, failure;
};

struct Logit {
  static BAYESIFT_INLINE Outcomes outcomes(Doubles eta) {
    const Logistic x = logistic(eta);
    return {{x.p, x.log_p, x.q, x.p * x.q}, {x.q, x.log_q, -x.p, x.p * x.q}};
  }
};

struct Probit {
  static BAYESIFT_INLINE Outcomes outcomes(Doubles eta) {
    const Doubles distance = abs(eta);
    const Doubles log_height = -0.5 * eta * eta - kHalfLog2Pi;
    const Doubles height = exp(log_height);
    const Doubles ratio = mills_ratio(distance);
    const Doubles rare = height * ratio;
    const Doubles inverse_common = 1.0 / (1.0 - rare);
    const Doubles log_rare = log_height + log(ratio);
    const Doubles log_common = -log1p_unit(rare * inverse_common);
    const Doubles success = eta > 0.0 ? height * inverse_common : 1.0 / ratio;
    const Doubles failure = eta > 0.0 ? 1.0 / ratio : height * inverse_common;
    return {{eta > 0.0 ? 1.0 - rare : rare, eta > 0.0 ? log_common : log_rare, success,
             success * (success + eta)},
            {eta > 0.0 ? rare : 1.0 - rare, eta > 0.0 ? log_rare : log_common, -failure,
             failure * (failure - eta)}};
  }
};

struct Cloglog {
  static BAYESIFT_INLINE Outcomes outcomes(Doubles eta) {
    const Doubles rate = exp(at_most(at_least(eta, broadcast(-700.0)), broadcast(600.0)));
    const Doubles q = exp(-rate);
    const Doubles p = one_minus_exp(rate);
    const Doubles slope = rate * q / p;
    return {
        {p, eta < -700.0 ? eta : log(p), slope, at_least(slope * (slope + rate - 1.0), Doubles{})},
        {q, -rate, -rate, rate}};
  }
};

template <class Link>
struct Density {
  static BAYESIFT_INLINE Doubles mean(Doubles eta) {
    return Link::outcomes(eta).success.probability;
  }

  static BAYESIFT_INLINE Terms score(const Row& row, Doubles eta, const AuxLanes& /*aux*/) {
    const Outcomes each = Link::outcomes(eta);
    const Doubles failures = row.trials - row.y;
    return {row.y * each.success.log_probability + failures * each.failure.log_probability,
            row.y * each.success.slope + failures * each.failure.slope,
            row.y * each.success.curvature + failures * each.failure.curvature};
  }

  static BAYESIFT_INLINE Terms normalizer(const Row& row, const AuxLanes& /*aux*/) {
    const Doubles pairs = row.y * (row.trials - row.y);
    const Doubles log_choices =
        minus_log_beta(row.y, row.trials - row.y).value + log(row.trials / pairs);
    return {pairs > 0.0 ? log_choices : Doubles{}};
  }
};

constexpr FamilyKernels kLogit = kernels_of<Density<Logit>>();
constexpr FamilyKernels kProbit = kernels_of<Density<Probit>>();
constexpr FamilyKernels kCloglog = kernels_of<Density<Cloglog>>();
