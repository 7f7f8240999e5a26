// Projects every draw of the reference onto given submodels.
#pragma once

#include <vector>

#include "core/family/expectation.h"
#include "core/projection/problem.h"

namespace bayesift::projection {

// Asks for each row's prediction by a submodel projected without it.
struct LeftOut {
  std::vector<Indices> rows;  // by submodel, with no row in two
  // Column-major, the problem's rows by draws. Only a quadratic family fills `sigma`.
  Buffer eta, sigma;
};

struct Projections {
  // For each submodel, a column-major matrix of draws by parameters: the coefficients in the units
  // of the data, then the auxiliary parameters.
  std::vector<Buffer> draws;
  Index failures = 0;
};

// Holds each draw's distribution of every row, so the reference should have few draws. A dispersion
// is projected from leave-one-out gaps, since fitted ones are smaller than those of new rows.
class DrawProjector {
 public:
  // `tolerance` is as for a Projector. Gaps are widened until their mean size on the link scale is
  // `validated_gap`, which allows for a search that chose the submodel on these rows.
  DrawProjector(const Predictive& reference, const Problem& problem, double tolerance,
                const Executor& executor, double validated_gap = 0.0);

  // Each submodel is a rising set of units.
  Projections project(const std::vector<Indices>& submodels, const Executor& executor,
                      LeftOut* left_out = nullptr) const;

 private:
  class Run;

  const Problem& problem_;
  double tolerance_;
  double validated_gap_;
  std::vector<ExpectationPointer> targets_;
  ExpectationPointer centre_;  // the draws' mean
};

}  // namespace bayesift::projection
