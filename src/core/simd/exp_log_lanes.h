// Exponentials and logarithms, lane by lane, to within a few units in the last place.

constexpr double kLog2 = 0.6931471805599453;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// exp(r) - 1 for |r| <= log(2) / 2, by Taylor's series.
BAYESIFT_INLINE Doubles expm1_reduced(Doubles r) {
  constexpr std::array<double, 11> kInverseFactorials = {
      1.0 / 2,     1.0 / 6,      1.0 / 24,      1.0 / 120,      1.0 / 720,      1.0 / 5040,
      1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600};
  return r + r * r * polynomial(r, kInverseFactorials);
}

// Flushes to zero below -708.4 and overflows above 709.4.
BAYESIFT_INLINE Doubles exp(Doubles x) {
  constexpr double kRounder = 0x1.8p52 + 1023.0;  // leaves the biased exponent in the low bits
  x = at_most(at_least(x, broadcast(-709.0)), broadcast(709.7));
  const Doubles shifted = x * (1.0 / kLog2) + kRounder;
  const Doubles k = shifted - kRounder;
  const Doubles r = x - k * 6.93147180369123816490e-01 - k * 1.90821492927058770002e-10;
  return (1.0 + expm1_reduced(r)) * as_doubles(as_bits(shifted) << 52U);
}

// 1 - exp(-x) for x >= 0. It takes abs() because GCC 16 drops a negation here under AVX-512.
BAYESIFT_INLINE Doubles one_minus_exp(Doubles x) {
  return x < 0.34 ? abs(expm1_reduced(-x)) : 1.0 - exp(-x);
}

// log((1 + s) / (1 - s)) for |s| <= 0.172.
BAYESIFT_INLINE Doubles log_ratio_reduced(Doubles s) {
  constexpr std::array<double, 9> kSeries = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9, 2.0 / 11,
                                             2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19};
  const Doubles square = s * s;
  return 2.0 * s + s * square * polynomial(square, kSeries);
}

// For x >= 0. Subnormal numbers count as zero.
BAYESIFT_INLINE Doubles log(Doubles x) {
  constexpr std::uint64_t kOne = 0x3FF0000000000000;
  constexpr std::uint64_t kRootHalf = 0x3FE6A09E667F3BCD;
  const Bits shifted = as_bits(x) + (kOne - kRootHalf);
  const Doubles exponent = as_doubles((shifted >> 52U) | 0x4330000000000000U) - (0x1p52 + 1023.0);
  const Doubles mantissa = as_doubles((shifted & 0x000FFFFFFFFFFFFFU) + kRootHalf);
  const Doubles result = exponent * kLog2 + log_ratio_reduced((mantissa - 1.0) / (mantissa + 1.0));
  const Doubles with_zero = x < std::numeric_limits<double>::min() ? broadcast(-kInfinity) : result;
  return x < kInfinity ? with_zero : x;
}

// For finite x > -1.
BAYESIFT_INLINE Doubles log1p(Doubles x) {
  const Doubles rounded = 1.0 + x;
  return log(rounded) + (x - (rounded - 1.0)) / rounded;
}

// log1p for x in [0, 1], at half the cost.
BAYESIFT_INLINE Doubles log1p_unit(Doubles x) {
  const Doubles halved = x > 0.414 ? broadcast(1.0) : Doubles{};
  return halved * kLog2 + log_ratio_reduced((x - halved) / (x + 2.0 + halved));
}

// A probability p and its complement q, each accurate in its own tail.
struct Logistic {
  Doubles p, q, log_p, log_q;
};

BAYESIFT_INLINE Logistic logistic(Doubles x) {
  const Doubles odds = exp(-abs(x));
  const Doubles large = 1.0 / (1.0 + odds);
  const Doubles small = odds * large;
  const Doubles log_total = log1p_unit(odds);
  return {x > 0.0 ? large : small, x > 0.0 ? small : large, at_most(x, Doubles{}) - log_total,
          at_most(-x, Doubles{}) - log_total};
}
