#include <algorithm>
#include <cmath>

#include "bind.h"

using namespace bayesift;

// As any(is.infinite(x)) for doubles, in one pass and with no vector of flags.
// [[Rcpp::export(rng = false)]]
bool cpp_any_infinite(SEXP column) {
  const Index size = Rf_xlength(column);
  const double* values = bind::as_array(column, size, "rows");
  return std::any_of(values, values + size, [](double value) { return std::isinf(value); });
}
