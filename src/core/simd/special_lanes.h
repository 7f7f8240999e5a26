// The special functions behind the densities, lane by lane.
#include "core/simd/exp_log_lanes.h"

constexpr double kHalfLog2Pi = 0.9189385332046728;

struct ValueAndSlope {
  Doubles value, slope;
};

// lgamma(x) less Stirling's (x - 1/2) log(x) - x + log(2 pi) / 2, for x > 0. Densities written
// with it cancel their large terms on paper, so they stay accurate for counts near 1e9.
BAYESIFT_INLINE ValueAndSlope stirling_remainder(Doubles x) {
  constexpr std::array<double, 7> kValue = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                            1.0 / 1188, -691.0 / 360360, 1.0 / 156};
  constexpr std::array<double, 7> kSlope = {-1.0 / 12,  1.0 / 120,     -1.0 / 252, 1.0 / 240,
                                            -1.0 / 132, 691.0 / 32760, -1.0 / 12};
  constexpr int kShift = 10;
  const Doubles shifted = x < double{kShift} ? x + double{kShift} : x;
  const Doubles inverse = 1.0 / shifted;
  const Doubles square = inverse * inverse;
  const ValueAndSlope series = {inverse * polynomial(square, kValue),
                                square * polynomial(square, kSlope)};
  if (lanes_below(x, kShift) == 0) return series;

  // Step down by the recurrence, with product = (x + 1) ... (x + 9) / (x + 10)^9.
  Doubles product = broadcast(1.0);
  Doubles product_slope = {};
  BAYESIFT_UNROLL
  for (int k = 1; k < kShift; ++k) {
    const Doubles factor = (x + static_cast<double>(k)) * inverse;
    product_slope = product_slope * factor + product * inverse;
    product *= factor;
  }
  const Doubles log_ratio = log(shifted / x);
  const Doubles value = (x + 0.5) * log_ratio - double{kShift} - log(product);
  const Doubles slope = log_ratio - 0.5 * (inverse + 1.0 / x) - product_slope / product;
  return {x < double{kShift} ? series.value + value : series.value,
          x < double{kShift} ? series.slope + slope : series.slope};
}

// -log(beta(a, b)) and its derivative in b, for a, b > 0.
BAYESIFT_INLINE ValueAndSlope minus_log_beta(Doubles a, Doubles b) {
  const Doubles log_odds = log(a / b);
  const Logistic share = logistic(log_odds);  // p = a / (a + b)
  const ValueAndSlope of_total = stirling_remainder(a + b);
  const ValueAndSlope of_b = stirling_remainder(b);
  return {-a * share.log_p - b * share.log_q + 0.5 * log(b * share.p) - kHalfLog2Pi +
              of_total.value - stirling_remainder(a).value - of_b.value,
          0.5 * share.p / b - share.log_q + of_total.slope - of_b.slope};
}

// The normal upper tail over the normal density, for t >= 0: a Chebyshev interpolant of
// (t + 1) times the ratio, in (t - 5) / (t + 5).
BAYESIFT_INLINE Doubles mills_ratio(Doubles t) {
  constexpr std::array<double, 23> kInterpolant = {
      1.1568486282918946,     -0.22948753825211862,   0.07778159886873591,
      0.025072179302116814,   -0.06617760077902489,   0.061505045827832776,
      -0.03802659218695909,   0.01634823142851537,    -0.004201290320221854,
      1.9529659469871244e-05, 0.00045704388164876,    -0.00013437030708913402,
      -2.480571624657323e-05, 2.269926090128769e-05,  -1.765610461697322e-07,
      -3.259594825178372e-06, 3.2081792057719536e-07, 4.7227476072784846e-07,
      -6.609470334164999e-08, -6.377877629924255e-08, 9.178862997871726e-09,
      5.5214624772750975e-09, -7.231108021949056e-10};
  return polynomial((t - 5.0) / (t + 5.0), kInterpolant) / (t + 1.0);
}
