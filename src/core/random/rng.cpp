#include "core/random/rng.h"

#include "core/math/special.h"

namespace bayesift {
namespace {

std::uint64_t split_mix(std::uint64_t& state) {
  std::uint64_t z = state += 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
  z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
  return z ^ (z >> 31U);
}

// Marsaglia and Tsang's (2000) cover of exp(-x^2 / 2) by layers of equal area.
struct Ziggurat {
  static constexpr std::size_t kLayers = 256;
  static constexpr double kTailStart = 3.6541528853610088;
  static constexpr double kLayerArea = 4.92867323399e-3;
  std::array<double, kLayers + 1> edge{};
  std::array<double, kLayers + 1> height{};

  Ziggurat() {
    edge[1] = kTailStart;
    height[1] = std::exp(-0.5 * square(kTailStart));
    edge[0] = kLayerArea / height[1];
    for (std::size_t layer = 2; layer < kLayers; ++layer) {
      height[layer] = height[layer - 1] + kLayerArea / edge[layer - 1];
      edge[layer] = std::sqrt(-2.0 * std::log(height[layer]));
    }
    height[kLayers] = 1.0;
  }
};

}  // namespace

Rng::Rng(std::uint64_t seed, std::uint64_t stream) {
  std::uint64_t mixer = split_mix(seed) ^ (stream * 0xD1342543DE82EF95U);
  for (std::uint64_t& word : state_) word = split_mix(mixer);
}

double Rng::normal() {
  static const Ziggurat table;
  while (true) {
    const std::uint64_t word = bits();
    const std::size_t layer = word % Ziggurat::kLayers;
    const double x = (2.0 * to_unit(word) - 1.0) * table.edge[layer];
    if (std::abs(x) < table.edge[layer + 1]) return x;
    if (layer == 0) {
      double excess = 0.0;
      do {
        excess = exponential() / Ziggurat::kTailStart;
      } while (2.0 * exponential() < square(excess));
      return std::copysign(Ziggurat::kTailStart + excess, x);
    }
    const double rise = table.height[layer + 1] - table.height[layer];
    if (table.height[layer] + uniform() * rise < std::exp(-0.5 * x * x)) return x;
  }
}

// Marsaglia and Tsang (2000).
double Rng::gamma(double shape) {
  if (!std::isfinite(shape)) return shape;
  const double boost = shape < 1.0 ? std::pow(uniform(), 1.0 / shape) : 1.0;
  const double d = (shape < 1.0 ? shape + 1.0 : shape) - 1.0 / 3.0;
  const double c = 1.0 / std::sqrt(9.0 * d);
  while (true) {
    const double z = normal();
    const double root = 1.0 + c * z;
    if (root <= 0.0) continue;
    const double v = root * root * root;
    const double u = uniform();
    if (u < 1.0 - 0.0331 * square(z * z) ||
        std::log(u) < 0.5 * z * z + d * (1.0 - v + std::log(v))) {
      return boost * d * v;
    }
  }
}

double Rng::beta(double a, double b) {
  const double first = gamma(a);
  return first / (first + gamma(b));
}

double Rng::poisson(double mean) {
  if (!std::isfinite(mean)) return mean;
  if (mean > 1e10) return std::round(mean + std::sqrt(mean) * normal());
  if (mean < 10.0) {
    double count = 0.0;
    double mass = std::exp(-mean);
    for (double u = uniform(); u > mass && mass > 0.0; mass *= mean / count) {
      u -= mass;
      count += 1.0;
    }
    return count;
  }
  // Transformed rejection with a squeeze (Hoermann 1993).
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  while (true) {
    const double u = uniform() - 0.5;
    const double v = uniform();
    const double margin = 0.5 - std::abs(u);
    const double count = std::floor((2.0 * a / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2.0)) return count;
    if (count < 0.0 || (margin < 0.013 && v > margin)) continue;
    const double hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / square(margin) + b);
    if (std::log(hat) <= count * std::log(mean) - mean - log_gamma(count + 1.0)) return count;
  }
}

// Counts the uniforms below `probability`, halving their number by drawing the middle one.
double Rng::binomial(double trials, double probability) {
  double successes = 0.0;
  while (trials > 16.0) {
    const double rank = std::floor(0.5 * (trials + 1.0));
    const double middle = beta(rank, trials + 1.0 - rank);
    if (middle < probability) {
      successes += rank;
      trials -= rank;
      probability = (probability - middle) / (1.0 - middle);
    } else {
      trials = rank - 1.0;
      probability /= middle;
    }
  }
  for (int trial = 0; trial < trials; ++trial) successes += uniform() < probability ? 1.0 : 0.0;
  return successes;
}

}  // namespace bayesift
