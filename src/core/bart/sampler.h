// Markov chains for Bayesian additive regression trees (Chipman, George and McCulloch 2010).
#pragma once

#include <vector>

#include "core/bart/problem.h"
#include "core/base/parallel.h"
#include "core/forest/forest.h"

namespace bayesift::bart {

// `warmup` sweeps, and then `thin` more for each of `draws`.
struct Schedule {
  Index warmup, draws, thin;
};

struct Chain {
  std::vector<forest::StoredDraw> trees;
  std::vector<double> aux;  // ones if the family has no auxiliary parameter
};

// Throws std::invalid_argument for a scheme that is not in the table.
Chain run_chain(const Problem& problem, const Schedule& schedule, Rng rng, Worker& worker);

}  // namespace bayesift::bart
