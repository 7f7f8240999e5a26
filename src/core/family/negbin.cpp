#include <numeric>

#include "core/family/expectation.h"
#include "core/math/special.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/negbin_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

// Few rows that give the same weighted sum of any smooth function of log(y), to about ten digits.
// Each row's weight is shared among the eight nearest points of a grid, by Lagrange's polynomials.
// Empty if that would save nothing.
ObservationTable condense(const Observations& rows) {
  constexpr Index kPoints = 8;
  constexpr double kPerUnit = 8.0;
  constexpr std::array<double, kPoints> kInverseProducts = {
      -1.0 / 5040, 1.0 / 720, -1.0 / 240, 1.0 / 144, -1.0 / 144, 1.0 / 240, -1.0 / 720, 1.0 / 5040};
  const simd::Range range = simd::range(rows.log_y, rows.size);
  const double cells = (range.max - range.min) * kPerUnit + kPoints;
  if (!(2.0 * cells < static_cast<double>(rows.size))) return {};
  Buffer weights(static_cast<Index>(cells) + 1);
  for (Index i = 0; i < rows.size; ++i) {
    if (!(rows.y[i] > 1e-300)) continue;
    const double place = (rows.log_y[i] - range.min) * kPerUnit;
    const auto first = static_cast<Index>(place);
    const double at = place - static_cast<double>(first) + 3.0;
    std::array<double, kPoints> below{rows.weights[i]};
    BAYESIFT_UNROLL
    for (Index k = 1; k < kPoints; ++k) below[k] = below[k - 1] * (at - static_cast<double>(k - 1));
    double above = 1.0;
    BAYESIFT_UNROLL
    for (Index k = kPoints - 1; k >= 0; --k) {
      weights[first + k] += below[k] * above * kInverseProducts[k];
      above *= at - static_cast<double>(k);
    }
  }
  Buffer y(weights.size());
  std::iota(y.begin(), y.end(), -3.0);
  simd::exp(y.data(), length(y), y.data(), 1.0 / kPerUnit, range.min);
  Buffer trials(y.size(), 1.0);
  return {std::move(y), std::move(trials), std::move(weights)};
}

// The normalizer at shape s is the integral over log(t) of
//
//   (1 - exp(-t y)) / (1 - exp(-t)) * (exp(-t) - exp(-s t)),
//
// and E exp(-t y) has a closed form. The trapezoid rule gives ten digits at any size of count.
class NegbinExpectation final : public Expectation {
 public:
  NegbinExpectation(const Family& family, const Observations& rows, Buffer means, const Aux& aux)
      : Expectation(family, rows, std::move(means), aux) {
    const ObservationTable condensed = condense(this->rows());
    const Observations at = condensed.view().size > 0 ? condensed.view() : this->rows();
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
