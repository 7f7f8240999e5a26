#include "core/bart/rows.h"

#define BAYESIFT_KERNEL_SOURCE "core/bart/rows_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift::bart {

const RowKernels& row_kernels() {
  static const RowKernels kernels = BAYESIFT_SELECT(kKernels);
  return kernels;
}

double total_weight(const RowValues& weights, const Word* rows, Index words) {
  const RowKernels& kernels = row_kernels();
  if (weights.empty()) return kernels.count(rows, words);
  double total = 0.0;
  for_each_stretch(words,
                   [&](Stretch stretch) { total += kernels.sum(weights.data(), rows, stretch); });
  return total;
}

RowValues pad_weights(const double* weights, Index rows) {
  if (std::all_of(weights, weights + rows, [](double weight) { return weight == 1.0; })) return {};
  RowValues padded(forest::words_for(rows) * kWordRows, 1.0F);
  for (Index i = 0; i < rows; ++i) padded[i] = static_cast<float>(std::max(weights[i], 1e-30));
  return padded;
}

}  // namespace bayesift::bart
