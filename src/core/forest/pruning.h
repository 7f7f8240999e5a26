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

// Disjoint sets of columns, each of which is kept or pruned as a whole.
using Groups = std::vector<std::vector<Index>>;

// Every result is column-major, draws by groups. An R2 is the squared correlation of a pruned draw
// with the whole draw half the posterior sample away.

// The R2 of the first group, the first two, and so on.
void r_squared_along(const Forest& forest, const Sample& sample, const Groups& groups,
                     const Executor& executor, double* out);

// The R2 of all the groups but one.
void r_squared_without(const Forest& forest, const Sample& sample, const Groups& groups,
                       const Executor& executor, double* out);

// Averages over the rows of the gap g between a whole draw and the same draw pruned.
struct PruningGap {
  double mean_square = 0.0;
  // These are computed only for a log link.
  double mean = 0.0;
  double mean_exp = 1.0;
  double log_ratio = 0.0;  // of the two totals of exp(linear predictor)
};

// The gaps of the first group, the first two, and so on.
std::vector<PruningGap> gaps_along(const Forest& forest, const Sample& sample, const Groups& groups,
                                   bool log_link, const Executor& executor);

}  // namespace bayesift::forest
