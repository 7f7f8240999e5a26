// The sampler's passes over the rows. Working arrays are single precision and padded to whole
// blocks; sums are returned in double precision.
#pragma once

#include <array>
#include <vector>

#include "core/forest/rule.h"

namespace bayesift::bart {

using forest::Code;
using forest::kWordRows;
using forest::Word;
using RowValues = Aligned<float>;

// A function of the rows: `everywhere`, combined with each term's amount on that term's rows.
struct Patchwork {
  struct Term {
    const Word* rows;
    float amount;
  };
  float everywhere = 0.0F;
  std::vector<Term> terms;
};

// The words from `first` up to `last`: whole blocks, and few enough to stay in the nearest cache.
struct Stretch {
  Index first, last;
};
constexpr Index kStretchWords = 64;

template <class Visit>
void for_each_stretch(Index words, const Visit& visit) {
  for (Index first = 0; first < words; first += kStretchWords) {
    visit(Stretch{first, std::min(first + kStretchWords, words)});
  }
}

struct RowKernels {
  // Divides `parent` by a rule, and returns how many rows go left.
  double (*divide)(const std::uint8_t* rule, bool unordered, const Code* codes, const Word* parent,
                   Index words, Word* left, Word* right);
  // Sums over a set of rows: of one array, or of several at once.
  double (*sum)(const float* values, const Word* rows, Stretch stretch);
  template <std::size_t Count>
  using SumEach = std::array<double, Count> (*)(const std::array<const float*, Count>& arrays,
                                                const Word* rows, Stretch stretch);
  SumEach<2> sum_two;
  SumEach<3> sum_three;
  // The sum of values^2 / weights. Null weights are ones, here and below.
  double (*sum_squares)(const float* values, const float* weights, const Word* rows,
                        Stretch stretch);
  // values += weights * patchwork, whose terms add.
  void (*add)(const Patchwork& patchwork, const float* weights, Stretch stretch, float* values);
  // up *= patchwork, whose terms multiply; down /= patchwork, unless `down` is null.
  void (*multiply)(const Patchwork& patchwork, Stretch stretch, float* up, float* down);
};

const RowKernels& row_kernels();

double sum_rows(const RowValues& values, const Word* rows, Index words);

// Empty, which stands for ones, if every weight is 1.
RowValues pad_weights(const double* weights, Index rows);

inline const float* or_null(const RowValues& values) {
  return values.empty() ? nullptr : values.data();
}

}  // namespace bayesift::bart
