#include "core/bart/ensemble.h"

namespace bayesift::bart {
namespace {

// One side is found by subtraction, so that both add up to their parent exactly. It is never a
// side so small that the other's rounding could swamp it.
template <class Leaves>
void sum_children(const Leaves& leaves, const Sums& parent, Node& left, Node& right) {
  const bool left_first = left.size < right.size;
  Node& first = left_first ? left : right;
  Node& second = left_first ? right : left;
  first.sums = leaves.sum(first);
  second.sums = parent.without(first.sums);
  if (second.sums.b + second.sums.c > 0.01 * (parent.b + parent.c)) return;
  second.sums = leaves.sum(second);
  first.sums = parent.without(second.sums);
}

}  // namespace

Ensemble::Ensemble(const Problem& problem, Rng& rng)
    : problem_(problem),
      rng_(rng),
      words_(problem.codes.words()),
      all_rows_(words_),
      frequencies_(pad_weights(problem.frequencies, problem.rows.size)),
      fit_(words_ * kWordRows),
      row_sets_(words_),
      rules_(problem.columns),
      mover_(problem.tree_prior, rules_),
      trees_(problem.trees, Tree(1)) {
  for (Index i = 0; i < problem.rows.size; ++i) {
    all_rows_[i / kWordRows] |= Word{1} << (i % kWordRows);
  }
  for (Tree& tree : trees_) {
    tree[0].rows = all_rows_.data();
    tree[0].size = static_cast<double>(problem.rows.size);
  }
}

template <class Leaves>
void Ensemble::attach(const Leaves& leaves) {
  const Sums sums = leaves.sum(trees_[0][0]);
  for (Tree& tree : trees_) tree[0].sums = sums;
}

template <class Leaves>
void Ensemble::sweep(Leaves& leaves, const MoveMix& mix, const Relaxation& relaxation) {
  mover_.set_mix(mix);
  Tree none;
  const Tree* done = &none;
  for (Tree& tree : trees_) {
    leaves.exchange(*done, tree);
    for (Node& node : tree) {
      if (node.is_leaf) leaves.prepare(node);
    }
    try_move(tree, leaves);
    for (Node& node : tree) {
      if (node.is_leaf) leaves.relax(node, relaxation, rng_);
    }
    done = &tree;
  }
  leaves.exchange(*done, none);
}

// Sends the rows down the proposed subtree at `at`, and returns the index after it.
template <class Leaves>
Index Ensemble::route(Index at, const Leaves& leaves) {
  Tree& nodes = move_.nodes;
  Node& node = nodes[at];
  if (node.is_leaf) {
    leaves.propose(node, rng_);
    return at + 1;
  }
  const Index second = subtree_end(nodes, at + 1);
  Node& left = nodes[at + 1];
  Node& right = nodes[second];
  left.rows = row_sets_.take();
  right.rows = row_sets_.take();
  left.size = kernels_.divide(node.rule.bytes.data(), rules_.column(node.rule).unordered,
                              problem_.codes.column(node.rule.column), node.rows, words_, left.rows,
                              right.rows);
  right.size = node.size - left.size;
  sum_children(leaves, node.sums, left, right);
  route(at + 1, leaves);
  return route(second, leaves);
}

// A Metropolis-Hastings step on a subtree and its leaves' values together.
template <class Leaves>
void Ensemble::try_move(Tree& tree, const Leaves& leaves) {
  if (!mover_.propose(tree, rng_, move_)) return;
  const auto first = tree.begin() + move_.first;
  const auto last = tree.begin() + move_.last;
  Tree& nodes = move_.nodes;

  // The ratio of the leaves' weights is factor * exp(exponent).
  double factor = 1.0;
  double exponent = 0.0;
  const auto include = [&](double ratio, double log_ratio) {
    factor *= ratio;
    exponent += log_ratio;
    if (factor > 1e-100 && factor < 1e100) return;
    exponent += std::log(factor);
    factor = 1.0;
  };
  nodes[0].sums = {};
  for (auto node = first; node != last; ++node) {
    if (!node->is_leaf) continue;
    nodes[0].sums = nodes[0].sums + node->sums;
    include(problem_.leaf_sd / node->leaf.sd, -node->leaf.log_weight);
  }
  route(0, leaves);
  for (const Node& node : nodes) {
    if (node.is_leaf) include(node.leaf.sd / problem_.leaf_sd, node.leaf.log_weight);
  }

  if (!(rng_.uniform() < move_.odds * factor * std::exp(std::clamp(exponent, -400.0, 400.0)))) {
    for (Index i = 1; i < length(nodes); ++i) row_sets_.give_back(nodes[i].rows);
    return;
  }
  for (auto node = first + 1; node != last; ++node) row_sets_.give_back(node->rows);
  for (Node& node : nodes) {
    if (node.is_leaf) leaves.settle(node.leaf, rng_);
  }
  const Index shared = std::min<Index>(last - first, length(nodes));
  std::copy_n(nodes.begin(), shared, first);
  tree.insert(tree.erase(first + shared, last), nodes.begin() + shared, nodes.end());
}

template void Ensemble::attach(const NormalLeaves&);
template void Ensemble::attach(const ExponentialLeaves&);
template void Ensemble::sweep(NormalLeaves&, const MoveMix&, const Relaxation&);
template void Ensemble::sweep(ExponentialLeaves&, const MoveMix&, const Relaxation&);

void Ensemble::learn_split_probabilities() {
  if (!rules_.can_split()) return;
  std::vector<double> uses(rules_.columns());
  for (const Tree& tree : trees_) {
    for (const Node& node : tree) uses[node.rule.column] += node.is_leaf ? 0.0 : 1.0;
  }
  rules_.learn_probabilities(uses, rng_);
}

const float* Ensemble::fit() {
  constexpr Index kTermsAtOnce = 16;
  std::fill(fit_.begin(), fit_.end(), 0.0F);
  Patchwork sum;
  for (const Tree& tree : trees_) {
    add_tree(tree, 1.0, sum);
    if (length(sum.terms) < kTermsAtOnce && &tree != &trees_.back()) continue;
    kernels_.add(sum, nullptr, {0, words_}, fit_.data());
    sum.everywhere = 0.0F;
    sum.terms.clear();
  }
  return fit_.data();
}

forest::StoredDraw Ensemble::store() {
  stored_.nodes.clear();
  stored_.rules.clear();
  stored_.counts.clear();
  stored_.leaves.clear();
  for (const Tree& tree : trees_) store_subtree(tree, 0, problem_.total_count, stored_);
  return stored_;
}

Index Ensemble::store_subtree(const Tree& tree, Index at, double count,
                              forest::StoredDraw& draw) const {
  const Node& node = tree[at];
  draw.nodes.push_back(node.is_leaf ? 0 : node.rule.column + 1);
  if (node.is_leaf) {
    const double units = std::clamp(node.leaf.value / problem_.leaf_unit, -2e9, 2e9);
    draw.leaves.push_back(static_cast<std::int32_t>(units + std::copysign(0.5, units)));
    return at + 1;
  }
  // Sums of weights are rounded, so a side that takes every row takes the count as it is.
  const Node& child = tree[at + 1];
  double left = child.size;
  if (!frequencies_.empty()) {
    left = child.size == node.size ? count
                                   : std::min(sum_rows(frequencies_, child.rows, words_), count);
  }
  draw.counts.push_back(left);

  // The data say nothing of missing values in a column that has none: they follow most rows.
  const Column& column = rules_.column(node.rule);
  const std::size_t start = draw.rules.size();
  for (Index i = 0; i < forest::rule_bytes(column.unordered); ++i) {
    draw.rules.push_back(node.rule.bytes[i]);
  }
  if (!column.has_missing && left > 0.5 * count) draw.rules[start] ^= 1U;
  return store_subtree(tree, store_subtree(tree, at + 1, left, draw), count - left, draw);
}

}  // namespace bayesift::bart
