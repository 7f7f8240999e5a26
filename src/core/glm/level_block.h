// A prior for a term with factors that favours no level as the baseline.
#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/math/matrix.h"

namespace bayesift {

// Every level, the baseline too, has an independent normal effect, and the coefficients are their
// differences from the baseline's. Along a factor with k columns the precision is then
// I - 11' / (k + 1), and the term's is the Kronecker product of those, divided by `sd`.
struct LevelBlock {
  struct Factor {
    Index width, stride;  // among the block's columns
  };
  std::vector<Index> columns;
  Vector sd;
  std::vector<Factor> factors;

  // Up to a constant. Writes the block's entries of `gradient`.
  double log_density(const Vector& coefficients, Vector& gradient, Buffer& scratch) const;
};

}  // namespace bayesift
