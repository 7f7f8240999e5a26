#include "bind_forest.h"
#include "core/bart/sampler.h"

using namespace bayesift;
using Rcpp::Named;

namespace {

std::vector<bart::Column> as_columns(const Rcpp::List& columns) {
  const Rcpp::IntegerVector bins = columns["bins"];
  const Rcpp::LogicalVector unordered = columns["unordered"];
  const Rcpp::LogicalVector has_missing = columns["has_missing"];
  const double* weights = bind::as_array(columns["weight"], bins.size(), "columns");
  bind::require(unordered.size() == bins.size() && has_missing.size() == bins.size(), "columns");
  std::vector<bart::Column> result;
  for (Index j = 0; j < bins.size(); ++j) {
    const bart::Column column = {bins[j], unordered[j] != 0, has_missing[j] != 0, weights[j]};
    const bool divisible = column.bins > 1 || column.has_missing;
    bind::require(column.bins >= 1 && column.bins <= 255 && column.weight >= 0.0 &&
                      column.weight <= (divisible ? 1.0 : 0.0),
                  "columns");
    result.push_back(column);
  }
  return result;
}

// One array of every draw, which is freed as it is copied.
template <class Vector, class T>
Rcpp::List release(std::vector<bart::Chain>& chains, std::vector<T> forest::StoredDraw::*array) {
  Rcpp::List draws(length(chains) * length(chains[0].trees));
  Index next = 0;
  for (bart::Chain& chain : chains) {
    for (forest::StoredDraw& draw : chain.trees) {
      const std::vector<T> values = std::move(draw.*array);
      draws[next++] = Vector(values.begin(), values.end());
    }
  }
  return draws;
}

}  // namespace

// `model` comes from R's bart_problem(). Each of `streams` is the number of a chain to run.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sample_bart(const Rcpp::List& model, const Rcpp::List& settings,
                           const std::vector<int>& streams, double seed,
                           const Rcpp::List& executor) {
  const ObservationTable rows = bind::as_observations(model["rows"]);
  const Index size = rows.view().size;
  const Rcpp::List code_columns = model["codes"];
  const forest::CodeTable codes = bind::as_codes(code_columns, size);
  const FamilyPointer family = bind::as_family(model["family"]);
  const Rcpp::List priors = model["aux_priors"];
  const auto whole = [&](const char* name) { return Index{Rcpp::as<int>(settings[name])}; };
  const bart::Problem problem = {codes,
                                 as_columns(model["columns"]),
                                 rows.view(),
                                 bind::as_array(model["offset"], size, "rows"),
                                 model["scale"],
                                 *family,
                                 model["scheme"],
                                 priors.size() > 0 ? bind::as_scalar_priors(VECTOR_ELT(priors, 0))
                                                   : std::vector<ScalarPrior>(),
                                 whole("trees"),
                                 {settings["base"], settings["power"]},
                                 model["leaf_sd"],
                                 settings["sparse"],
                                 model["total_weight"],
                                 model["leaf_unit"],
                                 bind::as_array(model["frequencies"], size, "rows"),
                                 model["total_count"]};
  const bart::Schedule schedule = {whole("warmup"), whole("draws"), whole("thin")};
  bind::require(length(problem.columns) == code_columns.size() &&
                    std::none_of(code_columns.begin(), code_columns.end(), Rf_isNull),
                "columns");
  bind::require(size > 0 && !streams.empty() && problem.trees > 0 && schedule.warmup >= 0 &&
                    schedule.draws > 0 && schedule.thin > 0 && problem.leaf_sd > 0.0,
                "settings");

  const std::uint64_t first_seed = bind::as_seed(seed);
  std::vector<bart::Chain> chains(streams.size());
  parallel_for(bind::as_executor(executor), length(chains), [&](Index chain, Worker& worker) {
    chains[chain] = bart::run_chain(problem, schedule, Rng(first_seed, streams[chain]), worker);
  });

  std::vector<double> aux;
  for (const bart::Chain& chain : chains) aux.insert(aux.end(), chain.aux.begin(), chain.aux.end());
  using forest::StoredDraw;
  return Rcpp::List::create(
      Named("nodes") = release<Rcpp::IntegerVector>(chains, &StoredDraw::nodes),
      Named("rules") = release<Rcpp::RawVector>(chains, &StoredDraw::rules),
      Named("counts") = release<Rcpp::NumericVector>(chains, &StoredDraw::counts),
      Named("leaves") = release<Rcpp::IntegerVector>(chains, &StoredDraw::leaves),
      Named("aux") = aux);
}
