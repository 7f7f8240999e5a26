#include "core/predictive/mixture.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/math/order.h"
#include "core/math/special.h"
#include "core/simd/array.h"

namespace bayesift {
namespace {

constexpr double kResolution = 0.1;
constexpr int kMaxSteps = 200;

// For a rising function: growing strides until its root is bracketed, then the Illinois method.
struct RootSearch {
  struct Point {
    double at, gap;
  };
  Point below, above;
  double stride;
  bool was_below = false;

  double next(const Point& point) {
    const bool is_below = point.gap < 0.0;
    (is_below ? below : above) = point;
    if (is_below == was_below) (is_below ? above : below).gap *= 0.5;
    was_below = is_below;
    if (std::isfinite(below.gap) && std::isfinite(above.gap)) {
      return below.at + (above.at - below.at) * below.gap / (below.gap - above.gap);
    }
    stride *= 2.0;
    return point.at - 0.5 * stride * point.gap;
  }
};

}  // namespace

Mixture::Mixture(const Family& family, const AuxDraws& aux, Index draws)
    : family_(family), aux_(aux), draws_(draws), group_of_draw_(draws), means_(draws) {
  std::map<Aux, Index> groups;
  std::vector<double> sizes;
  for (Index draw = 0; draw < draws; ++draw) {
    // The first parameter is a scale or shape, taken relative to the first draw so that units do
    // not matter. The second is a tail index, which acts through its inverse.
    const Aux cell = {std::round(std::log(aux[draw][0] / aux[0][0]) / kResolution),
                      std::round(2.0 / aux[draw][1] / kResolution)};
    const Index group = groups.emplace(cell, length(groups)).first->second;
    group_of_draw_[draw] = group;
    sizes.resize(groups.size());
    group_aux_.resize(groups.size());
    sizes[group] += 1.0;
    for (Index k = 0; k < kMaxAux; ++k) {
      group_aux_[group][k] += (aux[draw][k] - group_aux_[group][k]) / sizes[group];
    }
  }
}

void Mixture::merge_draws(const double* eta) {
  const auto [low, high] = simd::range(eta, draws_);
  const double width =
      1.5 * kResolution * std::min({noise_at(low), noise_at(0.5 * (low + high)), noise_at(high)});
  const double wanted = std::floor((high - low) / width) + 1.0;
  const double share = 1.0 / static_cast<double>(draws_);
  components_.clear();
  if (!(wanted * static_cast<double>(group_aux_.size()) <= 16.0 * static_cast<double>(draws_)) ||
      !std::isfinite(simd::sum(eta, draws_))) {
    for (Index s = 0; s < draws_; ++s)
      components_.emplace_back(Component{share, means_[s]}, aux_[s]);
    return;
  }
  const auto bins = static_cast<Index>(wanted);
  const double per_width = 1.0 / width;
  cells_.assign(bins * group_aux_.size(), Component{});
  for (Index s = 0; s < draws_; ++s) {
    const Index bin = std::min(static_cast<Index>((eta[s] - low) * per_width), bins - 1);
    Component& cell = cells_[group_of_draw_[s] * bins + bin];
    cell.weight += 1.0;
    cell.mean += means_[s];
  }
  for (Index i = 0; i < length(cells_); ++i) {
    const auto [count, total] = cells_[i];
    if (count == 0.0) continue;
    components_.emplace_back(Component{count * share, total / count}, group_aux_[i / bins]);
  }
}

// The distribution function on the normal scale, where it is nearly a straight line.
double Mixture::normal_score(double y) const {
  double total = 0.0;
  for (const auto& [component, aux] : components_) {
    total += component.weight * family_.cdf({y, trials_}, component.mean, aux);
  }
  return normal_quantile(std::clamp(total, 1e-15, 1.0 - 1e-15));
}

// Searches over whole numbers for a discrete family, and over the link scale otherwise.
double Mixture::quantile(double probability, double centre, double spread) const {
  const bool discrete = family_.traits().discrete;
  const double target = normal_quantile(probability);
  RootSearch search = {{discrete ? -1.0 : -kInf, -kInf}, {kInf, kInf}, spread};
  double at = centre + target * spread;
  for (int step = 0; step < kMaxSteps && std::isfinite(at); ++step) {
    if (discrete)
      at = std::max(std::min(std::round(at), search.above.at - 1.0), search.below.at + 1.0);
    const double y = discrete ? at : family_.mean(at);
    const double gap = normal_score(y) - target;
    if (!discrete && !(std::abs(gap) > 1e-7)) return y;
    at = search.next({at, gap});
    if (discrete && search.above.at - search.below.at <= 1.0) return std::abs(search.above.at);
  }
  return discrete ? std::round(at) : family_.mean(at);
}

RowSummary Mixture::summarize(const double* eta, double trials, double level) {
  trials_ = trials;
  family_.mean(eta, draws_, means_.data());
  const auto [mean, mean_sd] = moments(means_.data(), draws_);
  double noise = 0.0;
  for (Index s = 0; s < draws_; ++s) noise += family_.variance(means_[s], trials, aux_[s]);
  const double sd = std::sqrt(noise / static_cast<double>(draws_) + square(trials * mean_sd));
  if (level == 0.0) return {mean, sd / trials, kNaN, kNaN};

  merge_draws(eta);
  const auto [link_mean, link_sd] = moments(eta, draws_);
  const bool discrete = family_.traits().discrete;
  const double centre = discrete ? trials * family_.mean(link_mean) : link_mean;
  const double spread =
      discrete ? std::min(sd, 2.0 * centre + 1.0) : std::hypot(link_sd, noise_at(link_mean));
  return {mean, sd / trials, quantile(0.5 * (1.0 - level), centre, spread) / trials,
          quantile(0.5 * (1.0 + level), centre, spread) / trials};
}

}  // namespace bayesift
