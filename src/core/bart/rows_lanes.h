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
  using Half = float __attribute__((vector_size(BAYESIFT_VECTOR_BYTES / 2)));
  const auto halves = __builtin_bit_cast(std::array<Half, 2>, x);
  return lane_sum(__builtin_convertvector(halves[0] + halves[1], Doubles));
}

BAYESIFT_KERNEL void divide(const std::uint8_t* rule, bool unordered, const Code* codes,
                            const Word* parent, Index words, Word* left, Word* right) {
  if (unordered) return divide_rows(rule, true, codes, parent, words, left, right);
  divide_rows(rule, false, codes, parent, words, left, right);
}

BAYESIFT_KERNEL double count(const Word* rows, Index words) {
  Index total = 0;
  for (Index w = 0; w < words; w += 2) {
    total += __builtin_popcountll(rows[w]) + __builtin_popcountll(rows[w + 1]);
  }
  return static_cast<double>(total);
}

template <bool Squared>
BAYESIFT_KERNEL double sum_rows(const float* values, const float* weights, const Word* rows,
                                bart::Stretch stretch) {
  std::array<Floats, 4> sums = {};
  for (Index w = stretch.first; w < stretch.last; w += forest::kBlockWords) {
    BAYESIFT_UNROLL
    for (Index group = 0; group < kBlockGroups; ++group) {
      const Index at = w * kWordRows + group * kFloatLanes;
      Floats x = load(values + at);
      if (Squared) x *= weights == nullptr ? x : x / load(weights + at);
      sums[group % 4] = add_where(rows + w, group, sums[group % 4], x);
    }
  }
  return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

BAYESIFT_KERNEL double sum(const float* values, const Word* rows, bart::Stretch stretch) {
  return sum_rows<false>(values, nullptr, rows, stretch);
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

constexpr bart::RowKernels kKernels = {divide, count, sum, sum_rows<true>, add, multiply};
