// Pareto smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry 2024).
#pragma once

#include "core/base/buffer.h"
#include "core/math/order.h"

namespace bayesift {

// Keeps scratch space between calls, so each thread needs its own.
class Smoother {
 public:
  // Replaces log importance ratios by smoothed log weights, none above zero and not normalised.
  // `efficiency` is the effective sample size over `count`. Returns the Pareto shape k, which is
  // infinite when the tail cannot be fitted and zero when there is no tail.
  double smooth(double* log_ratios, Index count, double efficiency);

 private:
  struct Pareto {
    double shape, scale;
  };
  Pareto fit_exceedances();

  Sorter sorter_;
  Buffer exceedances_;
  Buffer profile_;
  Buffer log_survival_;
};

}  // namespace bayesift
