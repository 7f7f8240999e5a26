#include <algorithm>

#include "bind.h"
#include "core/conjugate/freeing.h"
#include "core/conjugate/posterior.h"
#include "core/math/bulk.h"

using namespace bayesift;
using Rcpp::Named;

namespace {

constexpr Index kAnySize = -1;

Vector to_eigen_vector(SEXP values, Index size = kAnySize) {
  const Index count = size == kAnySize ? Rf_xlength(values) : size;
  Vector result = Eigen::Map<const Vector>(bind::as_array(values, count, "numbers"), count);
  bind::require(result.allFinite(), "numbers");
  return result;
}

Matrix to_eigen_matrix(SEXP values, Index rows, Index cols) {
  const MatrixView given = bind::as_matrix(values, "numbers");
  bind::require(
      (rows == kAnySize || given.rows == rows) && (cols == kAnySize || given.cols == cols),
      "numbers");
  return Eigen::Map<const Matrix>(to_eigen_vector(values).data(), given.rows, given.cols);
}

Rcpp::NumericVector to_r(const Vector& values) {
  return {values.data(), values.data() + values.size()};
}

Statistics as_statistics(const Rcpp::List& list) {
  Vector origin = to_eigen_vector(list["origin"]);
  Matrix root = to_eigen_matrix(list["root"], kAnySize, origin.size());
  const double weight = to_eigen_vector(list["weight"], 1)[0];
  bind::require(root.cols() >= 2 && root.rows() > 0 && weight > 0.0, "statistics");
  return {std::move(origin), std::move(root), weight};
}

Rcpp::List to_r(const Statistics& statistics) {
  return Rcpp::List::create(Named("origin") = to_r(statistics.origin),
                            Named("root") = bind::to_matrix(view(statistics.root)),
                            Named("weight") = statistics.weight);
}

// From R's normal_prior_rows().
NormalPrior as_normal_prior(const Rcpp::List& list, Index size) {
  NormalPrior prior;
  prior.rows = to_eigen_matrix(list["rows"], kAnySize, size);
  bind::require(prior.rows.rows() <= size, "priors");
  prior.mean = to_eigen_vector(list["mean"], prior.rows.rows());
  prior.sd = to_eigen_vector(list["sd"], prior.rows.rows());
  prior.scaled = to_eigen_vector(list["scaled"], prior.rows.rows());
  const Rcpp::List diagonal = list["diagonal"];
  std::vector<bool> taken(size);
  for (const int column : Rcpp::IntegerVector(diagonal["columns"])) {
    bind::require(column >= 1 && column <= size && !taken[column - 1], "priors");
    taken[column - 1] = true;
    prior.diagonal.columns.push_back(column - 1);
  }
  prior.diagonal.mean = to_eigen_vector(diagonal["mean"], length(prior.diagonal.columns));
  prior.diagonal.sd = to_eigen_vector(diagonal["sd"], length(prior.diagonal.columns));
  prior.diagonal.scaled = diagonal["scaled"];
  return prior;
}

ScalarPrior as_noise_prior(const Rcpp::List& noise) {
  const std::vector<ScalarPrior> priors = bind::as_scalar_priors(noise);
  bind::require(priors.size() == 1 && priors[0].lower >= 0.0 && priors[0].upper >= priors[0].lower,
                "priors");
  return priors[0];
}

// From R's posterior_input(): what cpp_lm_solve() returned, and the prior of sigma.
struct Solved {
  Conditional given;
  ScalarPrior noise;

