#include "core/glm/level_block.h"

namespace bayesift {

double LevelBlock::log_density(const Vector& coefficients, Vector& gradient,
                               Buffer& scratch) const {
  const Index size = length(columns);
  scratch.resize(size);
  for (Index i = 0; i < size; ++i) scratch[i] = coefficients[columns[i]] / sd[i];
  for (const auto [width, stride] : factors) {
    for (Index slice = 0; slice < size / width; ++slice) {
      double* levels = scratch.data() + slice / stride * stride * width + slice % stride;
      double total = 0.0;
      for (Index k = 0; k < width; ++k) total += levels[k * stride];
      const double mean = total / static_cast<double>(width + 1);
      for (Index k = 0; k < width; ++k) levels[k * stride] -= mean;
    }
  }
  double value = 0.0;
  for (Index i = 0; i < size; ++i) {
    gradient[columns[i]] = -scratch[i] / sd[i];
    value += 0.5 * coefficients[columns[i]] * gradient[columns[i]];
  }
  return value;
}

}  // namespace bayesift
