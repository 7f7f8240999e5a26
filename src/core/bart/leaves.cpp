#include "core/bart/leaves.h"

namespace bayesift::bart {
namespace {

// A value is mean + sd * stretch(z) for a standard normal z. The stretch is exponential beyond
// this, so that a value far out in a tail cannot hold the chain.
constexpr double kTailStart = 3.0;

double stretch_tail(double z) {
  const double excess = std::abs(z) - kTailStart;
  return excess <= 0.0 ? z : std::copysign(kTailStart + std::expm1(excess), z);
}

double normal_score(const Leaf& leaf) {
  const double x = (leaf.value - leaf.mean) / leaf.sd;
  const double excess = std::abs(x) - kTailStart;
  return excess <= 0.0 ? x : std::copysign(kTailStart + std::log1p(excess), x);
}

// Multiplies a patchwork by exp(tree), or divides it.
void multiply_tree(const Tree& tree, bool divide, Patchwork& patchwork) {
  if (tree.empty()) return;
  const auto ratio = [divide](double a, double b) {
    return static_cast<float>(divide ? b / a : a / b);
  };
  const double last = tree.back().leaf.growth;
  patchwork.everywhere *= ratio(last, 1.0);
  for (Index i = 1; i < length(tree) - 1; ++i) {
    if (tree[i].is_leaf)
      patchwork.terms.push_back({tree[i].rows, ratio(tree[i].leaf.growth, last)});
  }
}

}  // namespace

void NormalLeaves::exchange(const Tree& done, Tree& next) {
  change_.everywhere = 0.0F;
  change_.terms.clear();
  add_tree(done, -1.0, change_);
  add_tree(next, 1.0, change_);
  // The last tree's sums give the total of the residuals, and so the heaviest leaf's part of it.
  double total = 0.0;
  for (const Node& node : done) {
    total += node.is_leaf ? node.sums.a - node.sums.b * node.leaf.value : 0.0;
  }
  Node* implied = nullptr;
  double heaviest = done.empty() ? kInf : 0.0;
  for (Node& node : next) {
    const double weight = node.is_leaf ? node.sums.b : 0.0;
    total += weight * node.leaf.value;
    node.sums.a = 0.0;
    implied = weight > heaviest ? &node : implied;
    heaviest = std::max(heaviest, weight);
  }
  summed_.resize(std::max(summed_.size(), next.size()));
  Index count = 0;
  for (Node& node : next) {
    summed_[count] = &node;
    count += node.is_leaf && &node != implied ? 1 : 0;
  }
  for_each_stretch(words_, [&](Stretch stretch) {
    kernels_.add(change_, or_null(weights), stretch, residuals.data());
    for (Index i = 0; i < count; ++i) {
      const double part = kernels_.sum(residuals.data(), summed_[i]->rows, stretch);
      summed_[i]->sums.a += part;
      total -= part;
    }
  });
  if (implied != nullptr) implied->sums.a = total;
}

Sums ExponentialLeaves::sum(const Word* rows, Stretch stretch) const {
  if (falling.empty()) {
    const auto [a, b] = kernels_.sum_two({linear.data(), rising.data()}, rows, stretch);
    return {a, b, 0.0};
  }
  const auto [a, b, c] =
      kernels_.sum_three({linear.data(), rising.data(), falling.data()}, rows, stretch);
  return {a, b, c};
}

Sums ExponentialLeaves::sum(const Node& node) const {
  Sums total;
  for_each_stretch(words_, [&](Stretch stretch) { total = total + sum(node.rows, stretch); });
  return total;
}

void ExponentialLeaves::exchange(const Tree& done, Tree& next) {
  change_.everywhere = 1.0F;
  change_.terms.clear();
  multiply_tree(done, false, change_);
  multiply_tree(next, true, change_);
  for (Node& node : next) node.sums = {};
  for_each_stretch(words_, [&](Stretch stretch) {
    kernels_.multiply(change_, stretch, rising.data(), falling.empty() ? nullptr : falling.data());
    for (Node& node : next) {
      if (node.is_leaf) node.sums = node.sums + sum(node.rows, stretch);
    }
  });
}

// With cosh(t) - 1 for the prior's t^2 / 2 the mode solves a quadratic; a Newton step corrects it.
void ExponentialLeaves::approximate(const Sums& sums, Leaf& leaf) const {
  const double b = sums.b + 0.5 * prior_precision_;
  const double c = sums.c + 0.5 * prior_precision_;
  const double root = std::sqrt(square(sums.a) + 4.0 * b * c) + std::abs(sums.a);
  const double growth = sums.a > 0.0 ? root / (2.0 * b) : 2.0 * c / root;
  const double mode = std::log(growth);
  const double up = sums.b * growth;
  const double down = sums.c / growth;
  const double variance = 1.0 / (up + down + prior_precision_);
  leaf.mean = mode + (sums.a - up + down - prior_precision_ * mode) * variance;
  leaf.sd = std::sqrt(variance);
}

void ExponentialLeaves::weigh(const Sums& sums, double z, Leaf& leaf) const {
  leaf.log_weight = (sums.a - 0.5 * prior_precision_ * leaf.value) * leaf.value -
                    (sums.b - sums.c / leaf.growth) * (leaf.growth - 1.0) + 0.5 * z * z +
                    std::max(std::abs(z) - kTailStart, 0.0);
}

void ExponentialLeaves::place(const Sums& sums, double z, Leaf& leaf) const {
  constexpr double kLargestValue = 20.0;  // keeps a product of four ratios in single precision
  leaf.value = leaf.mean + leaf.sd * stretch_tail(z);
  leaf.growth = std::exp(leaf.value);
  weigh(sums, z, leaf);
  if (std::abs(leaf.value) > kLargestValue) leaf.log_weight = -kInf;
}

void ExponentialLeaves::prepare(Node& node) const {
  approximate(node.sums, node.leaf);
  weigh(node.sums, normal_score(node.leaf), node.leaf);
}

void ExponentialLeaves::propose(Node& node, Rng& rng) const {
  approximate(node.sums, node.leaf);
  place(node.sums, rng.normal(), node.leaf);
}

void ExponentialLeaves::relax(Node& node, const Relaxation& step, Rng& rng) const {
  Leaf candidate = node.leaf;
  place(node.sums, step.next(normal_score(node.leaf), rng), candidate);
  const double log_ratio = candidate.log_weight - node.leaf.log_weight;
  const double u = rng.uniform();
  if (u < 1.0 + log_ratio || u < std::exp(log_ratio)) node.leaf = candidate;
}

}  // namespace bayesift::bart
