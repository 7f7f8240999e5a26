// Kernels of array.h.
#include "core/simd/exp_log_lanes.h"

BAYESIFT_KERNEL void affine(const double* x, Index count, double scale, double shift, double* out) {
  for (Index i = 0; i < count; i += kLanes) {
    store(out + i, count - i, scale * load(x + i, count - i) + shift);
  }
}

BAYESIFT_KERNEL void exp_array(const double* x, Index count, double* out, double scale,
                               double shift) {
  for (Index i = 0; i < count; i += kLanes) {
    store(out + i, count - i, exp(scale * load(x + i, count - i) + shift));
  }
}

BAYESIFT_KERNEL void log_array(const double* x, Index count, double* out) {
  for (Index i = 0; i < count; i += kLanes) store(out + i, count - i, log(load(x + i, count - i)));
}

BAYESIFT_KERNEL double sum_log1p(const double* x, Index count, double scale) {
  Doubles total = {};
  for (Index i = 0; i < count; i += kLanes) total += log1p(scale * load(x + i, count - i));
  return lane_sum(total);
}

template <bool Squared>
BAYESIFT_KERNEL double sum_about(const double* x, Index count, double centre) {
  std::array<Doubles, 4> sums = {};
  for (Index i = 0; i < count; i += 4 * kLanes) {
    BAYESIFT_UNROLL
    for (Index v = 0; v < 4; ++v) {
      const Index at = i + v * kLanes;
      if (at >= count) continue;
      const Doubles gap = load(x + at, count - at, centre) - centre;
      sums[v] += Squared ? gap * gap : gap;
    }
  }
  return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

BAYESIFT_KERNEL simd::Range range(const double* x, Index count) {
  Doubles low = broadcast(x[0]);
  Doubles high = low;
  for (Index i = 0; i < count; i += kLanes) {
    const Doubles values = load(x + i, count - i, x[0]);
    low = at_most(low, values);
    high = at_least(high, values);
  }
  simd::Range result = {low[0], high[0]};
  for (Index lane = 1; lane < kLanes; ++lane) {
    result = {std::min<double>(result.min, low[lane]), std::max<double>(result.max, high[lane])};
  }
  return result;
}

BAYESIFT_KERNEL Index positions_below(const double* x, Index count, double sign, double bound,
                                      Index* positions) {
  constexpr Index kWordBits = 64;
  Index found = 0;
  for (Index first = 0; first < count; first += kWordBits) {
    std::uint64_t word = 0;
    for (Index i = first; i < std::min(count, first + kWordBits); i += kLanes) {
      const Doubles values = sign * load(x + i, count - i, sign * kInfinity);
      word |= std::uint64_t{lanes_below(values, bound)} << (i - first);
    }
    for (; word != 0; word &= word - 1) positions[found++] = first + __builtin_ctzll(word);
  }
  return found;
}
