// Element-wise functions and reductions of arrays. An output may be the input.
#pragma once

#include "core/base/views.h"

namespace bayesift::simd {

// out = scale * x + shift
void affine(const double* x, Index count, double scale, double shift, double* out);

// out = exp(scale * x + shift). Returns the sum.
double exp(const double* x, Index count, double* out, double scale = 1.0, double shift = 0.0);

// For x >= 0.
void log(const double* x, Index count, double* out);

// The sum of log(1 + scale * x).
double sum_log1p(const double* x, Index count, double scale);

double sum(const double* x, Index count);

// The sum of (x - centre)^2.
double sum_squares(const double* x, Index count, double centre);

struct Range {
  double min, max;
};
Range range(const double* x, Index count);

// Lists the positions where sign * x is below `bound`, in order, and returns how many there are.
Index positions_below(const double* x, Index count, double sign, double bound, Index* positions);

}  // namespace bayesift::simd
