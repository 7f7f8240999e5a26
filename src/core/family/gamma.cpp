#include "core/family/family.h"
#include "core/math/special.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/gamma_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

class Gamma final : public Family {
 public:
  Gamma() : Family(BAYESIFT_SELECT(kKernels), {1, false, false}) {}
  double link(double mean) const override { return std::log(mean); }
  double variance(double mean, double /*trials*/, const Aux& aux) const override {
    return square(mean) / aux[0];
  }
  double cdf(const Observation& at, double mean, const Aux& aux) const override {
    return gamma_cdf(at.y * aux[0] / mean, aux[0]);
  }
  double simulate(double mean, double /*trials*/, const Aux& aux, Rng& rng) const override {
    return mean * rng.gamma(aux[0]) / aux[0];
  }
};

}  // namespace

FamilyPointer make_gamma() { return std::make_unique<Gamma>(); }

}  // namespace bayesift
