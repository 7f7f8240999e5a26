#include "core/bart/rule_prior.h"

#include <algorithm>
#include <numeric>

#include "core/math/special.h"
#include "core/random/slice.h"

namespace bayesift::bart {
namespace {

int first_code(const Column& column) { return column.has_missing ? 0 : 1; }

void flip(Rule& rule, Index code) {
  rule.bytes[code / 8] ^= static_cast<std::uint8_t>(1U << (code % 8));
}

bool divides(const Rule& rule, const Column& column) {
  int left = 0;
  for (int byte = 0; byte <= column.bins / 8; ++byte) left += __builtin_popcount(rule.bytes[byte]);
  return left > 0 && left <= column.bins - first_code(column);
}

void draw_subset(Rule& rule, const Column& column, Rng& rng) {
  do {
    const std::size_t last = std::min<std::size_t>(column.bins / 8, rule.bytes.size() - 1);
    for (std::size_t byte = 0; byte <= last; ++byte) {
      rule.bytes[byte] = static_cast<std::uint8_t>(rng.bits() >> 56U);
    }
    rule.bytes[last] &= static_cast<std::uint8_t>((2U << (column.bins % 8)) - 1U);
    if (!column.has_missing) rule.bytes[0] &= 0xFEU;
  } while (!divides(rule, column));
}

}  // namespace

RulePrior::RulePrior(const std::vector<Column>& columns) : columns_(columns) {
  std::vector<double> weights;
  weights.reserve(columns.size());
  for (const Column& column : columns) weights.push_back(column.weight);
  accumulate(weights);
}

void RulePrior::accumulate(const std::vector<double>& weights) {
  cumulative_.resize(weights.size());
  std::partial_sum(weights.begin(), weights.end(), cumulative_.begin());
  if (!can_split()) return;
  guide_.resize(8 * weights.size());
  const double slice = cumulative_.back() / static_cast<double>(guide_.size());
  std::int32_t column = 0;
  for (Index i = 0; i < length(guide_); ++i) {
    while (cumulative_[column] <= slice * static_cast<double>(i)) ++column;
    guide_[i] = column;
  }
}

Rule RulePrior::draw(Rng& rng) const {
  const double u = rng.uniform();
  Rule rule;
  rule.column = guide_[static_cast<Index>(u * static_cast<double>(guide_.size()))];
  while (cumulative_[rule.column] < u * cumulative_.back()) ++rule.column;
  const Column& chosen = column(rule);
  if (chosen.unordered) {
    draw_subset(rule, chosen, rng);
    return rule;
  }
  // The lowest code that goes left: 0, 1, or 2 for the rule that sends only missing values left.
  const Index low = !chosen.has_missing ? 1 : chosen.bins > 1 ? rng.below(3) : 2;
  if (low < 2) {
    rule.bytes[0] = static_cast<std::uint8_t>(low);
    rule.bytes[1] = static_cast<std::uint8_t>(1 + rng.below(chosen.bins - 1));
  }
  return rule;
}

bool RulePrior::nudge(Rule& rule, Rng& rng) const {
  const Column& chosen = column(rule);
  if (chosen.unordered) {
    flip(rule, chosen.bins - rng.below(chosen.bins + 1 - first_code(chosen)));
    return divides(rule, chosen);
  }
  if (rule.bytes[1] == 0) return false;
  if (chosen.has_missing && rng.below(4) == 0) {
    rule.bytes[0] ^= 1U;
    return true;
  }
  // Reaches of every order, since many rows pin a cut down and few leave it loose.
  const Index reach = 1 + (chosen.bins >> (2 + rng.below(4)));
  const Index cut = rule.bytes[1] + (1 + rng.below(reach)) * (2 * rng.below(2) - 1);
  rule.bytes[1] = static_cast<std::uint8_t>(cut);
  return cut >= 1 && cut < chosen.bins;
}

// The probabilities are Dirichlet(a * weights), whose weights sum to 1, and a / (a + columns) is
// Beta(1/2, 1). The concentration a is drawn with the probabilities integrated out.
void RulePrior::learn_probabilities(const std::vector<double>& uses, Rng& rng) {
  const double splits = std::accumulate(uses.begin(), uses.end(), 0.0);
  const auto usable = static_cast<double>(std::count_if(
      columns_.begin(), columns_.end(), [](const Column& column) { return column.weight > 0.0; }));
  const auto log_density = [&](double log_a) {
    if (std::abs(log_a) > 20.0) return -kInf;
    const double a = std::exp(log_a);
    double total = 0.5 * log_a - 1.5 * std::log(a + usable) + log_gamma(a) - log_gamma(a + splits);
    for (Index j = 0; j < columns(); ++j) {
      const double shape = a * columns_[j].weight;
      if (uses[j] > 0.0) total += log_gamma(shape + uses[j]) - log_gamma(shape);
    }
    return total;
  };
  log_concentration_ = slice_step(log_density, log_concentration_, 2.0, rng);

  // In logarithms, since a gamma variate of tiny shape underflows.
  std::vector<double> weights(columns(), -kInf);
  for (Index j = 0; j < columns(); ++j) {
    const double shape = std::exp(log_concentration_) * columns_[j].weight + uses[j];
    if (shape > 0.0) weights[j] = std::log(rng.gamma(shape + 1.0)) - rng.exponential() / shape;
  }
  const double largest = *std::max_element(weights.begin(), weights.end());
  for (double& weight : weights) weight = std::exp(weight - largest);
  accumulate(weights);
}

}  // namespace bayesift::bart
