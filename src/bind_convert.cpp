#include <stdexcept>
#include <string>

#include "bind.h"
#include "bind_forest.h"
#include "core/predictive/linear_draws.h"

namespace bayesift::bind {

void require(bool condition, const char* what) {
  if (!condition) {
    throw std::invalid_argument(std::string("This object is damaged: its ") + what +
                                " are not valid. Fit the model again.");
  }
}

const double* as_array(SEXP values, Index size, const char* what) {
  require(TYPEOF(values) == REALSXP && Rf_xlength(values) == size, what);
  return REAL(values);
}

MatrixView as_matrix(SEXP values, const char* what) {
  require(TYPEOF(values) == REALSXP && Rf_isMatrix(values) != 0, what);
  return MatrixView::column_major(REAL(values), Rf_nrows(values), Rf_ncols(values));
}

std::vector<Index> as_positions(SEXP values, Index size, const char* what) {
  std::vector<Index> positions;
  for (const int position : Rcpp::IntegerVector(values)) {
    require(position >= 1 && position <= size, what);
    positions.push_back(position - 1);
  }
  return positions;
}

Rcpp::NumericMatrix to_matrix(const MatrixView& values) {
  Rcpp::NumericMatrix result(
      Rcpp::no_init(static_cast<int>(values.rows), static_cast<int>(values.cols)));
  double* out = result.begin();
  for (Index j = 0; j < values.cols; ++j) {
    for (Index i = 0; i < values.rows; ++i) *out++ = values(i, j);
  }
  return result;
}

Executor as_executor(const Rcpp::List& executor) {
  const Rcpp::Function report = executor["report"];
  const int threads = executor["threads"];
  return {std::max(threads, 1), [report](double share) {
            Rcpp::checkUserInterrupt();
            report(share);
          }};
}

FamilyPointer as_family(const Rcpp::List& family) {
  return make_family(family["name"], family["link"]);
}

std::uint64_t as_seed(double seed) {
  require(std::abs(seed) <= 0x1p53, "random seeds");
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(seed));
}

std::vector<ScalarPrior> as_scalar_priors(const Rcpp::List& priors) {
  const std::string kind = priors["kind"];
  const MatrixView values = as_matrix(priors["values"], "priors");
  require(values.cols == 5, "priors");  // lower, upper and three parameters
  std::vector<ScalarPrior> result(values.rows);
  for (Index i = 0; i < values.rows; ++i) {
    result[i].lower = values(i, 0);
    result[i].upper = values(i, 1);
    if (kind == "custom") {
      const Rcpp::Function evaluate = priors["evaluate"];
      // Threads copy priors but must not touch R's reference counts, so copies share one handle.
      result[i].log_density = [handle = std::make_shared<Rcpp::Function>(evaluate)](double x) {
        const Rcpp::NumericVector pair = (*handle)(x);
        return LogDensity{pair[0], pair[1]};
      };
    } else {
      result[i].log_density = named_density(kind, {values(i, 2), values(i, 3), values(i, 4)});
    }
  }
  return result;
}

ObservationTable as_observations(const Rcpp::List& rows) {
  const Index size = Rf_xlength(rows["y"]);
  const auto column = [&](const char* name) {
    const double* values = as_array(rows[name], size, "rows");
    return Buffer(values, values + size);
  };
  return {column("y"), column("trials"), column("weights")};
}

std::unique_ptr<const LinkDraws> as_link_draws(const Rcpp::List& source) {
  const std::string kind = source["kind"];
  if (kind == "stored") return std::make_unique<StoredDraws>(as_matrix(source["eta"], "draws"));
  if (kind == "forest") return as_forest_draws(source);
  const MatrixView coefficients = as_matrix(source["coefficients"], "draws");
  const MatrixView x = as_matrix(source["x"], "rows");
  require(coefficients.cols == x.cols, "draws");
  return std::make_unique<LinearDraws>(coefficients, x, as_array(source["offset"], x.rows, "rows"));
}

PredictiveInput::PredictiveInput(const Rcpp::List& input)
    : link_(as_link_draws(input["source"])),
      family_(as_family(input["family"])),
      aux_{as_matrix(input["aux"], "draws")},
      rows_(as_observations(input["rows"])),
      chains_(Rcpp::as<int>(input["chains"])) {
  const Index draws = link_->draws();
  require(draws > 0 && aux_.values.rows == draws, "draws");
  require(aux_.values.cols == family_->traits().aux_count, "draws");
  require(chains_ > 0 && draws % chains_ == 0, "chains");
  require(rows_.view().size == link_->rows(), "rows");
}

}  // namespace bayesift::bind
