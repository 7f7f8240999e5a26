#include "core/prior/scalar_prior.h"

#include <cmath>
#include <stdexcept>

namespace bayesift {
namespace {

LogDensity normal(double x, double mean, double sd) {
  const double z = (x - mean) / sd;
  return {-0.5 * z * z, -z / sd};
}

LogDensity student(double x, double df, double location, double scale) {
  const double z = (x - location) / scale;
  return {-0.5 * (df + 1.0) * std::log1p(z * z / df), -(df + 1.0) * z / ((df + z * z) * scale)};
}

LogDensity laplace(double x, double location, double scale) {
  return {-std::abs(x - location) / scale, -std::copysign(1.0 / scale, x - location)};
}

LogDensity gamma(double x, double shape, double rate) {
  return {(shape - 1.0) * std::log(x) - rate * x, (shape - 1.0) / x - rate};
}

LogDensity lognormal(double x, double mean, double sd) {
  const LogDensity of_log = normal(std::log(x), mean, sd);
  return {of_log.value - std::log(x), (of_log.slope - 1.0) / x};
}

// The density of x when x^2 is inverse gamma.
LogDensity root_inverse_gamma(double x, double shape, double rate) {
  const double power = 2.0 * shape + 1.0;
  return {-power * std::log(x) - rate / (x * x), (2.0 * rate / (x * x) - power) / x};
}

}  // namespace

std::function<LogDensity(double)> named_density(const std::string& kind,
                                                const std::array<double, 3>& parameters) {
  const double a = parameters[0];
  const double b = parameters[1];
  const double c = parameters[2];
  if (kind == "normal") return [=](double x) { return normal(x, a, b); };
  if (kind == "student_t") return [=](double x) { return student(x, a, b, c); };
  if (kind == "cauchy") return [=](double x) { return student(x, 1.0, a, b); };
  if (kind == "laplace") return [=](double x) { return laplace(x, a, b); };
  if (kind == "exponential") return [=](double x) { return LogDensity{-a * x, -a}; };
  if (kind == "gamma") return [=](double x) { return gamma(x, a, b); };
  if (kind == "lognormal") return [=](double x) { return lognormal(x, a, b); };
  if (kind == "root_inverse_gamma") return [=](double x) { return root_inverse_gamma(x, a, b); };
  if (kind == "flat" || kind == "uniform") return [](double /*x*/) { return LogDensity{}; };
  throw std::invalid_argument("There is no " + kind + " prior for a single parameter.");
}

}  // namespace bayesift
