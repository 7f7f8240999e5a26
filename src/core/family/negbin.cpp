#include "core/family/expectation.h"
#include "core/math/special.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/negbin_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

// The normalizer at shape s is the integral over log(t) of
//
//   (1 - exp(-t y)) / (1 - exp(-t)) * (exp(-t) - exp(-s t)),
//
// and E exp(-t y) has a closed form. The trapezoid rule gives eleven digits at any size of count.
class NegbinExpectation final : public Expectation {
 public:
  NegbinExpectation(const Family& family, const Observations& rows, Buffer means, const Aux& aux)
      : Expectation(family, rows, std::move(means), aux) {
    const Observations& at = this->rows();
    const double spread = 1.0 + 1.0 / aux[0];
    const double largest = simd::range(at.y, at.size).max * spread;
    const double total = simd::dot(at.weights, at.y, at.size);
    double pairs = 0.0;
    for (Index i = 0; i < at.size; ++i) pairs += 0.5 * spread * at.weights[i] * square(at.y[i]);
    for (Index j = 0; j < kNodes; ++j) {
      const double u = grid().complements[j];
      if (j > 0 && u == grid().complements[j - 1]) {
        heights_[j] = heights_[j - 1];
      } else if (u * largest < 1e-6) {
        heights_[j] = total - u * pairs;
      } else {
        heights_[j] = BAYESIFT_SELECT(thinned_nonzero)(at, u, aux[0]) / u;
      }
    }
  }

  LogLikelihood normalizer(const Aux& aux) const override {
    const LogLikelihood sum =
        BAYESIFT_SELECT(shape_integral)(grid().nodes.data(), heights_.data(), kNodes, aux[0]);
    return {kStep * sum.value, {kStep * sum.aux_slope[0]}};
  }

  Aux ceiling() const override { return {1e6, 1.0}; }

 private:
  static constexpr Index kNodes = 216;
  static constexpr double kFirst = -56.0;
  static constexpr double kStep = 1.0 / 3.0;

  struct Grid {
    std::array<double, kNodes> nodes, complements;  // t and 1 - exp(-t)
  };

  static const Grid& grid() {
    static const Grid shared = [] {
      Grid made{};
      for (Index j = 0; j < kNodes; ++j) {
        made.nodes[j] = std::exp(kFirst + kStep * static_cast<double>(j));
        made.complements[j] = -std::expm1(-made.nodes[j]);
      }
      return made;
    }();
    return shared;
  }

  std::array<double, kNodes> heights_{};  // the first factor, averaged over y and summed over rows
};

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
  ExpectationPointer expect(const Observations& rows, Buffer means, const Aux& aux) const override {
    return std::make_unique<NegbinExpectation>(*this, rows, std::move(means), aux);
  }
};

}  // namespace

FamilyPointer make_negbin() { return std::make_unique<NegativeBinomial>(); }

}  // namespace bayesift
