#include "core/simd/linear.h"

#define BAYESIFT_KERNEL_SOURCE "core/simd/linear_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift::simd {

double dot(const double* x, const double* y, Index count) {
  return BAYESIFT_SELECT(dot)(x, y, count);
}

void add_scaled(double scale, const double* x, Index count, double* y) {
  BAYESIFT_SELECT(add_scaled)(scale, x, count, y);
}

void multiply(const MatrixView& a, const double* x, double* y, Into into) {
  if (into == Into::overwrite) std::fill_n(y, a.rows, 0.0);
  BAYESIFT_SELECT(add_product)(a, x, y);
}

void multiply_transposed(const MatrixView& a, const double* x, double* y) {
  BAYESIFT_SELECT(transposed_product)(a, x, y);
}

void multiply(const MatrixView& a, const MatrixView& b, double* c, Index c_stride, Into into) {
  BAYESIFT_SELECT(matrix_product)(a, b, c, c_stride, into == Into::add);
}

}  // namespace bayesift::simd
