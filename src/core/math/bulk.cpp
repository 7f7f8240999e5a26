#include "core/math/bulk.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/special.h"

namespace bayesift {
namespace {

constexpr double kNormalQuartileRange = 1.349;
// In scales from the median. A normal sample has next to no rows beyond it.
constexpr double kFarOut = 4.0;
// Weights fall by this power of the distance, so that not even an outlier's cube has leverage.
constexpr double kFading = 6.0;

struct Weighted {
  double value, weight;
};

class Sample {
 public:
  explicit Sample(std::vector<Weighted> values) : values_(std::move(values)) {
    std::sort(values_.begin(), values_.end(),
              [](const Weighted& a, const Weighted& b) { return a.value < b.value; });
    for (const Weighted& entry : values_) total_ += entry.weight;
  }
  const std::vector<Weighted>& values() const { return values_; }

  // Midway between two values if the share falls there, so that a change of sign only mirrors it.
  double quantile(double share) const {
    return 0.5 * (reaching(share * (1.0 - 1e-10)) + reaching(share * (1.0 + 1e-10)));
  }
  double sd() const {
    double mean = 0.0;
    double squares = 0.0;
    for (const Weighted& entry : values_) mean += entry.weight / total_ * entry.value;
    for (const Weighted& entry : values_) squares += entry.weight * square(entry.value - mean);
    return std::sqrt(squares / total_);
  }

 private:
  double reaching(double share) const {
    double left = share * total_;
    for (const Weighted& entry : values_) {
      left -= entry.weight;
      if (left <= 0.0) return entry.value;
    }
    return values_.back().value;
  }

  std::vector<Weighted> values_;
  double total_ = 0.0;
};

Sample sample_of(const double* x, const double* weights, Index rows, bool mirrored) {
  std::vector<Weighted> values(mirrored ? 2 * rows : rows);
  for (Index i = 0; i < rows; ++i) {
    values[i] = {x[i], weights[i]};
    if (mirrored) values[rows + i] = {-x[i], weights[i]};
  }
  return Sample(std::move(values));
}

Spread spread_of(const Sample& sample) {
  const std::vector<Weighted>& values = sample.values();
  const double least = values.front().value;
  const double most = values.back().value;
  const double median = sample.quantile(0.5);
  const auto between = [&](const Weighted& x) { return x.value > least && x.value < most; };
  if (std::none_of(values.begin(), values.end(), between)) return {median, most - least, true};
  const double quartile_range = sample.quantile(0.75) - sample.quantile(0.25);
  if (quartile_range > 0.0) {
    return {median, std::min(sample.sd(), quartile_range / kNormalQuartileRange), false};
  }
  std::vector<Weighted> distances;
  for (const Weighted& entry : values) {
    if (entry.value != median) distances.push_back({std::abs(entry.value - median), entry.weight});
  }
  return {median, Sample(std::move(distances)).quantile(0.5), false};
}

}  // namespace

Bulk find_bulk(const std::vector<const double*>& columns, const double* weights, Index rows,
               bool about_zero) {
  Bulk bulk{{}, Buffer(weights, weights + rows)};
  Buffer distances(rows, 0.0);
  for (const double* x : columns) {
    const Spread spread = spread_of(sample_of(x, weights, rows, about_zero));
    bulk.columns.push_back(spread);
    if (spread.two_valued) continue;
    for (Index i = 0; i < rows; ++i) {
      const double distance = std::abs(x[i] - spread.median) / spread.scale;
      if (distance > kFarOut) distances[i] = std::max(distances[i], distance);
    }
  }
  // Among many long-tailed columns every row is far out in one, so three quarters always count.
  const double edge =
      std::max(kFarOut, sample_of(distances.data(), weights, rows, false).quantile(0.75));
  for (Index i = 0; i < rows; ++i) {
    if (distances[i] > edge) bulk.weights[i] *= std::pow(edge / distances[i], kFading);
  }
  return bulk;
}

}  // namespace bayesift
