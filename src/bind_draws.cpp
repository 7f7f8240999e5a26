#include <string>

#include "bind.h"
#include "core/math/convergence.h"
#include "core/simd/level.h"
#include "core/simd/linear.h"

using namespace bayesift;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_convergence(SEXP draws, int chains, const Rcpp::List& executor) {
  const MatrixView values = bind::as_matrix(draws, "draws");
  bind::require(chains > 0 && values.rows % chains == 0, "chains");
  const Executor team = bind::as_executor(executor);
  std::vector<Diagnoser> diagnosers(team.threads, Diagnoser(values.rows, chains));
  std::vector<Convergence> results(values.cols);
  parallel_for(team, values.cols, [&](Index column, Worker& worker) {
    results[column] = diagnosers[worker.index()].diagnose(values.column(column));
  });
  return Rcpp::List::create(Named("rhat") = bind::field(results, &Convergence::rhat),
                            Named("ess_bulk") = bind::field(results, &Convergence::ess_bulk),
                            Named("ess_tail") = bind::field(results, &Convergence::ess_tail));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_column_moments(SEXP columns, SEXP weights) {
  const MatrixView x = bind::as_matrix(columns, "rows");
  const std::vector<Moments> results = weighted_moments(x, bind::as_array(weights, x.rows, "rows"));
  return Rcpp::List::create(Named("mean") = bind::field(results, &Moments::mean),
                            Named("sd") = bind::field(results, &Moments::sd));
}

// As crossprod(), which is some twenty times slower under R's own BLAS.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_cross_product(SEXP columns) {
  const MatrixView x = bind::as_matrix(columns, "draws");
  Rcpp::NumericMatrix result(static_cast<int>(x.cols), static_cast<int>(x.cols));
  simd::multiply(x.transposed(), x, result.begin(), x.cols);
  return result;
}

// [[Rcpp::export(rng = false)]]
std::string cpp_kernel_level() { return simd::select("baseline", "avx2", "avx512"); }
