#include "core/bart/moves.h"

#include <cmath>
#include <utility>

#include "core/math/special.h"

namespace bayesift::bart {
namespace {

void select(const Tree& tree, Index root, Move& move) {
  move.first = root;
  move.last = subtree_end(tree, root);
  move.nodes.assign(tree.begin() + root, tree.begin() + move.last);
  move.odds = 1.0;
}

Index parent_of(const Tree& tree, Index node) {
  Index parent = node - 1;
  while (tree[parent].depth >= tree[node].depth) --parent;
  return parent;
}

Index leaf_count(const Tree& tree) { return (length(tree) + 1) / 2; }

}  // namespace

Mover::Mover(const TreePrior& prior, const RulePrior& rules) : rules_(rules) {
  const auto split_chance = [&](int depth) {
    return depth < forest::kMaxDepth ? prior.base * std::pow(1.0 + depth, -prior.power) : 0.0;
  };
  for (int depth = 0; depth < forest::kMaxDepth; ++depth) {
    split_odds_[depth] =
        split_chance(depth) * square(1.0 - split_chance(depth + 1)) / (1.0 - split_chance(depth));
  }
}

template <class Test>
Index Mover::find(const Tree& tree, const Test& test) {
  if (found_.size() < tree.size()) found_.resize(tree.size());
  Index count = 0;
  for (Index i = 0; i < length(tree); ++i) {
    found_[count] = i;
    count += test(i) ? 1 : 0;
  }
  return count;
}

double Mover::growth_odds(int depth, Index leaves, Index twigs) const {
  return split_odds_[depth] * mix_.prune * static_cast<double>(leaves) /
         ((leaves == 1 ? 1.0 : mix_.grow) * static_cast<double>(twigs));
}

bool Mover::propose(const Tree& tree, Rng& rng, Move& move) {
  if (tree.size() == 1) return rules_.can_split() && grow(tree, rng, move);
  const double u = rng.uniform();
  if (u < mix_.grow) return grow(tree, rng, move);
  if (u < mix_.grow + mix_.prune) return prune(tree, rng, move);
  if (u >= mix_.grow + mix_.prune + mix_.redraw + mix_.nudge) return swap(tree, rng, move);
  const Index splits = find(tree, [&](Index i) { return !tree[i].is_leaf; });
  select(tree, found_[rng.below(splits)], move);
  if (u >= mix_.grow + mix_.prune + mix_.redraw) return rules_.nudge(move.nodes[0].rule, rng);
  move.nodes[0].rule = rules_.draw(rng);
  return true;
}

bool Mover::grow(const Tree& tree, Rng& rng, Move& move) {
  const Index leaves = find(tree, [&](Index i) { return tree[i].is_leaf; });
  const Index at = found_[rng.below(leaves)];
  const int depth = tree[at].depth;
  const bool ends_twig = at > 0 && is_twig(tree, parent_of(tree, at));
  const Index twigs = find(tree, [&](Index i) { return is_twig(tree, i); }) + (ends_twig ? 0 : 1);
  move.first = at;
  move.last = at + 1;
  move.nodes.assign(3, tree[at]);
  move.nodes[0].is_leaf = false;
  move.nodes[0].rule = rules_.draw(rng);
  move.nodes[1].depth = move.nodes[2].depth = depth + 1;
  move.odds = growth_odds(depth, leaves, twigs);
  return move.odds > 0.0;
}

bool Mover::prune(const Tree& tree, Rng& rng, Move& move) {
  const Index twigs = find(tree, [&](Index i) { return is_twig(tree, i); });
  move.first = found_[rng.below(twigs)];
  move.last = move.first + 3;
  move.nodes.assign(1, tree[move.first]);
  move.nodes[0].is_leaf = true;
  move.odds = 1.0 / growth_odds(move.nodes[0].depth, leaf_count(tree) - 1, twigs);
  return true;
}

bool Mover::swap(const Tree& tree, Rng& rng, Move& move) {
  const Index inner = find(tree, [&](Index i) { return i > 0 && !tree[i].is_leaf; });
  if (inner == 0) return false;
  const Index child = found_[rng.below(inner)];
  select(tree, parent_of(tree, child), move);
  std::swap(move.nodes[0].rule, move.nodes[child - move.first].rule);
  return true;
}

}  // namespace bayesift::bart
