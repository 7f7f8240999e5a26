// Sets of rows: made from rules 64 rows at a time, and used to choose the lanes of a register.

using forest::Code;
using forest::kWordRows;
using forest::Word;

using Floats = float __attribute__((vector_size(BAYESIFT_VECTOR_BYTES)));
using Codes = Code __attribute__((vector_size(BAYESIFT_VECTOR_BYTES)));
constexpr Index kFloatLanes = 2 * kLanes;

// Which of 64 codes lie from `low` to `high`.
BAYESIFT_INLINE Word in_range(const Code* codes, Code low, Code high) {
  Word word = 0;
  BAYESIFT_UNROLL
  for (Index first = 0; first < kWordRows; first += BAYESIFT_VECTOR_BYTES) {
    Codes x;
    std::memcpy(&x, codes + first, sizeof x);
    x -= low;
    const auto span = static_cast<Code>(high - low);
#if BAYESIFT_VECTOR_BYTES == 64
    word = _mm512_cmple_epu8_mask(reinterpret_cast<__m512i>(x),
                                  _mm512_set1_epi8(static_cast<char>(span)));
#elif BAYESIFT_VECTOR_BYTES == 32
    const int bits = _mm256_movemask_epi8(reinterpret_cast<__m256i>(x <= span));
    word |= Word{static_cast<std::uint32_t>(bits)} << first;
#else
    // Each byte keeps its own bit, and a product adds eight bytes into the highest.
    constexpr Codes kOwnBit = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const Bits bits = reinterpret_cast<Bits>(reinterpret_cast<Codes>(x <= span) & kOwnBit);
    constexpr Word kEveryByte = 0x0101010101010101;
    word |= ((bits[0] * kEveryByte >> 56U) | (bits[1] * kEveryByte >> 56U << 8U)) << first;
#endif
  }
  return word;
}

// Which of 64 codes have their bit set in `subset`.
BAYESIFT_INLINE Word in_subset(const Code* codes, const std::uint8_t* subset) {
  Word word = 0;
#if BAYESIFT_VECTOR_BYTES >= 32
  __m256i table;
  std::memcpy(&table, subset, sizeof table);
  const __m256i lower = _mm256_permute2x128_si256(table, table, 0x00);
  const __m256i upper = _mm256_permute2x128_si256(table, table, 0x11);
  const __m256i own_bit = _mm256_set1_epi64x(static_cast<std::int64_t>(0x8040201008040201U));
  const __m256i nibble = _mm256_set1_epi8(15);
  BAYESIFT_UNROLL
  for (Index first = 0; first < kWordRows; first += 32) {
    __m256i x;
    std::memcpy(&x, codes + first, sizeof x);
    const __m256i at = _mm256_srli_epi16(x, 3) & nibble;
    const __m256i byte =
        _mm256_blendv_epi8(_mm256_shuffle_epi8(lower, at), _mm256_shuffle_epi8(upper, at), x);
    const __m256i bit = _mm256_shuffle_epi8(own_bit, x & nibble);
    const int bits = _mm256_movemask_epi8(_mm256_cmpeq_epi8(byte & bit, bit));
    word |= Word{static_cast<std::uint32_t>(bits)} << first;
  }
#else
  for (Index i = 0; i < kWordRows; ++i)
    word |= Word{forest::goes_left(subset, true, codes[i])} << i;
#endif
  return word;
}

// Calls keep(w, left, right) with each of the `words` words of `parent`, divided by a rule.
template <class Keep>
BAYESIFT_INLINE void divide_rows(const std::uint8_t* rule, bool unordered, const Code* codes,
                                 const Word* parent, Index words, const Keep& keep) {
  const Code low = rule[0];
  const Code high = rule[1];
  if (unordered) {
    for (Index w = 0; w < words; ++w) {
      const Word left = parent[w] & in_subset(codes + w * kWordRows, rule);
      keep(w, left, parent[w] ^ left);
    }
    return;
  }
#pragma GCC unroll 4
  for (Index w = 0; w < words; ++w) {
    const Word left = parent[w] & in_range(codes + w * kWordRows, low, high);
    keep(w, left, parent[w] ^ left);
  }
}

// pick(rows, group, a, b) takes `a` in the lanes whose rows are in the set, else `b`; the register
// holds the set's `group`th run of rows. add_where() adds `x` in those lanes only.
#if BAYESIFT_VECTOR_BYTES == 64

// Loads straight into a mask register, where compilers would spend a vector slot on a detour.
template <class Mask>
BAYESIFT_INLINE Mask lane_bits(const Word* rows, Index group) {
  const auto& bytes = reinterpret_cast<const std::array<char, sizeof(Mask)>*>(rows)[group];
  Mask bits;
  if constexpr (sizeof bits == 1) {
    __asm__("kmovb %1, %0" : "=k"(bits) : "m"(bytes));
  } else {
    __asm__("kmovw %1, %0" : "=k"(bits) : "m"(bytes));
  }
  return bits;
}

BAYESIFT_INLINE Floats pick(const Word* rows, Index group, Floats a, Floats b) {
  return _mm512_mask_mov_ps(b, lane_bits<__mmask16>(rows, group), a);
}

BAYESIFT_INLINE Floats add_where(const Word* rows, Index group, Floats total, Floats x) {
  return _mm512_mask_add_ps(total, lane_bits<__mmask16>(rows, group), total, x);
}

BAYESIFT_INLINE Doubles add_where(const Word* rows, Index group, Doubles total, Doubles x) {
  return _mm512_mask_add_pd(total, lane_bits<__mmask8>(rows, group), total, x);
}

#else

// For each pattern of `Lanes` bits, a register with all ones in those lanes.
template <Index Lanes>
struct LaneMasks {
  alignas(BAYESIFT_VECTOR_BYTES) std::uint32_t patterns[1U << Lanes][kFloatLanes] = {};
  constexpr LaneMasks() {
    for (unsigned bits = 0; bits < 1U << Lanes; ++bits) {
      for (Index i = 0; i < kFloatLanes; ++i) {
        patterns[bits][i] = 0U - (bits >> (i * Lanes / kFloatLanes) & 1U);
      }
    }
  }
};

template <class Vector>
BAYESIFT_INLINE Bits lane_mask(const Word* rows, Index group) {
  constexpr Index kCount = sizeof(Vector) / sizeof(Vector{}[0]);
  static constexpr LaneMasks<kCount> kMasks;
  const auto row = static_cast<std::size_t>(group * kCount);
  Bits mask;
  std::memcpy(&mask, kMasks.patterns[(rows[row / kWordRows] >> row % kWordRows) % (1U << kCount)],
              sizeof mask);
  return mask;
}

BAYESIFT_INLINE Floats pick(const Word* rows, Index group, Floats a, Floats b) {
  const Bits mask = lane_mask<Floats>(rows, group);
  return reinterpret_cast<Floats>((reinterpret_cast<Bits>(a) & mask) |
                                  (reinterpret_cast<Bits>(b) & ~mask));
}

template <class Vector>
BAYESIFT_INLINE Vector add_where(const Word* rows, Index group, Vector total, Vector x) {
  const Bits chosen = reinterpret_cast<Bits>(x) & lane_mask<Vector>(rows, group);
  return total + reinterpret_cast<Vector>(chosen);
}

#endif
