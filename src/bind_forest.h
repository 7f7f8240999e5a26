// Conversions of stored trees, and of the codes that they split.
#pragma once

#include "bind.h"
#include "core/forest/forest.h"

namespace bayesift::bind {

// From a list of raw vectors, or NULLs for columns that are not read.
forest::CodeTable as_codes(const Rcpp::List& codes, Index rows);

// From R's link_source() of a sum of trees.
std::unique_ptr<const LinkDraws> as_forest_draws(const Rcpp::List& source);

}  // namespace bayesift::bind
