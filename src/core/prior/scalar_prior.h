// The prior of one parameter, as every sampler sees it.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "core/math/special.h"

namespace bayesift {

// A log density, up to a constant, and its derivative.
struct LogDensity {
  double value = 0.0;
  double slope = 0.0;
};

struct ScalarPrior {
  // Valid between the bounds. A user's own density calls R, and R then asks for one thread.
  std::function<LogDensity(double)> log_density;
  double lower = -kInf;
  double upper = kInf;

  // Equal bounds hold the parameter at that value.
  bool fixed() const { return lower == upper; }
};

// `parameters` come in the order of the R constructor's arguments.
std::function<LogDensity(double)> named_density(const std::string& kind,
                                                const std::array<double, 3>& parameters);

}  // namespace bayesift