  explicit Solved(const Rcpp::List& list) : noise(as_noise_prior(list["noise"])) {
    given.centre = to_eigen_vector(list["centre"]);
    given.origin = to_eigen_vector(list["origin"], given.size() + 1);
    given.basis = to_eigen_matrix(list["basis"], given.size(), kAnySize);
    given.unseen_sd = to_eigen_vector(list["unseen_sd"], given.size());
    given.seen = to_eigen_matrix(list["seen"], given.size(), kAnySize);
    const Vector scalars = to_eigen_vector(list["scalars"], 5);
    given.curve = {to_eigen_vector(list["share"], given.basis.cols()),
                   to_eigen_vector(list["misfit"], given.basis.cols()),
                   scalars[0],
                   scalars[1],
                   scalars[2],
                   scalars[3],
                   scalars[4]};
  }
  LinearPosterior posterior() const { return {given, noise}; }
};

Rcpp::List to_r(const Conditional& given) {
  const NoiseCurve& curve = given.curve;
  return Rcpp::List::create(
      Named("origin") = to_r(given.origin), Named("centre") = to_r(given.centre),
      Named("basis") = bind::to_matrix(view(given.basis)),
      Named("unseen_sd") = to_r(given.unseen_sd), Named("seen") = bind::to_matrix(view(given.seen)),
      Named("share") = to_r(curve.share), Named("misfit") = to_r(curve.misfit),
      Named("scalars") = Rcpp::NumericVector{curve.reference, curve.residual, curve.noisy_count,
                                             curve.unseen_count, curve.log_constant});
}

Rcpp::List to_r(const std::vector<RowSummary>& rows) {
  return Rcpp::List::create(Named("estimate") = bind::field(rows, &RowSummary::estimate),
                            Named("sd") = bind::field(rows, &RowSummary::sd),
                            Named("lower") = bind::field(rows, &RowSummary::lower),
                            Named("upper") = bind::field(rows, &RowSummary::upper));
}

// The columns of a list of vectors and matrices.
std::vector<const double*> as_columns(const Rcpp::List& blocks, Index rows) {
  bind::require(rows > 0, "rows");
  std::vector<const double*> columns;
  for (SEXP block : blocks) {
    const Index width = Rf_xlength(block) / rows;
    const double* values = bind::as_array(block, rows * width, "rows");
    for (Index j = 0; j < width; ++j) columns.push_back(values + j * rows);
  }
  return columns;
}

// From R's freeing_steps().
std::vector<FreeingStep> as_steps(const Rcpp::List& steps, Index size) {
  std::vector<FreeingStep> result;
  std::vector<bool> done(size);
  for (SEXP element : steps) {
    const Rcpp::List step(element);
    result.push_back({bind::as_positions(step["columns"], size, "terms"),
                      bind::as_positions(step["lower"], size, "terms")});
    bind::require(!result.back().columns.empty(), "terms");
    for (const Index column : result.back().lower) bind::require(done[column], "terms");
    for (const Index column : result.back().columns) {
      bind::require(!done[column], "terms");
      done[column] = true;
    }
  }
  return result;
}

}  // namespace

