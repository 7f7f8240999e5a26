// A register of doubles and its basic operations. Arithmetic, comparison and ?: work lane by lane.

using Doubles = double __attribute__((vector_size(BAYESIFT_VECTOR_BYTES)));
using Bits = std::uint64_t __attribute__((vector_size(BAYESIFT_VECTOR_BYTES)));
constexpr Index kLanes = BAYESIFT_VECTOR_BYTES / 8;

BAYESIFT_INLINE Doubles broadcast(double value) { return value - Doubles{}; }
BAYESIFT_INLINE Bits as_bits(Doubles x) { return reinterpret_cast<Bits>(x); }
BAYESIFT_INLINE Doubles as_doubles(Bits x) { return reinterpret_cast<Doubles>(x); }

BAYESIFT_INLINE Doubles load(const double* from) {
  Doubles x;
  std::memcpy(&x, from, sizeof x);
  return x;
}

BAYESIFT_INLINE void store(double* to, Doubles x) { std::memcpy(to, &x, sizeof x); }

// Loads at most `available` values; any other lanes hold `rest`.
BAYESIFT_INLINE Doubles load(const double* from, Index available, double rest = 0.0) {
  if (__builtin_expect(available >= kLanes, 1)) return load(from);
  Doubles x = broadcast(rest);
#if BAYESIFT_VECTOR_BYTES == 64
  x = _mm512_mask_loadu_pd(x, static_cast<__mmask8>((1U << available) - 1U), from);
#else
  BAYESIFT_UNROLL
  for (Index lane = 0; lane < kLanes - 1; ++lane) {
    if (lane < available) x[lane] = from[lane];
  }
#endif
  return x;
}

BAYESIFT_INLINE void store(double* to, Index available, Doubles x) {
  if (__builtin_expect(available >= kLanes, 1)) return store(to, x);
#if BAYESIFT_VECTOR_BYTES == 64
  _mm512_mask_storeu_pd(to, static_cast<__mmask8>((1U << available) - 1U), x);
#else
  BAYESIFT_UNROLL
  for (Index lane = 0; lane < kLanes - 1; ++lane) {
    if (lane < available) to[lane] = x[lane];
  }
#endif
}

// The sum of a register's two halves.
template <class Half, class Whole>
BAYESIFT_INLINE Half fold(Whole x) {
  std::array<Half, 2> halves;
  std::memcpy(halves.data(), &x, sizeof x);
  return halves[0] + halves[1];
}

BAYESIFT_INLINE double lane_sum(Doubles x) {
#if BAYESIFT_VECTOR_BYTES == 64
  using Half = double __attribute__((vector_size(32)));
  const Half half = fold<Half>(x);
  return (half[0] + half[2]) + (half[1] + half[3]);
#elif BAYESIFT_VECTOR_BYTES == 32
  return (x[0] + x[2]) + (x[1] + x[3]);
#else
  return x[0] + x[1];
#endif
}

// One bit for each lane that is below `bound`.
BAYESIFT_INLINE unsigned lanes_below(Doubles x, double bound) {
#if BAYESIFT_VECTOR_BYTES == 64
  return _mm512_cmp_pd_mask(x, broadcast(bound), _CMP_LT_OQ);
#elif BAYESIFT_VECTOR_BYTES == 32
  return static_cast<unsigned>(_mm256_movemask_pd(_mm256_cmp_pd(x, broadcast(bound), _CMP_LT_OQ)));
#else
  return (x[0] < bound ? 1U : 0U) | (x[1] < bound ? 2U : 0U);
#endif
}

// These two return `x` where it is NaN.
BAYESIFT_INLINE Doubles at_least(Doubles x, Doubles bound) { return bound > x ? bound : x; }
BAYESIFT_INLINE Doubles at_most(Doubles x, Doubles bound) { return bound < x ? bound : x; }

BAYESIFT_INLINE Doubles abs(Doubles x) { return as_doubles(as_bits(x) & (~0ULL >> 1U)); }

// Coefficients in rising order. Even and odd powers form two chains, which halves the latency.
template <std::size_t N>
BAYESIFT_INLINE Doubles polynomial(Doubles x, const std::array<double, N>& coefficients) {
  const Doubles square = x * x;
  std::array<Doubles, 2> chain = {};
  chain[(N - 1) % 2] = broadcast(coefficients[N - 1]);
  chain[N % 2] = broadcast(coefficients[N - 2]);
  BAYESIFT_UNROLL
  for (std::size_t k = N - 2; k > 0; --k) {
    chain[(k - 1) % 2] = chain[(k - 1) % 2] * square + coefficients[k - 1];
  }
  return chain[0] + x * chain[1];
}
