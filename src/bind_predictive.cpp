#include <string>

#include "bind.h"
#include "core/predictive/loo.h"

using namespace bayesift;
using Rcpp::Named;

namespace {

Quantity as_quantity(const std::string& name) {
  if (name == "link") return Quantity::link;
  return name == "mean" ? Quantity::mean : Quantity::response;
}

Rcpp::NumericMatrix draws_by_rows(const LinkDraws& link) {
  return Rcpp::no_init(static_cast<int>(link.draws()), static_cast<int>(link.rows()));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_summarize_rows(const Rcpp::List& input, const std::string& quantity, double level,
                              const Rcpp::List& executor) {
  const std::vector<RowSummary> rows =
      summarize_rows(bind::PredictiveInput(input).view(), as_quantity(quantity), level,
                     bind::as_executor(executor));
  return Rcpp::List::create(Named("estimate") = bind::field(rows, &RowSummary::estimate),
                            Named("sd") = bind::field(rows, &RowSummary::sd),
                            Named("lower") = bind::field(rows, &RowSummary::lower),
                            Named("upper") = bind::field(rows, &RowSummary::upper));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_draw_rows(const Rcpp::List& input, const std::string& quantity, double seed,
                                  const Rcpp::List& executor) {
  const bind::PredictiveInput model(input);
  Rcpp::NumericMatrix draws = draws_by_rows(model.view().link);
  draw_rows(model.view(), as_quantity(quantity), bind::as_seed(seed), bind::as_executor(executor),
            draws.begin());
  return draws;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_log_density_rows(const Rcpp::List& input, const Rcpp::List& executor) {
  const bind::PredictiveInput model(input);
  Rcpp::NumericMatrix densities = draws_by_rows(model.view().link);
  log_density_rows(model.view(), bind::as_executor(executor), densities.begin());
  return densities;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_log_predictive_rows(const Rcpp::List& input, const Rcpp::List& executor) {
  return log_predictive_rows(bind::PredictiveInput(input).view(), bind::as_executor(executor));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_loo_rows(const Rcpp::List& input, const Rcpp::List& executor) {
  const bind::PredictiveInput model(input);
  const std::vector<RowLoo> rows =
      loo_rows(model.view(), model.chains(), bind::as_executor(executor));
  return Rcpp::List::create(Named("elpd") = bind::field(rows, &RowLoo::elpd),
                            Named("lpd") = bind::field(rows, &RowLoo::lpd),
                            Named("mcse") = bind::field(rows, &RowLoo::mcse),
                            Named("pareto_k") = bind::field(rows, &RowLoo::pareto_k),
                            Named("n_eff") = bind::field(rows, &RowLoo::effective),
                            Named("r_eff") = bind::field(rows, &RowLoo::efficiency));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_link(const Rcpp::List& family, const Rcpp::NumericVector& means) {
  const FamilyPointer chosen = bind::as_family(family);
  Rcpp::NumericVector eta = Rcpp::clone(means);
  for (double& value : eta) value = chosen->link(value);
  return eta;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_inverse_link(const Rcpp::List& family, const Rcpp::NumericVector& eta) {
  Rcpp::NumericVector means = Rcpp::clone(eta);
  bind::as_family(family)->mean(means.begin(), means.size(), means.begin());
  return means;
}
