// One chain's trees, and the backfitting sweep that updates each given the others.
#pragma once

#include <vector>

#include "core/bart/leaves.h"
#include "core/bart/moves.h"
#include "core/bart/problem.h"
#include "core/forest/forest.h"

namespace bayesift::bart {

class Ensemble {
 public:
  // Every tree starts as a leaf of value zero.
  Ensemble(const Problem& problem, Rng& rng);

  // `Leaves` is a class of leaves.h.
  template <class Leaves>
  void attach(const Leaves& leaves);
  template <class Leaves>
  void sweep(Leaves& leaves, const MoveMix& mix, const Relaxation& relaxation);

  void learn_split_probabilities();
  const Word* all_rows() const { return all_rows_.data(); }
  // The sum of the trees at each row, computed afresh.
  const float* fit();
  forest::StoredDraw store();

 private:
  template <class Leaves>
  void try_move(Tree& tree, const Leaves& leaves);
  template <class Leaves>
  Index route(Index at, const Leaves& leaves);
  Index store_subtree(const Tree& tree, Index at, double count, forest::StoredDraw& draw) const;

  const Problem& problem_;
  const RowKernels& kernels_ = row_kernels();
  Rng& rng_;
  Index words_;
  Aligned<Word> all_rows_;
  RowValues frequencies_;
  RowValues fit_;
  RowSets row_sets_;
  RulePrior rules_;
  Mover mover_;
  Move move_;
  std::vector<Tree> trees_;
  forest::StoredDraw stored_;
};

}  // namespace bayesift::bart
