// Rank-normalised split R-hat and effective sample sizes (Vehtari, Gelman, Simpson, Carpenter and
// Buerkner 2021). They equal the posterior package's, and are quick enough to check every fit.
#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/math/order.h"

namespace bayesift {

// Each is NaN when the draws are constant, not finite, or too few.
struct Convergence {
  double rhat, ess_bulk, ess_tail;
};

// The effective sample size of the mean of `chains` runs of `length` values, laid end to end.
// `x` is overwritten.
double effective_size(double* x, Index length, Index chains);

// Diagnoses quantities that share one layout. It keeps scratch space, so each thread needs its own.
class Diagnoser {
 public:
  Diagnoser(Index draws, Index chains);
  Convergence diagnose(const double* x);

 private:
  void normal_scores(const std::vector<Ranked>& sorted);
  double tail_size(double bound);

  Index length_;  // of a whole chain
  Index half_;
  Index halves_;
  Buffer score_of_rank_;
  Buffer split_;
  Buffer work_;
  std::vector<Ranked> folded_;
  Sorter sorter_;
};

}  // namespace bayesift
