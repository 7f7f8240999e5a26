// Scores projected submodels on rows that neither they nor their search learnt from.
#pragma once

#include <vector>

#include "core/projection/draws.h"

namespace bayesift::projection {

// The held-out rows whose level of one factor no training row has. As in a submodel's predictions,
// each draw gives them the level of one training row.
struct NewLevels {
  Indices columns;
  Indices rows;  // rising
};

struct HeldOut {
  Predictive reference;  // at these rows, with the draws that are projected
  MatrixView x;
  const double* offset;
  // If the reference was fitted to these rows, their places among those of the problem. Each is
  // then left out of the reference by importance weights, and out of the projection.
  Indices seen_as;
  // The reference's score for each row from all its draws.
  const double* reference_elpd;
  Indices path_of;
  MatrixView training_x;
  std::vector<NewLevels> new_levels;
};

// Submodel k of a path holds the units that occur an odd number of times in its first ends[k]
// entries, so a path can also drop a unit.
struct Paths {
  std::vector<Indices> entries;
  Indices ends;
};

// Column-major, rows by submodels. The means have a further last column, for the reference.
struct ScoreTables {
  double* elpd;
  double* mean;
};

// Returns how many projections did not converge.
Index score_paths(const Predictive& reference, const Problem& problem, const Paths& paths,
                  const HeldOut& held_out, const Executor& executor, const ScoreTables& out);

}  // namespace bayesift::projection
