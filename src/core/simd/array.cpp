#include "core/simd/array.h"

#define BAYESIFT_KERNEL_SOURCE "core/simd/array_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift::simd {

void affine(const double* x, Index count, double scale, double shift, double* out) {
  BAYESIFT_SELECT(affine)(x, count, scale, shift, out);
}

double exp(const double* x, Index count, double* out, double scale, double shift) {
  BAYESIFT_SELECT(exp_array)(x, count, out, scale, shift);
  return sum(out, count);
}

void log(const double* x, Index count, double* out) { BAYESIFT_SELECT(log_array)(x, count, out); }

double sum_log1p(const double* x, Index count, double scale) {
  return BAYESIFT_SELECT(sum_log1p)(x, count, scale);
}

double sum(const double* x, Index count) {
  return BAYESIFT_SELECT(sum_about<false>)(x, count, 0.0);
}

double sum_squares(const double* x, Index count, double centre) {
  return BAYESIFT_SELECT(sum_about<true>)(x, count, centre);
}

Range range(const double* x, Index count) { return BAYESIFT_SELECT(range)(x, count); }

Index positions_below(const double* x, Index count, double sign, double bound, Index* positions) {
  return BAYESIFT_SELECT(positions_below)(x, count, sign, bound, positions);
}

}  // namespace bayesift::simd
