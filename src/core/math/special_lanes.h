// Scalar entry points to the lane-wise special functions.
#include "core/simd/special_lanes.h"

BAYESIFT_KERNEL double stirling_remainder_of(double x) {
  return stirling_remainder(broadcast(x)).value[0];
}

BAYESIFT_KERNEL double minus_log_beta_of(double a, double b) {
  return minus_log_beta(broadcast(a), broadcast(b)).value[0];
}