// `blocks` are vectors or matrices of predictors, and last the response.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_lm_statistics(const Rcpp::List& blocks, SEXP weights, const Rcpp::List& executor) {
  const Index rows = Rf_xlength(weights);
  return to_r(accumulate(as_columns(blocks, rows), bind::as_array(weights, rows, "rows"), rows,
                         bind::as_executor(executor)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_bulk(const Rcpp::List& blocks, SEXP weights, bool about_zero) {
  const Index rows = Rf_xlength(weights);
  const Bulk bulk =
      find_bulk(as_columns(blocks, rows), bind::as_array(weights, rows, "rows"), rows, about_zero);
  Rcpp::LogicalVector two_valued(length(bulk.columns));
  std::transform(bulk.columns.begin(), bulk.columns.end(), two_valued.begin(),
                 [](const Spread& spread) { return spread.two_valued; });
  return Rcpp::List::create(
      Named("scale") = bind::field(bulk.columns, &Spread::scale), Named("two_valued") = two_valued,
      Named("weights") = Rcpp::NumericVector(bulk.weights.begin(), bulk.weights.end()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_free_columns(const Rcpp::List& statistics, bool intercept, const Rcpp::List& steps,
                            double observations) {
  const Statistics given = as_statistics(statistics);
  const Index size = given.root.cols() - (intercept ? 1 : 2);
  const FreedColumns freed = free_columns(given, intercept, as_steps(steps, size), observations);
  Rcpp::IntegerVector columns(length(freed.links));
  Rcpp::IntegerVector parents(length(freed.links));
  for (Index i = 0; i < length(freed.links); ++i) {
    columns[i] = static_cast<int>(freed.links[i].column + 1);
    parents[i] = static_cast<int>(freed.links[i].parent + 1);
  }
  return Rcpp::List::create(
      Named("links") =
          Rcpp::List::create(Named("column") = columns, Named("parent") = parents,
                             Named("multiple") = bind::field(freed.links, &FreeingLink::multiple)),
      Named("sd") = to_r(freed.sd), Named("copy_share") = to_r(freed.copy_share),
      Named("confounded") = freed.confounded);
}

// A copy of `x` in which, one after another, each column `to` loses a multiple of column `from`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_subtract_columns(SEXP x, SEXP to, SEXP from, SEXP multiples) {
  const MatrixView given = bind::as_matrix(x, "priors");
  const std::vector<Index> targets = bind::as_positions(to, given.cols, "priors");
  const std::vector<Index> sources = bind::as_positions(from, given.cols, "priors");
  bind::require(sources.size() == targets.size(), "priors");
  const double* factors = bind::as_array(multiples, length(targets), "priors");
  Rcpp::NumericMatrix result = Rcpp::clone(Rcpp::NumericMatrix(x));
  for (Index i = 0; i < length(targets); ++i) {
    simd::add_scaled(-factors[i], result.begin() + sources[i] * given.rows, given.rows,
                     result.begin() + targets[i] * given.rows);
  }
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_lm_merge(const Rcpp::List& first, const Rcpp::List& second) {
  const Statistics left = as_statistics(first);
  const Statistics right = as_statistics(second);
  bind::require(left.origin.size() == right.origin.size(), "statistics");
  return to_r(merge(left, right));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_lm_least_squares(const Rcpp::List& statistics, bool intercept) {
  const LeastSquares fit = least_squares(as_statistics(statistics), intercept);
  return Rcpp::List::create(
      Named("coefficients") = to_r(fit.coefficients), Named("rank") = static_cast<int>(fit.rank),
      Named("residual_squares") = fit.residual_squares, Named("exact") = fit.exact);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_lm_solve(const Rcpp::List& statistics, bool intercept, const Rcpp::List& prior,
                        const Rcpp::List& noise) {
  const Statistics regression = as_regression(as_statistics(statistics), intercept);
  return to_r(
      solve(regression, as_normal_prior(prior, regression.root.cols() - 1), as_noise_prior(noise)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_lm_draws(const Rcpp::List& input, int count, double seed,
                                 const Rcpp::List& executor) {
  const Solved solved(input);
  bind::require(count > 0, "draws");
  Rcpp::NumericMatrix draws(Rcpp::no_init(count, static_cast<int>(solved.given.size() + 1)));
  solved.posterior().draw(count, bind::as_seed(seed), bind::as_executor(executor), draws.begin());
  return draws;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_lm_parameters(const Rcpp::List& input, double level) {
  return to_r(Solved(input).posterior().parameters(level));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_lm_covariance(const Rcpp::List& input) {
  return bind::to_matrix(view(Solved(input).posterior().covariance()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_lm_rows(const Rcpp::List& input, SEXP x, bool noisy, double level,
                       const Rcpp::List& executor) {
  const Solved solved(input);
  const MatrixView rows = bind::as_matrix(x, "rows");
  bind::require(rows.cols == solved.given.size(), "rows");
  return to_r(solved.posterior().rows(rows, noisy, level, bind::as_executor(executor)));
}

// The coefficients, then sigma.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_lm_mode(const Rcpp::List& input) {
  const Solved solved(input);
  const double sigma = NoisePosterior(solved.given.curve, solved.noise).joint_mode();
  Rcpp::NumericVector mode = to_r(conditional_mean(solved.given, sigma));
  mode.push_back(sigma);
  return mode;
}

// [[Rcpp::export(rng = false)]]
double cpp_lm_log_evidence(const Rcpp::List& input) {
  const Solved solved(input);
  return NoisePosterior(solved.given.curve, solved.noise).log_evidence();
}

// The sigma, if it is not fixed, that maximises the marginal likelihood, and the log of that.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_lm_likeliest(const Rcpp::List& input) {
  const Solved solved(input);
  const NoiseCurve& curve = solved.given.curve;
  const double sigma = NoisePosterior(curve, solved.noise).likeliest();
  return {sigma, curve.log_marginal(sigma)};
}
