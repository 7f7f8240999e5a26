// The exact posterior of a Gaussian linear model: normals, mixed over sigma.
#pragma once

#include <cstdint>
#include <vector>

#include "core/conjugate/noise.h"
#include "core/predictive/predictive.h"

namespace bayesift {

// Its arguments must outlive it. Coefficients and rows are in the raw data's terms.
class LinearPosterior {
 public:
  LinearPosterior(const Conditional& given, const ScalarPrior& noise_prior);

  // The coefficients, then sigma. A `level` of zero skips the interval.
  std::vector<RowSummary> parameters(double level) const;
  Matrix covariance() const;
  // Of x * coefficients, or with `noisy` of a new observation.
  std::vector<RowSummary> rows(const MatrixView& x, bool noisy, double level,
                               const Executor& executor) const;
  // Writes `count` independent draws by parameters, column-major.
  void draw(Index count, std::uint64_t seed, const Executor& executor, double* out) const;

 private:
  // Linear combinations of the coefficients, one a column, each as its products with the centre,
  // the basis and the seen directions, and its squared product with `unseen_sd`.
  struct Loadings {
    Vector centre;
    Matrix basis, seen;
    Vector unseen;
  };
  Loadings load(const MatrixView& x) const;
  void summarize(const Loadings& loadings, bool noisy, double level, RowSummary* out) const;
  RowSummary summarize_sigma(double level) const;

  const Conditional& given_;
  NoisePosterior noise_;
  Matrix means_, variances_;  // coordinates by nodes of sigma
  Matrix scaled_seen_;        // unseen_sd * seen
};

// The posterior mean, and mode, of the coefficients at one sigma.
Vector conditional_mean(const Conditional& given, double sigma);

}  // namespace bayesift
