// Leave-one-out cross-validation by Pareto smoothed importance sampling.
#pragma once

#include <vector>

#include "core/predictive/predictive.h"
#include "core/psis/smoother.h"

namespace bayesift {

struct RowLoo {
  double elpd;  // for one copy of the row
  double lpd;   // the same score in sample
  double mcse;  // Monte Carlo standard error of elpd
  double pareto_k;
  double effective;   // sample size of the weights
  double efficiency;  // of the Markov chains, for this row's likelihood
};

// Keeps scratch space, so each thread needs its own.
class LeaveOneOut {
 public:
  LeaveOneOut(Index draws, Index chains);

  // Leaves out one copy of a row, or all of it if its frequency is below one.
  RowLoo leave_out(const double* log_density, double frequency);
  // The normalised weights of the draws for the last row left out.
  const Buffer& weights() const { return weights_; }

 private:
  Index chains_;
  Smoother smoother_;
  Buffer weights_;
  Buffer work_;
};

std::vector<RowLoo> loo_rows(const Predictive& model, Index chains, const Executor& executor);

}  // namespace bayesift
