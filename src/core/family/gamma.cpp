#include "core/family/expectation.h"
#include "core/math/special.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/gamma_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

// E log(y) falls short of log(mean) by log(shape) - digamma(shape), for the reference's shape.
// That is also the normalizer's derivative in the shape.
class GammaExpectation final : public Expectation {
 public:
  GammaExpectation(const Family& family, const Observations& rows, Buffer means, const Aux& aux)
      : Expectation(family, rows, std::move(means), aux),
        pooled_(family.tally(rows)),
        shortfall_(family.normalizer(pooled_.view(), aux).aux_slope[0] / aux[0]) {}

  LogLikelihood normalizer(const Aux& aux) const override {
    const LogLikelihood plain = family().normalizer(pooled_.view(), aux);
    return {plain.value - aux[0] * shortfall_, {plain.aux_slope[0] - aux[0] * shortfall_}};
  }

 private:
  ObservationTable pooled_;
  double shortfall_;
};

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
  ExpectationPointer expect(const Observations& rows, Buffer means, const Aux& aux) const override {
    return std::make_unique<GammaExpectation>(*this, rows, std::move(means), aux);
  }
};

}  // namespace

FamilyPointer make_gamma() { return std::make_unique<Gamma>(); }

}  // namespace bayesift
