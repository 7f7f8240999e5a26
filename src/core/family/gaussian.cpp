#include "core/family/family.h"
#include "core/math/special.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/gaussian_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

class Gaussian final : public Family {
 public:
  Gaussian() : Family(BAYESIFT_SELECT(kKernels), {1, false, true}) {}
  double link(double mean) const override { return mean; }
  double variance(double /*mean*/, double /*trials*/, const Aux& aux) const override {
    return square(aux[0]);
  }
  double cdf(const Observation& at, double mean, const Aux& aux) const override {
    return normal_cdf((at.y - mean) / aux[0]);
  }
  double simulate(double mean, double /*trials*/, const Aux& aux, Rng& rng) const override {
    return mean + aux[0] * rng.normal();
  }
};

}  // namespace

FamilyPointer make_gaussian() { return std::make_unique<Gaussian>(); }

}  // namespace bayesift
