// The reference's predictions with some rows' influence removed, by importance sampling.
#pragma once

#include <vector>

#include "core/predictive/loo.h"
#include "core/projection/problem.h"

namespace bayesift::projection {

// Leaves out each row, and writes the draws' weights for each fold: column-major, draws by folds.
// `fold_of` is negative for a row in no fold. The weights of a fold of several rows depart from
// equality by the sum of its rows' departures, which removes them all to first order.
std::vector<RowLoo> weigh_folds(const Predictive& reference, Index chains, const Indices& fold_of,
                                Index folds, const Executor& executor, double* weights);

// Each row's mean under each column of `weights`, kept within the range of its draws: column-major,
// rows by columns.
Buffer weighted_means(const Predictive& reference, const MatrixView& weights,
                      const Executor& executor);

}  // namespace bayesift::projection
