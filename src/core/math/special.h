// Scalar special functions that are safe on any thread, unlike Rmath and std::lgamma.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace bayesift {

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kPi = 3.141592653589793;

constexpr double square(double x) { return x * x; }

inline double log_add_exp(double a, double b) {
  const double larger = std::max(a, b);
  return larger == -kInf ? larger : larger + std::log1p(std::exp(-std::abs(a - b)));
}

inline double inverse_logit(double x) { return 1.0 / (1.0 + std::exp(-x)); }

// For x > 0.
double log_gamma(double x);

double normal_cdf(double x);
double normal_quantile(double probability);
double student_cdf(double x, double df);

// P(X <= x) for X ~ Gamma(shape, 1).
double gamma_cdf(double x, double shape);

// P(X <= x) for X ~ Beta(a, b), given x and 1 - x so that neither tail loses digits.
double beta_cdf(double x, double complement, double a, double b);

}  // namespace bayesift
