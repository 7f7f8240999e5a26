// Moments and order statistics of one quantity's draws.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/views.h"

namespace bayesift {

struct Moments {
  double mean, sd;
};
// The sample standard deviation is zero for a single value.
Moments moments(const double* x, Index count);

// Of each contiguous column, dividing by the total weight. A constant column has an sd of exactly
// 0.
std::vector<Moments> weighted_moments(const MatrixView& x, const double* weights);

struct Ranked {
  double value;
  Index position;
};

// Finds and sorts the extreme values of an array in about linear time. It keeps its scratch space
// between calls, so each thread needs its own.
class Sorter {
 public:
  // At least the `wanted` smallest values of sign * x, rising; valid until the next call.
  const std::vector<Ranked>& smallest(const double* x, Index count, Index wanted,
                                      double sign = 1.0);

  // R's default quantiles, at `tail` and 1 - tail.
  struct Interval {
    double lower, upper;
  };
  Interval central_interval(const double* x, Index count, double tail);

 private:
  void sort_positions(const double* x, Index count, double sign);

  std::vector<Index> positions_;
  std::vector<std::int32_t> buckets_;
  std::vector<std::int32_t> starts_;
  std::vector<Ranked> sorted_;
};

}  // namespace bayesift
