// Orders the units by how much they bring a submodel closer to the reference.
#pragma once

#include <vector>

#include "core/projection/folds.h"
#include "core/projection/path.h"

namespace bayesift::projection {

struct Found {
  Indices order;
  Index failures = 0;  // projections that did not converge
};

// Each searches once in every fold.

// Adds the unit that lowers the divergence most for its price, net of the noise in its columns.
std::vector<Found> forward_search(const Folds& folds, const SearchRules& rules,
                                  const Executor& executor);

// The order of entry along the path of the group lasso.
std::vector<Found> lasso_search(const Folds& folds, const SearchRules& rules,
                                const Executor& executor);

}  // namespace bayesift::projection
