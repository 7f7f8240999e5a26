#include "core/family/expectation.h"
#include "core/math/special.h"
#include "core/simd/array.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/student_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

// Averages over the reference's noise, sigma * sinh(u), by the trapezoid rule in u.
class StudentExpectation final : public Expectation {
 public:
  StudentExpectation(const Family& family, const Observations& rows, Buffer means, const Aux& aux)
      : Expectation(family, rows, std::move(means), aux), pooled_(family.tally(rows)) {
    constexpr double kStep = 0.35;
    for (int node = 0; node < 100; ++node) {
      const double u = kStep * (node + 0.5);
      const double z = std::sinh(u);
      const double mass = std::cosh(u) * std::pow(1.0 + z * z / aux[1], -0.5 * (aux[1] + 1.0));
      if (mass < 1e-8) break;
      noise_.insert(noise_.end(), {-aux[0] * z, aux[0] * z});
      masses_.insert(masses_.end(), 2, mass);
    }
    const Index nodes = length(masses_);
    simd::affine(masses_.data(), nodes, 1.0 / simd::sum(masses_.data(), nodes), 0.0,
                 masses_.data());
  }

  LogLikelihood score(const double* eta, const Aux& aux, const RowDerivatives& out) const override {
    return BAYESIFT_SELECT(noisy_score)(rows(), eta, aux, noise_, masses_, out);
  }

  LogLikelihood normalizer(const Aux& aux) const override {
    return family().normalizer(pooled_.view(), aux);
  }

  Aux ceiling() const override { return {1e300, 1e3}; }

 private:
  ObservationTable pooled_;
  Buffer noise_;
  Buffer masses_;
};

class Student final : public Family {
 public:
  Student() : Family(BAYESIFT_SELECT(kKernels), {2, false, false}) {}
  double link(double mean) const override { return mean; }
  double variance(double /*mean*/, double /*trials*/, const Aux& aux) const override {
    return aux[1] > 2.0 ? square(aux[0]) * aux[1] / (aux[1] - 2.0) : kInf;
  }
  double cdf(const Observation& at, double mean, const Aux& aux) const override {
    return student_cdf((at.y - mean) / aux[0], aux[1]);
  }
  double simulate(double mean, double /*trials*/, const Aux& aux, Rng& rng) const override {
    const double precision = rng.gamma(0.5 * aux[1]) / (0.5 * aux[1]);
    return mean + aux[0] * rng.normal() / std::sqrt(precision);
  }
  ExpectationPointer expect(const Observations& rows, Buffer means, const Aux& aux) const override {
    return std::make_unique<StudentExpectation>(*this, rows, std::move(means), aux);
  }
};

}  // namespace

FamilyPointer make_student() { return std::make_unique<Student>(); }

}  // namespace bayesift
