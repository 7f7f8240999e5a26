// A tree as the sampler holds it: its nodes in preorder, each with the set of rows that reach it.
#pragma once

#include <deque>
#include <vector>

#include "core/bart/rows.h"
#include "core/bart/rule_prior.h"

namespace bayesift::bart {

// What a node's rows say about a leaf value there, given the other trees. See leaves.h.
struct Sums {
  double a = 0.0, b = 0.0, c = 0.0;

  Sums operator+(const Sums& other) const { return {a + other.a, b + other.b, c + other.c}; }
  // The sums of the rows that are not in `part`.
  Sums without(const Sums& part) const {
    return {a - part.a, std::max(b - part.b, 0.0), std::max(c - part.c, 0.0)};
  }
};

struct Leaf {
  double value = 0.0;
  double growth = 1.0;          // exp(value), where the likelihood needs it
  double mean = 0.0, sd = 0.0;  // of the normal that values are proposed from
  // sd * exp(log_weight) is prior times likelihood over proposal, in units of the prior's sd.
  double log_weight = 0.0;
};

struct Node {
  Word* rows = nullptr;
  double size = 0.0;  // how many rows
  int depth = 0;
  bool is_leaf = true;
  Sums sums;
  Leaf leaf;
  Rule rule;
};

// A subtree is a run of nodes, and the last node is always a leaf.
using Tree = std::vector<Node>;

// One past the last node of the subtree at `root`.
inline Index subtree_end(const Tree& tree, Index root) {
  Index end = root + 1;
  while (end < length(tree) && tree[end].depth > tree[root].depth) ++end;
  return end;
}

// Whether a node is a split into two leaves.
inline bool is_twig(const Tree& tree, Index at) {
  return !tree[at].is_leaf && tree[at + 1].is_leaf && tree[at + 2].is_leaf;
}

// Storage for sets of rows, which moves take and give back.
class RowSets {
 public:
  explicit RowSets(Index words) : words_(words) {}
  Word* take() {
    if (spare_.empty()) return storage_.emplace_back(words_).data();
    Word* rows = spare_.back();
    spare_.pop_back();
    return rows;
  }
  void give_back(Word* rows) { spare_.push_back(rows); }

 private:
  Index words_;
  std::deque<Aligned<Word>> storage_;
  std::vector<Word*> spare_;
};

}  // namespace bayesift::bart
