// The normal posterior of the coefficients given sigma, in a form that serves every sigma at once.
#pragma once

#include <vector>

#include "core/conjugate/statistics.h"

namespace bayesift {

// Independent normal statements. A `scaled` one has its sd multiplied by sigma.
struct NormalPrior {
  // rows * coefficients ~ normal(mean, sd). Over the columns that they cover, the rows have a
  // determinant of 1.
  Matrix rows;
  Vector mean, sd, scaled;
  // coefficients[columns] ~ normal(mean, sd), where there may be far more columns than data.
  struct {
    std::vector<Index> columns;
    Vector mean, sd;
    bool scaled = false;
  } diagonal;
};

// How sigma enters. With t = (reference / sigma)^2, coordinate j has the precision
// t * share[j] + 1 - share[j]: `share` is the data's part of it at the reference.
struct NoiseCurve {
  Vector share;
  Vector misfit;  // the data's residual along each coordinate, at the reference
  double reference = 1.0;
  double residual = 0.0;      // the squared residual along none of them
  double noisy_count = 0.0;   // rows, of data or prior, whose sd is sigma
  double unseen_count = 0.0;  // scaled prior directions that no row of data touches
  double log_constant = 0.0;

  // Writes the mean and variance of each coordinate.
  void moments(double sigma, double* mean, double* variance) const;
  // The log density of the data, with the coefficients integrated out.
  double log_marginal(double sigma) const;
  // The log density of data and coefficients at its highest, up to a constant.
  double log_peak(double sigma) const;
  double unseen_scale(double sigma) const { return unseen_count > 0.0 ? sigma : 1.0; }
};

// coefficients = centre + basis * coordinates + unseen_sd * (I - seen * seen') * standard normals,
// where the intercept, if any, is that of the data less `origin`. The last part keeps its prior,
// and is zero unless there are more columns than rows.
struct Conditional {
  Vector origin;  // of each column, then the response
  Vector centre;
  Matrix basis;
  Vector unseen_sd;
  Matrix seen;
  NoiseCurve curve;

  Index size() const { return centre.size(); }
  // The change that turns the intercept of these `coefficients` into that of the raw data.
  double intercept_shift(const double* coefficients) const {
    return origin[size()] - simd::dot(origin.data(), coefficients, size());
  }
};

// Digits are lost in proportion to (reference / sigma)^2 or its inverse. Unless `any_sigma`, the
// result holds at the reference alone. Columns with no prior must have full rank.
Conditional condition(const Statistics& regression, const NormalPrior& prior, double reference,
                      bool any_sigma);

}  // namespace bayesift
