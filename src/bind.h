// Conversions from R's values that every binding shares. Each checks types and sizes, since a
// saved object may have been edited. Views borrow R's memory: the R value must outlive them.
#pragma once

#include <Rcpp/Lightest>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/link_draws.h"
#include "core/family/family.h"
#include "core/predictive/predictive.h"
#include "core/prior/scalar_prior.h"

namespace bayesift::bind {

// Throws an error that says the object is damaged.
void require(bool condition, const char* what);

const double* as_array(SEXP values, Index size, const char* what);
MatrixView as_matrix(SEXP values, const char* what);
// From R's one-based positions, each at most `size`.
std::vector<Index> as_positions(SEXP values, Index size, const char* what);
Rcpp::NumericMatrix to_matrix(const MatrixView& values);

// From R's new_executor(), resolve_family(), resolve_seed() and scalar_priors().
Executor as_executor(const Rcpp::List& executor);
FamilyPointer as_family(const Rcpp::List& family);
std::uint64_t as_seed(double seed);
std::vector<ScalarPrior> as_scalar_priors(const Rcpp::List& priors);

// From a list with y, trials and weights.
ObservationTable as_observations(const Rcpp::List& rows);

// From R's link_source().
std::unique_ptr<const LinkDraws> as_link_draws(const Rcpp::List& source);

// From R's predictive_input(). Owns what a Predictive refers to.
class PredictiveInput {
 public:
  explicit PredictiveInput(const Rcpp::List& input);
  Predictive view() const { return {*link_, *family_, aux_, rows_.view()}; }
  Index chains() const { return chains_; }

 private:
  std::unique_ptr<const LinkDraws> link_;
  FamilyPointer family_;
  AuxDraws aux_;
  ObservationTable rows_;
  Index chains_;
};

// One field of each record, as an R vector.
template <class Record>
Rcpp::NumericVector field(const std::vector<Record>& records, double Record::*member) {
  Rcpp::NumericVector values(length(records));
  for (Index i = 0; i < length(records); ++i) values[i] = records[i].*member;
  return values;
}

}  // namespace bayesift::bind
