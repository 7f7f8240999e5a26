#include "core/bart/rows.h"

#define BAYESIFT_KERNEL_SOURCE "core/bart/rows_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift::bart {

const RowKernels& row_kernels() {
  static const RowKernels kernels = BAYESIFT_SELECT(kKernels);
  return kernels;
}

double sum_rows(const RowValues& values, const Word* rows, Index words) {
  const auto sum = row_kernels().sum;
  double total = 0.0;
  for_each_stretch(words, [&](Stretch stretch) { total += sum(values.data(), rows, stretch); });
  return total;
}

RowValues pad_weights(const double* weights, Index rows) {
  if (std::all_of(weights, weights + rows, [](double weight) { return weight == 1.0; })) return {};
  RowValues padded(forest::words_for(rows) * kWordRows, 1.0F);
  for (Index i = 0; i < rows; ++i) padded[i] = static_cast<float>(std::max(weights[i], 1e-30));
  return padded;
}

}  // namespace bayesift::bart
