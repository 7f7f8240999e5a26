// Matrix products on the widest registers the processor has. Eigen, compiled for the baseline
// alone, is several times slower at these.
#pragma once

#include "core/base/views.h"

namespace bayesift::simd {

enum class Into { overwrite, add };

double dot(const double* x, const double* y, Index count);

// y += scale * x
void add_scaled(double scale, const double* x, Index count, double* y);

// y = a * x and y = a' * x. The columns of `a` must be contiguous.
void multiply(const MatrixView& a, const double* x, double* y, Into into = Into::overwrite);
void multiply_transposed(const MatrixView& a, const double* x, double* y);

// c = a * b, for any strides in `a` and `b`. `c` is column-major, its columns `c_stride` apart.
// A column of `c` does not depend on which other columns are computed with it.
void multiply(const MatrixView& a, const MatrixView& b, double* c, Index c_stride,
              Into into = Into::overwrite);

}  // namespace bayesift::simd
