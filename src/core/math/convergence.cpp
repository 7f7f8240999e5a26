#include "core/math/convergence.h"

#include <algorithm>
#include <cmath>

#include "core/math/special.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift {
namespace {

struct Variances {
  double within, pooled;
};

// Centres each chain in place.
Variances centre_chains(double* x, Index length, Index chains) {
  const auto size = static_cast<double>(length);
  std::vector<double> means(chains);
  for (Index chain = 0; chain < chains; ++chain) {
    double* run = x + chain * length;
    means[chain] = simd::sum(run, length) / size;
    simd::affine(run, length, 1.0, -means[chain], run);
  }
  const double spread = simd::dot(x, x, length * chains) / static_cast<double>(length * chains);
  return {spread * size / (size - 1.0), spread + square(moments(means.data(), chains).sd)};
}

double scale_reduction(double* x, Index length, Index chains) {
  const auto [within, pooled] = centre_chains(x, length, chains);
  return std::sqrt(pooled / within);
}

double normal_score(double rank, Index count) {
  return normal_quantile((rank - 0.375) / (static_cast<double>(count) + 0.25));
}

}  // namespace

double effective_size(double* x, Index length, Index chains) {
  if (length < 3) return kNaN;
  const Variances variances = centre_chains(x, length, chains);
  if (!(variances.pooled > 0.0)) return kNaN;
  const auto total = static_cast<double>(length * chains);
  const auto correlation = [&](Index lag) {
    double products = 0.0;
    for (Index chain = 0; chain < chains; ++chain) {
      products += simd::dot(x + chain * length, x + chain * length + lag, length - lag);
    }
    return 1.0 - (variances.within - products / total) / variances.pooled;
  };
  // Geyer's initial monotone sequence, over pairs of lags.
  double even = 1.0;
  double pair = even + correlation(1);
  double bound = kInf;
  double time = -1.0;
  for (Index lag = 2; lag < length - 3 && pair > 0.0; lag += 2) {
    bound = std::min(bound, pair);
    time += 2.0 * bound;
    even = correlation(lag);
    pair = even + correlation(lag + 1);
  }
  if (even > 0.0 || pair >= 0.0) time += even;
  return total / std::max(time, 1.0 / std::log10(total));
}

Diagnoser::Diagnoser(Index draws, Index chains)
    : length_(draws / chains),
      half_(length_ / 2),
      halves_(2 * chains),
      score_of_rank_(half_ * halves_),
      split_(half_ * halves_),
      work_(half_ * halves_) {
  for (Index i = 0; i < length(split_); ++i) {
    score_of_rank_[i] = normal_score(static_cast<double>(i + 1), length(split_));
  }
}

// Ties share their average rank.
void Diagnoser::normal_scores(const std::vector<Ranked>& sorted) {
  for (Index first = 0, last = 0; first < length(sorted); first = ++last) {
    while (last + 1 < length(sorted) && sorted[last + 1].value == sorted[first].value) ++last;
    const double score =
        (first + last) % 2 == 0
            ? score_of_rank_[(first + last) / 2]
            : normal_score(0.5 * static_cast<double>(first + last) + 1.0, length(sorted));
    for (Index i = first; i <= last; ++i) work_[sorted[i].position] = score;
  }
}

double Diagnoser::tail_size(double bound) {
  for (Index i = 0; i < length(split_); ++i) work_[i] = split_[i] <= bound ? 1.0 : 0.0;
  return effective_size(work_.data(), half_, halves_);
}

Convergence Diagnoser::diagnose(const double* x) {
  const Index count = length(split_);
  if (half_ < 3) return {kNaN, kNaN, kNaN};
  for (Index half = 0; half < halves_; ++half) {
    const Index first = half / 2 * length_ + half % 2 * (length_ - half_);
    std::copy_n(x + first, half_, split_.begin() + half * half_);
  }
  if (!std::isfinite(simd::sum(split_.data(), count))) return {kNaN, kNaN, kNaN};
  const std::vector<Ranked>& sorted = sorter_.smallest(split_.data(), count, count);
  if (sorted.front().value == sorted.back().value) return {kNaN, kNaN, kNaN};

  Convergence result{};
  normal_scores(sorted);
  result.ess_bulk = effective_size(work_.data(), half_, halves_);
  normal_scores(sorted);
  result.rhat = scale_reduction(work_.data(), half_, halves_);

  // Distances from the median, in rising order, by merging the two sides.
  const double median = 0.5 * (sorted[count / 2 - 1].value + sorted[count / 2].value);
  folded_.assign(sorted.begin(), sorted.end());
  for (Ranked& entry : folded_) entry.value = std::abs(entry.value - median);
  std::reverse(folded_.begin(), folded_.begin() + count / 2);
  std::inplace_merge(folded_.begin(), folded_.begin() + count / 2, folded_.end(),
                     [](const Ranked& a, const Ranked& b) { return a.value < b.value; });
  normal_scores(folded_);
  result.rhat = std::max(result.rhat, scale_reduction(work_.data(), half_, halves_));

  const auto at = [&](double share) {
    return sorted[static_cast<Index>(share * static_cast<double>(count - 1))].value;
  };
  result.ess_tail = std::min(tail_size(at(0.05)), tail_size(at(0.95)));
  return result;
}

}  // namespace bayesift
