// The moments and quantiles of a mixture of normals.
#pragma once

#include <vector>

#include "core/predictive/predictive.h"

namespace bayesift {

// A central interval, by the probability beyond each end and that end's normal score.
struct Coverage {
  explicit Coverage(double probability);
  double level, tail, score;
};

// The components come from a quadrature rule in rising sigma, so a moment to which the last one
// still adds is infinite. A level of zero skips the interval.
RowSummary summarize_normals(const std::vector<double>& weights, const double* means,
                             const double* variances, const Coverage& coverage);

}  // namespace bayesift
