// How much of a sum of trees survives when the splits on some columns are averaged away.
#pragma once

#include <vector>

#include "core/base/parallel.h"
#include "core/forest/forest.h"

namespace bayesift::forest {

// The rows that predictions are compared or averaged on.
struct Sample {
  CodeTable codes;
  const double* offset;
  const double* shares;  // weights that sum to 1
};

// For each of `prunings`, the squared correlation of each pruned draw with a whole draw half the
// posterior sample away. Writes a column-major matrix, draws by prunings.
void pruned_r_squared(const Forest& forest, const Sample& sample,
                      const std::vector<Treatments>& prunings, const Executor& executor,
                      double* out);

// Averages over the rows of the gap g between a whole draw and the same draw pruned.
struct PruningGap {
  double mean;
  double mean_square;
  double mean_exp;
  double log_ratio;  // of the two totals of exp(linear predictor)
};

std::vector<PruningGap> pruning_gaps(const Forest& forest, const Sample& sample,
                                     const Treatments& pruning, const Executor& executor);

}  // namespace bayesift::forest
