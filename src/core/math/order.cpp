#include "core/math/order.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/math/special.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift {

Moments moments(const double* x, Index count) {
  const auto size = static_cast<double>(count);
  const double mean = simd::sum(x, count) / size;
  return {mean, count > 1 ? std::sqrt(simd::sum_squares(x, count, mean) / (size - 1.0)) : 0.0};
}

std::vector<Moments> weighted_moments(const MatrixView& x, const double* weights) {
  std::vector<Moments> result(x.cols, {0.0, 0.0});
  if (x.rows == 0) return result;
  const double total = simd::sum(weights, x.rows);
  std::vector<double> gaps(x.rows);
  for (Index j = 0; j < x.cols; ++j) {
    simd::affine(x.column(j), x.rows, 1.0, -x(0, j), gaps.data());
    const double shift = simd::dot(gaps.data(), weights, x.rows) / total;
    for (double& gap : gaps) gap = square(gap - shift);
    result[j] = {x(0, j) + shift, std::sqrt(simd::dot(gaps.data(), weights, x.rows) / total)};
  }
  return result;
}

// A bucket sort: spread the values over as many equal cells, then sort the crowded cells and let
// one pass of insertion finish the rest.
void Sorter::sort_positions(const double* x, Index count, double sign) {
  constexpr Index kCrowded = 24;
  double low = kInf;
  double high = -kInf;
  for (Index i = 0; i < count; ++i) {
    low = std::min(low, sign * x[positions_[i]]);
    high = std::max(high, sign * x[positions_[i]]);
  }
  const auto last = static_cast<double>(count - 1);
  const double scale = last / (high - low);
  buckets_.resize(count);
  starts_.assign(count + 1, 0);
  for (Index i = 0; i < count; ++i) {
    const double cell = (sign * x[positions_[i]] - low) * scale;
    buckets_[i] = static_cast<std::int32_t>(cell < last ? cell : last);  // NaN goes last
    ++starts_[buckets_[i] + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  sorted_.resize(count);
  for (Index i = 0; i < count; ++i) {
    sorted_[starts_[buckets_[i]]++] = {sign * x[positions_[i]], positions_[i]};
  }
  const auto less = [](const Ranked& a, const Ranked& b) { return a.value < b.value; };
  for (Index cell = 0, first = 0; cell < count; first = starts_[cell++]) {
    if (starts_[cell] - first > kCrowded) {
      std::stable_sort(sorted_.begin() + first, sorted_.begin() + starts_[cell], less);
    }
  }
  for (Index i = 1; i < count; ++i) {
    for (Index j = i; j > 0 && less(sorted_[j], sorted_[j - 1]); --j) {
      std::swap(sorted_[j], sorted_[j - 1]);
    }
  }
}

const std::vector<Ranked>& Sorter::smallest(const double* x, Index count, Index wanted,
                                            double sign) {
  positions_.resize(count);
  // Guess a bound as if the values were normal, and widen it until it admits enough.
  const auto [mean, sd] = moments(x, count);
  Index found = 0;
  for (Index aim = wanted + wanted / 4 + 8; found < wanted && 2 * aim < count; aim += aim / 2) {
    const double z = normal_quantile(static_cast<double>(aim) / static_cast<double>(count));
    found = simd::positions_below(x, count, sign, sign * mean + z * sd, positions_.data());
  }
  if (found < wanted) {
    std::iota(positions_.begin(), positions_.end(), Index{0});
    found = count;
  }
  sort_positions(x, found, sign);
  return sorted_;
}

Sorter::Interval Sorter::central_interval(const double* x, Index count, double tail) {
  const double rank = tail * static_cast<double>(count - 1);
  const auto below = static_cast<Index>(rank);
  const Index above = std::min(below + 1, count - 1);
  const auto quantile = [&](double sign) {
    const std::vector<Ranked>& sorted = smallest(x, count, above + 1, sign);
    const double from = sorted[below].value;
    const double to = sorted[above].value;
    return sign * (from == to ? from : from + (rank - std::floor(rank)) * (to - from));
  };
  return {quantile(1.0), quantile(-1.0)};
}

}  // namespace bayesift
