// The two forms that a leaf's likelihood takes once any latent variables are drawn. A leaf's prior
// is Normal(0, prior_sd^2). Each class keeps working arrays, and offers the same operations:
//
//   exchange(done, next)  puts one tree back into the fit, takes the next out, and sums its leaves
//   sum(node)             the sums of a node's rows
//   prepare(node)         a leaf's proposal, and the weight of its value
//   propose(node, rng)    the same for a new leaf, whose value may wait for settle()
//   relax(node, r, rng)   updates a leaf's value by a step whose correlation with the last is r
//
// A negative r over-relaxes (Adler 1981). Trees trade their values with each other, and this makes
// the trade travel where plain Gibbs steps would diffuse.
#pragma once

#include <cmath>

#include "core/bart/tree.h"
#include "core/math/special.h"

namespace bayesift::bart {

struct Relaxation {
  explicit Relaxation(double r) : correlation(r), noise(std::sqrt(1.0 - r * r)) {}
  double next(double z, Rng& rng) const { return correlation * z + noise * rng.normal(); }
  double correlation, noise;
};

// Adds sign * tree to a patchwork whose terms add.
inline void add_tree(const Tree& tree, double sign, Patchwork& patchwork) {
  if (tree.empty()) return;
  const double last = tree.back().leaf.value;
  patchwork.everywhere += static_cast<float>(sign * last);
  for (Index i = 1; i < length(tree) - 1; ++i) {
    if (!tree[i].is_leaf) continue;
    patchwork.terms.push_back(
        {tree[i].rows, static_cast<float>(sign * (tree[i].leaf.value - last))});
  }
}

// The log-likelihood of a value t is precision * (a t - b t^2 / 2), where a sums the weighted
// residuals and b the weights.
class NormalLeaves {
 public:
  NormalLeaves(RowValues row_weights, Index words, double prior_sd)
      : weights(std::move(row_weights)),
        residuals(words * kWordRows),
        words_(words),
        prior_precision_(1.0 / square(prior_sd)) {}

  Sums sum(const Node& node) const {
    return {sum_rows(residuals, node.rows, words_),
            weights.empty() ? node.size : sum_rows(weights, node.rows, words_)};
  }

  void exchange(const Tree& done, Tree& next);

  void prepare(Node& node) const {
    const double variance = 1.0 / (prior_precision_ + precision * node.sums.b);
    node.leaf.mean = precision * node.sums.a * variance;
    node.leaf.sd = std::sqrt(variance);
    node.leaf.log_weight = 0.5 * precision * node.sums.a * node.leaf.mean;
  }
  void propose(Node& node, Rng& /*rng*/) const { prepare(node); }
  static void settle(Leaf& leaf, Rng& rng) { leaf.value = leaf.mean + leaf.sd * rng.normal(); }
  static void relax(Node& node, const Relaxation& step, Rng& rng) {
    Leaf& leaf = node.leaf;
    leaf.value = leaf.mean + step.correlation * (leaf.value - leaf.mean) +
                 step.noise * leaf.sd * rng.normal();
  }

  // The weighted sum of squared residuals.
  double sum_squares(const Word* rows) const {
    double total = 0.0;
    for_each_stretch(words_, [&](Stretch stretch) {
      total += kernels_.sum_squares(residuals.data(), or_null(weights), rows, stretch);
    });
    return total;
  }

  const RowValues weights;
  RowValues residuals;  // each times its weight
  double precision = 1.0;

 private:
  const RowKernels& kernels_ = row_kernels();
  Index words_;
  double prior_precision_;
  Patchwork change_;
  std::vector<Node*> summed_;
};

// The log-likelihood of a value t is a t - b (exp(t) - 1) - c (exp(-t) - 1). Values are proposed
// from a normal approximation with stretched tails, and corrected by Metropolis steps.
class ExponentialLeaves {
 public:
  // Without `two_sided`, c is zero.
  ExponentialLeaves(bool two_sided, Index words, double prior_sd)
      : linear(words * kWordRows),
        rising(words * kWordRows),
        falling(two_sided ? words * kWordRows : 0),
        words_(words),
        prior_precision_(1.0 / square(prior_sd)) {}

  Sums sum(const Node& node) const;
  void exchange(const Tree& done, Tree& next);

  void prepare(Node& node) const;
  void propose(Node& node, Rng& rng) const;
  static void settle(Leaf& /*leaf*/, Rng& /*rng*/) {}
  void relax(Node& node, const Relaxation& step, Rng& rng) const;

  // Each row's part of a, b and c.
  RowValues linear, rising, falling;

 private:
  Sums sum(const Word* rows, Stretch stretch) const;

  void approximate(const Sums& sums, Leaf& leaf) const;
  void weigh(const Sums& sums, double z, Leaf& leaf) const;
  void place(const Sums& sums, double z, Leaf& leaf) const;

  const RowKernels& kernels_ = row_kernels();
  Index words_;
  double prior_precision_;
  Patchwork change_;
};

}  // namespace bayesift::bart
