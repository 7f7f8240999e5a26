#include "core/family/family.h"
#include "core/math/special.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/negbin_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

class NegativeBinomial final : public Family {
 public:
  NegativeBinomial() : Family(BAYESIFT_SELECT(kKernels), {1, true, false}) {}
  double link(double mean) const override { return std::log(mean); }
  double variance(double mean, double /*trials*/, const Aux& aux) const override {
    return mean + square(mean) / aux[0];
  }
  double cdf(const Observation& at, double mean, const Aux& aux) const override {
    if (at.y < 0.0) return 0.0;
    return beta_cdf(aux[0] / (mean + aux[0]), mean / (mean + aux[0]), aux[0], at.y + 1.0);
  }
  double simulate(double mean, double /*trials*/, const Aux& aux, Rng& rng) const override {
    return rng.poisson(mean * rng.gamma(aux[0]) / aux[0]);
  }
};

}  // namespace

FamilyPointer make_negbin() { return std::make_unique<NegativeBinomial>(); }

}  // namespace bayesift
