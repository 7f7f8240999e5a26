// Projects every draw of the reference onto given submodels.
#pragma once

#include <vector>

#include "core/family/expectation.h"
#include "core/projection/problem.h"

namespace bayesift::projection {

// Holds each draw's distribution of every row, so the reference should have few draws.
class DrawProjector {
 public:
  DrawProjector(const Predictive& reference, const Problem& problem, const Executor& executor);

  // For each set of units, a column-major matrix of draws by parameters: the coefficients in the
  // units of the data, then the auxiliary parameters. `tolerance` is as for a Projector.
  std::vector<Buffer> project(const std::vector<Indices>& submodels, double tolerance,
                              const Executor& executor) const;

 private:
  const Problem& problem_;
  std::vector<ExpectationPointer> targets_;
};

}  // namespace bayesift::projection
