#include "bind_forest.h"

#include "core/forest/dependence.h"
#include "core/forest/forest_draws.h"
#include "core/predictive/average.h"

using namespace bayesift;
using Rcpp::Named;

namespace {

template <class T>
forest::Span<T> as_span(SEXP draws, Index draw, int type) {
  SEXP values = VECTOR_ELT(draws, draw);
  bind::require(TYPEOF(values) == type, "trees");
  return {static_cast<const T*>(DATAPTR_RO(values)), Rf_xlength(values)};
}

// The splits on a column without codes are averaged away.
forest::Forest as_forest(const Rcpp::List& source) {
  const Rcpp::List trees = source["trees"];
  const Rcpp::List codes = source["codes"];
  forest::Forest result;
  result.unordered = Rcpp::as<std::vector<int>>(source["unordered"]);
  bind::require(codes.size() == length(result.unordered), "trees");
  for (SEXP column : codes) {
    result.treatments.push_back(column == R_NilValue ? forest::kAverage : forest::kFollow);
  }
  result.total_count = source["total_count"];
  const Index draws = Rf_xlength(trees["scale"]);
  result.scale = bind::as_array(trees["scale"], draws, "trees");
  result.shift = bind::as_array(trees["shift"], draws, "trees");
  const std::array<SEXP, 4> parts = {trees["nodes"], trees["rules"], trees["counts"],
                                     trees["leaves"]};
  for (SEXP part : parts)
    bind::require(TYPEOF(part) == VECSXP && Rf_xlength(part) == draws, "trees");
  for (Index draw = 0; draw < draws; ++draw) {
    result.draws.push_back({as_span<std::int32_t>(parts[0], draw, INTSXP),
                            as_span<std::uint8_t>(parts[1], draw, RAWSXP),
                            as_span<double>(parts[2], draw, REALSXP),
                            as_span<std::int32_t>(parts[3], draw, INTSXP)});
    bind::require(forest::is_sound(result.draws.back(), result.unordered), "trees");
  }
  return result;
}

forest::Sample as_sample(const Rcpp::List& source, SEXP shares) {
  const Index rows = Rf_xlength(shares);
  bind::require(rows > 0, "rows");
  return {bind::as_codes(source["codes"], rows), bind::as_array(source["offset"], rows, "rows"),
          bind::as_array(shares, rows, "rows")};
}

// From each column's group: a number up to `count`, or 0 for none.
forest::Groups as_groups(const forest::Forest& trees, const Rcpp::IntegerVector& group_of,
                         int count) {
  bind::require(group_of.size() == length(trees.treatments) && count >= 0, "trees");
  forest::Groups groups(count);
  for (Index column = 0; column < group_of.size(); ++column) {
    bind::require(group_of[column] >= 0 && group_of[column] <= count, "trees");
    if (group_of[column] > 0) groups[group_of[column] - 1].push_back(column);
  }
  return groups;
}

Rcpp::NumericMatrix by_draw(const forest::Forest& trees, Index columns) {
  return {static_cast<int>(trees.draws.size()), static_cast<int>(columns)};
}

}  // namespace

namespace bayesift::bind {

forest::CodeTable as_codes(const Rcpp::List& codes, Index rows) {
  std::vector<const forest::Code*> columns;
  for (SEXP column : codes) {
    const bool absent = column == R_NilValue;
    require(absent || (TYPEOF(column) == RAWSXP && Rf_xlength(column) == rows), "rows");
    columns.push_back(absent ? nullptr : RAW(column));
  }
  return {columns, rows};
}

std::unique_ptr<const LinkDraws> as_forest_draws(const Rcpp::List& source) {
  const Index rows = Rf_xlength(source["offset"]);
  return std::make_unique<forest::ForestDraws>(as_forest(source), as_codes(source["codes"], rows),
                                               as_array(source["offset"], rows, "rows"));
}

}  // namespace bayesift::bind

// Columns by draws.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_count_splits(const Rcpp::List& source) {
  const forest::Forest trees = as_forest(source);
  Rcpp::NumericMatrix uses(static_cast<int>(trees.unordered.size()),
                           static_cast<int>(trees.draws.size()));
  for (Index draw = 0; draw < uses.ncol(); ++draw) {
    forest::count_splits(trees, trees.draws[draw], uses.begin() + draw * uses.nrow());
  }
  return uses;
}

// Draws by groups: the R2 `without` each group, or else with those up to it.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_pruned_r_squared(const Rcpp::List& source, SEXP shares,
                                         const Rcpp::IntegerVector& group_of, int count,
                                         bool without, const Rcpp::List& executor) {
  const forest::Forest trees = as_forest(source);
  const forest::Groups groups = as_groups(trees, group_of, count);
  Rcpp::NumericMatrix result = by_draw(trees, count);
  (without ? forest::r_squared_without : forest::r_squared_along)(
      trees, as_sample(source, shares), groups, bind::as_executor(executor), result.begin());
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pruning_gaps(const Rcpp::List& source, SEXP shares,
                            const Rcpp::IntegerVector& group_of, int count, bool log_link,
                            const Rcpp::List& executor) {
  using forest::PruningGap;
  const forest::Forest trees = as_forest(source);
  const std::vector<PruningGap> gaps =
      forest::gaps_along(trees, as_sample(source, shares), as_groups(trees, group_of, count),
                         log_link, bind::as_executor(executor));
  return Rcpp::List::create(Named("mean") = bind::field(gaps, &PruningGap::mean),
                            Named("mean_square") = bind::field(gaps, &PruningGap::mean_square),
                            Named("mean_exp") = bind::field(gaps, &PruningGap::mean_exp),
                            Named("log_ratio") = bind::field(gaps, &PruningGap::log_ratio));
}

// `held` lists columns, from 1, and `codes` has a row for each point and a column for each of them.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_forest_dependence(const Rcpp::List& source, SEXP shares,
                                          const Rcpp::IntegerVector& held,
                                          const Rcpp::RawMatrix& codes, const Rcpp::List& family,
                                          bool curved, const Rcpp::List& executor) {
  const forest::Forest trees = as_forest(source);
  forest::Grid grid = {{}, codes.begin(), codes.nrow()};
  bind::require(grid.points > 0 && codes.ncol() == held.size(), "trees");
  for (const int column : held) {
    bind::require(column > 0 && column <= length(trees.unordered), "trees");
    grid.columns.push_back(column - 1);
  }
  const FamilyPointer chosen = bind::as_family(family);
  Rcpp::NumericMatrix result = by_draw(trees, grid.points);
  const forest::Transform mean = [&](double* eta, Index count) { chosen->mean(eta, count, eta); };
  forest::partial_dependence(trees, as_sample(source, shares), grid, curved ? mean : nullptr,
                             bind::as_executor(executor), result.begin());
  return result;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_average_rows(const Rcpp::List& input, bool of_mean,
                                     const Rcpp::List& executor) {
  return average_rows(bind::PredictiveInput(input).view(), of_mean, bind::as_executor(executor));
}
