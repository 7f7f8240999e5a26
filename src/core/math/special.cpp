#include "core/math/special.h"

#include <utility>

#define BAYESIFT_KERNEL_SOURCE "core/math/special_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

constexpr double kTolerance = 1e-14;
constexpr int kMaxTerms = 100000;
// Past this shape a cube-root normal approximation is within 1e-7 and the fractions are slow.
constexpr double kLargeShape = 1e5;

// 1 / (first + a(1) / (b(1) + a(2) / (b(2) + ...))) by Lentz's method; term(k) gives a(k), b(k).
template <class Term>
double continued_fraction(double first, const Term& term) {
  const auto nonzero = [](double x) { return std::abs(x) < 1e-300 ? 1e-300 : x; };
  double value = nonzero(first);
  double upper = value;
  double lower = 0.0;
  for (int k = 1; k < kMaxTerms; ++k) {
    const auto [a, b] = term(k);
    lower = 1.0 / nonzero(b + a * lower);
    upper = nonzero(b + a / upper);
    value *= upper * lower;
    if (!(std::abs(upper * lower - 1.0) >= kTolerance)) break;
  }
  return 1.0 / value;
}

// Converges quickly for x < (a + 1) / (a + b + 2).
double beta_lower_tail(double x, double complement, double a, double b) {
  const double log_x = x < 0.5 ? std::log(x) : std::log1p(-complement);
  const double log_complement = x < 0.5 ? std::log1p(-x) : std::log(complement);
  const double front = a * log_x + b * log_complement + BAYESIFT_SELECT(minus_log_beta_of)(a, b);
  return std::exp(front) / a * continued_fraction(1.0, [&](int k) {
           const double m = std::floor(0.5 * k);
           const double top = k % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
           return std::pair(top * x / ((a + k - 1.0) * (a + k)), 1.0);
         });
}

}  // namespace

double log_gamma(double x) {
  return (x - 0.5) * std::log(x) - x + baseline::kHalfLog2Pi +
         BAYESIFT_SELECT(stirling_remainder_of)(x);
}

double normal_cdf(double x) { return 0.5 * std::erfc(-x / std::sqrt(2.0)); }

double normal_quantile(double probability) {
  const double tail = std::min(probability, 1.0 - probability);
  if (tail <= 0.0) return probability < 0.5 ? -kInf : kInf;
  // Abramowitz and Stegun 26.2.22, then Halley's method.
  const double t = std::sqrt(-2.0 * std::log(tail));
  double x = (2.30753 + 0.27061 * t) / (1.0 + t * (0.99229 + 0.04481 * t)) - t;
  for (int step = 0; step < 2; ++step) {
    const double newton = (normal_cdf(x) - tail) * std::exp(0.5 * x * x + baseline::kHalfLog2Pi);
    x -= newton / (1.0 + 0.5 * x * newton);
  }
  return probability < 0.5 ? x : -x;
}

double student_cdf(double x, double df) {
  const double ratio = x * x / df;
  const double tail = 0.5 * beta_cdf(1.0 / (1.0 + ratio), 1.0 / (1.0 + 1.0 / ratio), 0.5 * df, 0.5);
  return x < 0.0 ? tail : 1.0 - tail;
}

double gamma_cdf(double x, double shape) {
  if (x <= 0.0) return 0.0;
  if (x == kInf) return 1.0;
  if (shape > kLargeShape) {
    const double variance = 1.0 / (9.0 * shape);
    return normal_cdf((std::cbrt(x / shape) - 1.0 + variance) / std::sqrt(variance));
  }
  const double front = std::exp(shape * std::log(x) - x - log_gamma(shape));
  if (x >= shape + 1.0) {
    return 1.0 - front * continued_fraction(x + 1.0 - shape, [&](int k) {
                   return std::pair(-k * (k - shape), x + 1.0 - shape + 2.0 * k);
                 });
  }
  double term = 1.0 / shape;
  double series = term;
  for (int k = 1; term > kTolerance * series; ++k) {
    term *= x / (shape + k);
    series += term;
  }
  return front * series;
}

double beta_cdf(double x, double complement, double a, double b) {
  if (x <= 0.0) return 0.0;
  if (complement <= 0.0) return 1.0;
  if (std::min(a, b) > kLargeShape) {
    // Paulson's approximation: the cube roots of the two gamma variates are nearly normal.
    const double root = std::cbrt(x * b / (complement * a));
    const double of_a = 1.0 / (9.0 * a);
    const double of_b = 1.0 / (9.0 * b);
    return normal_cdf((root * (1.0 - of_b) - 1.0 + of_a) / std::sqrt(of_a + root * root * of_b));
  }
  if (x * (b + 1.0) < complement * (a + 1.0)) return beta_lower_tail(x, complement, a, b);
  return 1.0 - beta_lower_tail(complement, x, b, a);  // NOLINT(*-suspicious-call-argument)
}

}  // namespace bayesift
