// The prior of a split's rule. It does not depend on the splits above, and a leaf may hold no
// rows, so the tree prior needs no truncation and the sparsity prior is exactly conjugate.
#pragma once

#include <array>
#include <vector>

#include "core/forest/rule.h"
#include "core/random/rng.h"

namespace bayesift::bart {

struct Column {
  int bins;  // codes run from 1 to this
  bool unordered;
  bool has_missing;
  double weight;  // zero if the column cannot be split
};

struct Rule {
  std::int32_t column = 0;
  std::array<std::uint8_t, forest::kSubsetBytes> bytes = {};
};

// A column is drawn by its weight. An ordered one is cut between any two bins, with missing values
// on either side, or (a third of the time, if it has any) into missing and not. An unordered one is
// divided into any two sets of its codes.
class RulePrior {
 public:
  explicit RulePrior(const std::vector<Column>& columns);

  bool can_split() const { return !cumulative_.empty() && cumulative_.back() > 0.0; }
  const Column& column(const Rule& rule) const { return columns_[rule.column]; }
  Index columns() const { return length(columns_); }

  Rule draw(Rng& rng) const;
  // A symmetric step among equally likely rules: moves the cut, or one code to the other side.
  // Returns false if it left them.
  bool nudge(Rule& rule, Rng& rng) const;

  // Linero's (2018) sparsity prior: draws the columns' probabilities from a Dirichlet posterior,
  // given how many splits use each.
  void learn_probabilities(const std::vector<double>& uses, Rng& rng);

 private:
  void accumulate(const std::vector<double>& weights);

  const std::vector<Column>& columns_;
  std::vector<double> cumulative_;
  std::vector<std::int32_t> guide_;  // the first column that each equal slice of the total reaches
  double log_concentration_ = 0.0;
};

}  // namespace bayesift::bart
