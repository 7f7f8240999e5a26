#include "core/family/family.h"
#include "core/math/special.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/poisson_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

class Poisson final : public Family {
 public:
  Poisson() : Family(BAYESIFT_SELECT(kKernels), {0, true, false}) {}
  double link(double mean) const override { return std::log(mean); }
  double variance(double mean, double /*trials*/, const Aux& /*aux*/) const override {
    return mean;
  }
  double cdf(const Observation& at, double mean, const Aux& /*aux*/) const override {
    return at.y < 0.0 ? 0.0 : 1.0 - gamma_cdf(mean, at.y + 1.0);
  }
  double simulate(double mean, double /*trials*/, const Aux& /*aux*/, Rng& rng) const override {
    return rng.poisson(mean);
  }
};

}  // namespace

FamilyPointer make_poisson() { return std::make_unique<Poisson>(); }

}  // namespace bayesift
