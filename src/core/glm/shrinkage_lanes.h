// Kernels of shrinkage.h.
#include "core/simd/exp_log_lanes.h"

// One in each lane that holds a value, else zero.
BAYESIFT_INLINE Doubles in_use(const double* values, Index left) {
  return left >= kLanes                              ? broadcast(1.0)
         : load(values, left, kInfinity) < kInfinity ? broadcast(1.0)
                                                     : Doubles{};
}

// `shift` is 2 log(tau / c). Writes each log variance, the slope of each local scale's prior, and
// the slab's share of each precision. Returns the local scales' log prior.
BAYESIFT_KERNEL double horseshoe_forward(const double* log_local, Index size, double shift,
                                         double log_slab, double* log_variances,
                                         double* prior_slopes, double* slab_shares) {
  Doubles total = {};
  for (Index i = 0; i < size; i += kLanes) {
    const Index left = size - i;
    const Doubles log_square = 2.0 * load(log_local + i, left);
    const Logistic prior = logistic(log_square);
    const Logistic slab = logistic(log_square + shift);
    total += in_use(log_local + i, left) * (prior.log_p + prior.log_q);
    store(log_variances + i, left, log_slab + slab.log_p);
    store(prior_slopes + i, left, prior.q - prior.p);
    store(slab_shares + i, left, slab.p);
  }
  return 0.5 * lane_sum(total);
}

BAYESIFT_KERNEL void horseshoe_backward(const double* slopes, Index size,
                                        const double* prior_slopes, const double* slab_shares,
                                        double* gradient) {
  for (Index i = 0; i < size; i += kLanes) {
    const Index left = size - i;
    const Doubles through = 2.0 * (1.0 - load(slab_shares + i, left)) * load(slopes + i, left);
    store(gradient + i, left, load(prior_slopes + i, left) + through);
  }
}

BAYESIFT_KERNEL double centring_forward(const PartialCentring& block) {
  Doubles total = {};
  for (Index i = 0; i < block.size; i += kLanes) {
    const Index left = block.size - i;
    const Doubles z = load(block.z + i, left);
    const Logistic data = logistic(load(block.log_variances + i, left) + block.log_information);
    total += in_use(block.z + i, left) * (data.log_q - z * z * data.q);
    store(block.scales + i, left, exp(0.5 * (data.log_p - block.log_information)));
    store(block.prior_shares + i, left, data.q);
  }
  return 0.5 * lane_sum(total);
}

BAYESIFT_KERNEL void centring_backward(const PartialCentring& block, const double* b_slopes,
                                       double* z_slopes, double* variance_slopes) {
  for (Index i = 0; i < block.size; i += kLanes) {
    const Index left = block.size - i;
    const Doubles z = load(block.z + i, left);
    const Doubles share = load(block.prior_shares + i, left);
    const Doubles pull = load(b_slopes + i, left) * load(block.scales + i, left);
    store(z_slopes + i, left, pull - z * share);
    store(variance_slopes + i, left,
          0.5 * ((z * z * share - 1.0) * (1.0 - share) + pull * z * share));
  }
}
