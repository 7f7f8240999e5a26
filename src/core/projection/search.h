// Orders the units by how much they bring a submodel closer to the reference.
#pragma once

#include <functional>
#include <vector>

#include "core/family/expectation.h"
#include "core/projection/path.h"

namespace bayesift::projection {

// Makes the distribution that one search aims at. Threads call it.
using MakeTarget = std::function<ExpectationPointer(Index)>;

// Each returns one order for each of `count` targets. Target 0 is the whole data's, and the others
// are small departures from it.

// Adds the unit that lowers the divergence most for its price.
std::vector<Indices> forward_search(const Problem& problem, const SearchRules& rules, Index count,
                                    const MakeTarget& make_target, const Executor& executor);

// The order of entry along the path of the group lasso.
std::vector<Indices> lasso_search(Problem problem, const SearchRules& rules, Index count,
                                  const MakeTarget& make_target, const Executor& executor);

}  // namespace bayesift::projection
