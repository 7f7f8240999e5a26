#include "core/family/family.h"
#include "core/math/special.h"

#define BAYESIFT_KERNEL_SOURCE "core/family/student_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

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
};

}  // namespace

FamilyPointer make_student() { return std::make_unique<Student>(); }

}  // namespace bayesift
