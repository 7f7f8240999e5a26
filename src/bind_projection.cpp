#include <algorithm>
#include <numeric>
#include <string>

#include "bind.h"
#include "core/projection/folds.h"
#include "core/projection/score.h"
#include "core/projection/search.h"

using namespace bayesift;
using namespace bayesift::projection;
using Rcpp::Named;

namespace {

// From R's positions, each from `least` to `most`, to indices from zero.
Indices as_indices(SEXP positions, Index most, Index least = 1) {
  bind::require(TYPEOF(positions) == INTSXP, "terms");
  Indices indices(INTEGER(positions), INTEGER(positions) + Rf_xlength(positions));
  for (Index& index : indices) {
    bind::require(index >= least && index <= most, "terms");
    --index;
  }
  return indices;
}

std::vector<Indices> as_index_lists(const Rcpp::List& lists, Index most) {
  std::vector<Indices> result(lists.size());
  for (Index i = 0; i < lists.size(); ++i) result[i] = as_indices(lists[i], most);
  return result;
}

// From R's projection_input(). Owns the reference that it describes.
class ProjectionInput {
 public:
  explicit ProjectionInput(const Rcpp::List& input)
      : reference_(Rcpp::as<Rcpp::List>(input["reference"])),
        penalty_(Rcpp::as<double>(input["penalty"])) {
    const MatrixView x = bind::as_matrix(input["x"], "rows");
    bind::require(x.rows > 0 && x.rows == reference().link.rows(), "rows");
    const Observations rows = reference().rows;
    const auto is_positive = [](double weight) { return weight > 0.0; };
    bind::require(std::all_of(rows.weights, rows.weights + rows.size, is_positive), "rows");
    candidates_.x = x;
    candidates_.offset = bind::as_array(input["offset"], x.rows, "rows");
    candidates_.intercept = Rcpp::as<bool>(input["intercept"]);
    Index next = candidates_.intercept ? 1 : 0;
    for (const Index last : as_indices(input["widths"], x.cols)) {
      candidates_.units.push_back({next, last + 1});
      next += last + 1;
    }
    bind::require(next == x.cols && penalty_ >= 0.0, "terms");
    for (SEXP entry : Rcpp::as<Rcpp::List>(input["products"])) {
      const Rcpp::List product(entry);
      const Indices own = as_indices(product["columns"], x.cols);
      const Indices lower = as_indices(product["lower"], x.cols);
      bind::require(!own.empty() && !lower.empty() && own[0] + length(own) <= x.cols, "terms");
      candidates_.products.push_back({{own[0], length(own)}, lower});
    }
  }

  Predictive reference() const { return reference_.view(); }
  const Candidates& candidates() const { return candidates_; }
  Index units() const { return length(candidates_.units); }
  double penalty() const { return penalty_; }
  Problem problem() const { return {reference(), candidates_, penalty_}; }

 private:
  bind::PredictiveInput reference_;
  double penalty_;
  Candidates candidates_{};
};

SearchRules as_rules(const Rcpp::List& rules, Index units) {
  const auto costs = Rcpp::as<std::vector<double>>(rules["costs"]);
  SearchRules result{Rcpp::as<int>(rules["size"]),
                     as_indices(rules["forced"], units),
                     as_index_lists(rules["needs"], units),
                     as_index_lists(rules["variables"], length(costs)),
                     costs,
                     Rcpp::as<double>(rules["least_price"])};
  bind::require(length(result.needs) == units && length(result.variables) == units, "terms");
  return result;
}

std::vector<NewLevels> as_new_levels(const Rcpp::List& factors, const MatrixView& x) {
  std::vector<NewLevels> result;
  for (SEXP entry : factors) {
    const Rcpp::List factor(entry);
    NewLevels levels{as_indices(factor["columns"], x.cols), as_indices(factor["rows"], x.rows)};
    if (!levels.rows.empty()) result.push_back(std::move(levels));
  }
  return result;
}

Rcpp::NumericMatrix new_matrix(Index rows, Index cols) {
  return Rcpp::no_init(static_cast<int>(rows), static_cast<int>(cols));
}

}  // namespace

// `fold_of` is 0 for a row in no fold.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_weigh_folds(const Rcpp::List& input, SEXP fold_of, int folds,
                           const Rcpp::List& executor) {
  const bind::PredictiveInput model(input);
  const Indices indices = as_indices(fold_of, folds, 0);
  bind::require(length(indices) == model.view().link.rows(), "rows");
  Rcpp::NumericMatrix weights = new_matrix(model.view().link.draws(), folds);
  const std::vector<RowLoo> rows = weigh_folds(model.view(), model.chains(), indices, folds,
                                               bind::as_executor(executor), weights.begin());
  return Rcpp::List::create(Named("elpd") = bind::field(rows, &RowLoo::elpd),
                            Named("pareto_k") = bind::field(rows, &RowLoo::pareto_k),
                            Named("weights") = weights);
}

