// Friedman's partial dependence of a sum of trees.
#pragma once

#include <functional>
#include <vector>

#include "core/forest/pruning.h"

namespace bayesift::forest {

// Points at which some columns are held. `codes` is column-major, points by held columns.
struct Grid {
  std::vector<Index> columns;
  const Code* codes;
  Index points;
};

// Maps linear predictors in place. An empty one stands for the identity.
using Transform = std::function<void(double*, Index)>;

// The mean of transform(linear predictor) at each point, over a sample of the training rows or, if
// the forest follows no column, of any. Writes a column-major matrix, draws by points.
void partial_dependence(const Forest& forest, const Sample& sample, const Grid& grid,
                        const Transform& transform, const Executor& executor, double* out);

}  // namespace bayesift::forest
