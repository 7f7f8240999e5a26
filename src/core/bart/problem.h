// A BART model with its data. The linear predictor is offset + scale * (the sum of the trees).
#pragma once

#include <string>
#include <vector>

#include "core/bart/moves.h"
#include "core/family/family.h"
#include "core/prior/scalar_prior.h"

namespace bayesift::bart {

struct Problem {
  const forest::CodeTable& codes;
  std::vector<Column> columns;
  Observations rows;
  const double* offset;
  double scale;  // 1 outside the Gaussian family
  const Family& family;
  std::string scheme;  // a name in the table of sampler.cpp
  std::vector<ScalarPrior> aux_priors;

  Index trees;
  TreePrior tree_prior;
  double leaf_sd;
  bool sparse;

  double total_weight;  // of `rows`

  double leaf_unit;           // of stored leaves
  const double* frequencies;  // what each row adds to a stored count
  double total_count;         // their sum
};

}  // namespace bayesift::bart
