// Frees each column of a design, by least squares, of the columns that it is entangled with. What
// remains is the same however the variables are shifted, so a prior can be scaled to it.
#pragma once

#include <vector>

#include "core/conjugate/statistics.h"

namespace bayesift {

// Columns with the same lower-order columns, all of which are in earlier steps.
struct FreeingStep {
  std::vector<Index> columns;
  std::vector<Index> lower;
};

// Freeing `column` takes `multiple` times the freed `parent` from it.
struct FreeingLink {
  Index column, parent;
  double multiple;
};

// The vectors have an entry for each column of the design.
struct FreedColumns {
  std::vector<FreeingLink> links;  // in the order to apply them
  Vector sd;                       // of what remains; zero if nothing does
  Vector copy_share;               // that sd over the sd before near-copies were taken out
  // Whether the column is in an exact linear relation. Sought only if the rows could rule one out.
  std::vector<bool> confounded;
};

// Frees every column of any intercept, of its lower-order columns, and of earlier columns that it
// nearly copies, singly or together, unless such copies are too many for the rows. The steps hold
// each column but the intercept once.
FreedColumns free_columns(const Statistics& statistics, bool intercept,
                          const std::vector<FreeingStep>& steps, double observations);

}  // namespace bayesift
