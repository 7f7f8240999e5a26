#include "core/family/family.h"
#include "core/math/special.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/binomial_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

class Binomial final : public Family {
 public:
  using Link = double (*)(double);
  Binomial(const FamilyKernels& kernels, Link link_function)
      : Family(kernels, {0, true, false}), link_(link_function) {}
  double link(double mean) const override { return link_(mean); }
  double variance(double mean, double trials, const Aux& /*aux*/) const override {
    return trials * mean * (1.0 - mean);
  }
  double cdf(const Observation& at, double mean, const Aux& /*aux*/) const override {
    if (at.y < 0.0) return 0.0;
    if (at.y >= at.trials) return 1.0;
    if (at.y == 0.0) return std::pow(1.0 - mean, at.trials);
    return beta_cdf(1.0 - mean, mean, at.trials - at.y, at.y + 1.0);
  }
  double simulate(double mean, double trials, const Aux& /*aux*/, Rng& rng) const override {
    return rng.binomial(trials, mean);
  }

 private:
  Link link_;
};

double logit(double p) { return std::log(p) - std::log1p(-p); }
double cloglog(double p) { return std::log(-std::log1p(-p)); }

}  // namespace

FamilyPointer make_logit() { return std::make_unique<Binomial>(BAYESIFT_SELECT(kLogit), logit); }

FamilyPointer make_probit() {
  return std::make_unique<Binomial>(BAYESIFT_SELECT(kProbit), normal_quantile);
}

FamilyPointer make_cloglog() {
  return std::make_unique<Binomial>(BAYESIFT_SELECT(kCloglog), cloglog);
}

}  // namespace bayesift
