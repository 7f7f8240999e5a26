// Random variates that are the same on every platform, from xoshiro256++ (Blackman and Vigna 2021).
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/base/views.h"

namespace bayesift {

class Rng {
 public:
  // Give each task (a chain, a fold, a row) its own stream, so that threads change nothing.
  Rng(std::uint64_t seed, std::uint64_t stream);

  std::uint64_t bits() {
    const std::uint64_t result = rotate(state_[0] + state_[3], 23) + state_[0];
    const std::uint64_t shifted = state_[1] << 17U;
    state_[2] ^= state_[0];
    state_[3] ^= state_[1];
    state_[1] ^= state_[2];
    state_[0] ^= state_[3];
    state_[2] ^= shifted;
    state_[3] = rotate(state_[3], 45);
    return result;
  }

  // In the open interval (0, 1).
  double uniform() { return to_unit(bits()); }
  // In [0, count), for count below 2^32.
  Index below(Index count) {
    return static_cast<Index>(((bits() >> 32U) * static_cast<std::uint64_t>(count)) >> 32U);
  }
  double exponential() { return -std::log(uniform()); }
  double normal();
  // With rate 1.
  double gamma(double shape);
  double beta(double a, double b);
  double poisson(double mean);
  double binomial(double trials, double probability);

 private:
  static std::uint64_t rotate(std::uint64_t x, unsigned by) { return x << by | x >> (64U - by); }
  static double to_unit(std::uint64_t x) {
    return (static_cast<double>(static_cast<std::int64_t>(x >> 12U)) + 0.5) * 0x1p-52;
  }

  std::array<std::uint64_t, 4> state_{};
};

}  // namespace bayesift
