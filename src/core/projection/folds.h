// The reference's predictions with some rows' influence removed, by importance sampling.
#pragma once

#include <vector>

#include "core/predictive/loo.h"
#include "core/projection/charge.h"

namespace bayesift::projection {

// Leaves out each row, and writes the draws' weights for each fold: column-major, draws by folds.
// `fold_of` is negative for a row in no fold. The weights of a fold of several rows depart from
// equality by the sum of its rows' departures, which removes them all to first order.
std::vector<RowLoo> weigh_folds(const Predictive& reference, Index chains, const Indices& fold_of,
                                Index folds, const Executor& executor, double* weights);

// What each search works on. Fold 0 is the whole data. Any other aims at the reference under its
// column of `weights`, on rows that lack one copy of each of its own.
class Folds {
 public:
  // It borrows from every argument. Noise is measured from at most `noise_draws` draws.
  Folds(const Predictive& reference, const Candidates& candidates, double penalty,
        const MatrixView& weights, const Indices& fold_of, Index noise_draws,
        const Executor& executor);

  Index count() const { return weights_.cols; }
  Problem problem(Index fold) const;
  // It borrows from `problem`, which must be the fold's.
  ExpectationPointer target(Index fold, const Problem& problem) const;
  const std::vector<UnitNoise>& noise() const { return noise_; }

 private:
  void average_draws(Index kept_draws, double* kept, const Executor& executor);

  const Predictive& reference_;
  const Candidates& candidates_;
  double penalty_;
  MatrixView weights_;
  const Indices& fold_of_;
  Buffer means_;  // column-major, rows by folds
  std::vector<UnitNoise> noise_;
};

}  // namespace bayesift::projection
