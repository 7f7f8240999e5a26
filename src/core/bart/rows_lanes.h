// Kernels of rows.h.
#include "core/forest/mask_lanes.h"

constexpr Index kBlockRows = forest::kBlockWords * kWordRows;
constexpr Index kBlockGroups = kBlockRows / kFloatLanes;
constexpr Index kRegisters = 8;

BAYESIFT_INLINE Floats load(const float* from) {
  Floats x;
  std::memcpy(&x, from, sizeof x);
  return x;
}

BAYESIFT_INLINE void store(float* to, Floats x) { std::memcpy(to, &x, sizeof x); }

BAYESIFT_INLINE double lane_sum(Floats x) {
  using Four = float __attribute__((vector_size(16)));
#if BAYESIFT_VECTOR_BYTES == 64
  using Eight = float __attribute__((vector_size(32)));
  const Four four = fold<Four>(fold<Eight>(x));
#elif BAYESIFT_VECTOR_BYTES == 32
  const Four four = fold<Four>(x);
#else
  const Four four = x;
#endif
  return (four[0] + four[2]) + (four[1] + four[3]);
}

BAYESIFT_KERNEL double divide(const std::uint8_t* rule, bool unordered, const Code* codes,
                              const Word* parent, Index words, Word* lefts, Word* rights) {
  Index total = 0;
  divide_rows(rule, unordered, codes, parent, words, [&](Index w, Word left, Word right) {
    lefts[w] = left;
    rights[w] = right;
    total += __builtin_popcountll(left);
  });
  return static_cast<double>(total);
}

// Sums each of `arrays` over a set of rows.
template <std::size_t Count>
BAYESIFT_KERNEL std::array<double, Count> sum_each(const std::array<const float*, Count>& arrays,
                                                   const Word* rows, bart::Stretch stretch) {
  constexpr Index kChains = Count == 1 ? 4 : 2;
  std::array<Floats, Count * kChains> sums;
  BAYESIFT_UNROLL
  for (std::size_t k = 0; k < Count * kChains; ++k) sums[k] = Floats{};
  for (Index w = stretch.first; w < stretch.last; w += forest::kBlockWords) {
    BAYESIFT_UNROLL
    for (Index group = 0; group < kBlockGroups; ++group) {
      BAYESIFT_UNROLL
      for (std::size_t k = 0; k < Count; ++k) {
        Floats& sum = sums[k * kChains + group % kChains];
        sum =
            add_where(rows + w, group, sum, load(arrays[k] + w * kWordRows + group * kFloatLanes));
      }
    }
  }
  std::array<double, Count> totals;
  BAYESIFT_UNROLL
  for (std::size_t k = 0; k < Count; ++k) {
    Floats total = sums[k * kChains] + sums[k * kChains + 1];
    if constexpr (kChains == 4) total += sums[2] + sums[3];
    totals[k] = lane_sum(total);
  }
  return totals;
}

BAYESIFT_KERNEL double sum(const float* values, const Word* rows, bart::Stretch stretch) {
  return sum_each<1>({values}, rows, stretch)[0];
}

BAYESIFT_KERNEL double sum_squares(const float* values, const float* weights, const Word* rows,
                                   bart::Stretch stretch) {
  Floats total = {};
  const Index end = stretch.last * kWordRows;
  for (Index at = stretch.first * kWordRows; at < end; at += kFloatLanes) {
    const Floats x = load(values + at);
    const Floats squares = x * (weights == nullptr ? x : x / load(weights + at));
    total = add_where(rows, at / kFloatLanes, total, squares);
  }
  return lane_sum(total);
}

// The patchwork on kRegisters groups of rows, from group `first` of the block at word `w`.
template <bool Multiply>
BAYESIFT_INLINE void evaluate(const bart::Patchwork& patchwork, Index w, Index first,
                              std::array<Floats, kRegisters>& x) {
  BAYESIFT_UNROLL
  for (Index v = 0; v < kRegisters; ++v) x[v] = patchwork.everywhere - Floats{};
  for (const bart::Patchwork::Term& term : patchwork.terms) {
    const Floats amount = term.amount - Floats{};
    BAYESIFT_UNROLL
    for (Index v = 0; v < kRegisters; ++v) {
      x[v] = Multiply ? pick(term.rows + w, first + v, x[v] * amount, x[v])
                      : add_where(term.rows + w, first + v, x[v], amount);
    }
  }
}

BAYESIFT_KERNEL void add(const bart::Patchwork& patchwork, const float* weights,
                         bart::Stretch stretch, float* values) {
  for (Index w = stretch.first; w < stretch.last; w += forest::kBlockWords) {
    BAYESIFT_UNROLL
    for (Index first = 0; first < kBlockGroups; first += kRegisters) {
      std::array<Floats, kRegisters> x;
      evaluate<false>(patchwork, w, first, x);
      const Index start = w * kWordRows + first * kFloatLanes;
      if (weights != nullptr) {
        BAYESIFT_UNROLL
        for (Index v = 0; v < kRegisters; ++v) x[v] *= load(weights + start + v * kFloatLanes);
      }
      BAYESIFT_UNROLL
      for (Index v = 0; v < kRegisters; ++v) {
        float* at = values + start + v * kFloatLanes;
        store(at, load(at) + x[v]);
      }
    }
  }
}

BAYESIFT_KERNEL void multiply(const bart::Patchwork& patchwork, bart::Stretch stretch, float* up,
                              float* down) {
  for (Index w = stretch.first; w < stretch.last; w += forest::kBlockWords) {
    BAYESIFT_UNROLL
    for (Index first = 0; first < kBlockGroups; first += kRegisters) {
      std::array<Floats, kRegisters> x;
      evaluate<true>(patchwork, w, first, x);
      BAYESIFT_UNROLL
      for (Index v = 0; v < kRegisters; ++v) {
        const Index at = w * kWordRows + (first + v) * kFloatLanes;
        store(up + at, load(up + at) * x[v]);
        if (down != nullptr) store(down + at, load(down + at) / x[v]);
      }
    }
  }
}

constexpr bart::RowKernels kKernels = {divide,      sum, sum_each<2>, sum_each<3>,
                                       sum_squares, add, multiply};