// One order of units for each column of `weights`, of which the first is for the whole data.
// `fold_of` gives each row's column, or 0.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_search(const Rcpp::List& input, const Rcpp::List& rules, const std::string& method,
                      SEXP weights, SEXP fold_of, int noise_draws, const Rcpp::List& executor) {
  const ProjectionInput projection(input);
  const Predictive reference = projection.reference();
  const SearchRules checked = as_rules(rules, projection.units());
  const MatrixView columns = bind::as_matrix(weights, "draws");
  bind::require(columns.rows == reference.link.draws() && columns.cols > 0 && noise_draws > 0,
                "draws");
  const Indices indices = as_indices(fold_of, columns.cols, 0);
  bind::require(length(indices) == reference.rows.size, "rows");
  bind::require(method == "forward" || method == "l1", "search");
  const Executor team = bind::as_executor(executor);
  const Folds folds(reference, projection.candidates(), projection.penalty(), columns, indices,
                    noise_draws, team);
  const std::vector<Found> found =
      (method == "l1" ? lasso_search : forward_search)(folds, checked, team);
  Rcpp::List orders(columns.cols);
  double failed = 0.0;
  for (Index fold = 0; fold < columns.cols; ++fold) {
    Rcpp::IntegerVector order(length(found[fold].order));
    for (Index k = 0; k < order.size(); ++k) order[k] = static_cast<int>(found[fold].order[k]) + 1;
    orders[fold] = order;
    failed += static_cast<double>(found[fold].failures);
  }
  return Rcpp::List::create(Named("orders") = orders, Named("failed") = failed);
}

// Projects every draw onto all the units.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_project(const Rcpp::List& input, double validated_gap, const Rcpp::List& executor) {
  // A draw ends within a hundred-thousandth of a posterior standard deviation of its exact
  // projection.
  constexpr double kTolerance = 1e-10;
  const ProjectionInput projection(input);
  const Predictive reference = projection.reference();
  const Problem problem = projection.problem();
  const Executor team = bind::as_executor(executor);
  Indices units(projection.units());
  std::iota(units.begin(), units.end(), 0);
  const Projections projected =
      DrawProjector(reference, problem, kTolerance, team, validated_gap).project({units}, team);
  const Buffer& draws = projected.draws[0];
  const Index count = reference.link.draws();
  return Rcpp::List::create(Named("draws") = bind::to_matrix(MatrixView::column_major(
                                draws.data(), count, length(draws) / count)),
                            Named("failed") = static_cast<double>(projected.failures));
}

// `held_out` is a projection_input() with seen_as, new_levels, elpd and path_of.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_score_paths(const Rcpp::List& input, const Rcpp::List& held_out,
                           const Rcpp::List& paths, const std::vector<int>& ends,
                           const Rcpp::List& executor) {
  const ProjectionInput training(input);
  const ProjectionInput testing(held_out);
  const Paths checked{as_index_lists(paths, training.units()), {ends.begin(), ends.end()}};
  for (const Indices& entries : checked.entries) {
    for (const Index end : checked.ends) bind::require(end >= 0 && end <= length(entries), "terms");
  }
  const MatrixView x = testing.candidates().x;
  const HeldOut rows{testing.reference(),
                     x,
                     testing.candidates().offset,
                     as_indices(held_out["seen_as"], training.candidates().x.rows),
                     bind::as_array(held_out["elpd"], x.rows, "rows"),
                     as_indices(held_out["path_of"], paths.size()),
                     training.candidates().x,
                     as_new_levels(held_out["new_levels"], x)};
  bind::require(length(rows.path_of) == x.rows && x.cols == training.candidates().x.cols, "rows");
  bind::require(rows.seen_as.empty() || length(rows.seen_as) == x.rows, "rows");
  const MatrixView aux = training.reference().aux.values;
  bind::require(rows.reference.aux.values.rows == aux.rows, "draws");
  bind::require(rows.reference.aux.values.cols == aux.cols, "draws");
  Rcpp::NumericMatrix elpd = new_matrix(x.rows, length(ends));
  Rcpp::NumericMatrix mean = new_matrix(x.rows, length(ends) + 1);
  const Index failed = score_paths(training.reference(), training.problem(), checked, rows,
                                   bind::as_executor(executor), {elpd.begin(), mean.begin()});
  return Rcpp::List::create(Named("elpd") = elpd, Named("mean") = mean,
                            Named("failed") = static_cast<double>(failed));
}
