// Proposals for a tree's shape and rules. They know nothing of the response.
#pragma once

#include <array>

#include "core/bart/tree.h"

namespace bayesift::bart {

// A node at depth d splits with probability base / (1 + d)^power.
struct TreePrior {
  double base, power;
};

// The chance of each move; a swap takes the rest. A lone leaf always grows.
struct MoveMix {
  double grow, prune, redraw, nudge;
};

// Replaces the nodes from `first` up to `last` by `nodes`, whose root has the same rows.
struct Move {
  Index first = 0;
  Index last = 0;
  Tree nodes;
  double odds = 1.0;  // the ratio of tree priors, times that of the reverse proposal to this one
};

// Grows a leaf, prunes a twig, redraws a rule, nudges a rule, or swaps the rules of a split and its
// parent.
class Mover {
 public:
  Mover(const TreePrior& prior, const RulePrior& rules);
  void set_mix(const MoveMix& mix) { mix_ = mix; }
  // Returns false if the move drawn cannot be made.
  bool propose(const Tree& tree, Rng& rng, Move& move);

 private:
  bool grow(const Tree& tree, Rng& rng, Move& move);
  bool prune(const Tree& tree, Rng& rng, Move& move);
  bool swap(const Tree& tree, Rng& rng, Move& move);
  // The odds of growing a leaf at `depth`, one of `leaves`, to make one of `twigs`.
  double growth_odds(int depth, Index leaves, Index twigs) const;
  // Lists the nodes that pass a test, and returns how many do.
  template <class Test>
  Index find(const Tree& tree, const Test& test);

  const RulePrior& rules_;
  MoveMix mix_ = {};
  std::array<double, forest::kMaxDepth + 1> split_odds_ = {};
  std::vector<Index> found_;
};

}  // namespace bayesift::bart
