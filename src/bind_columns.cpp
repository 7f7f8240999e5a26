#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "bind.h"

using namespace bayesift;

namespace {

// Faulting in fresh memory by small pages takes longer than filling it, so ask for large ones.
void prefer_huge_pages([[maybe_unused]] double* values, [[maybe_unused]] Index size) {
#ifdef __linux__
  constexpr std::size_t kHugePage = std::size_t{1} << 21;
  void* start = values;
  std::size_t bytes = static_cast<std::size_t>(size) * sizeof(double);
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % kHugePage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

// A deep copy of a vector of doubles, in half the time that R takes.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_copy_doubles(SEXP column) {
  const Index size = Rf_xlength(column);
  const double* values = bind::as_array(column, size, "rows");
  Rcpp::NumericVector copy(Rcpp::no_init(size));
  prefer_huge_pages(copy.begin(), size);
  std::copy_n(values, size, copy.begin());
  DUPLICATE_ATTRIB(copy, column);
  return copy;
}

// As any(is.infinite(x)) for doubles, in one pass and with no vector of flags.
// [[Rcpp::export(rng = false)]]
bool cpp_any_infinite(SEXP column) {
  const Index size = Rf_xlength(column);
  const double* values = bind::as_array(column, size, "rows");
  return std::any_of(values, values + size, [](double value) { return std::isinf(value); });
}
