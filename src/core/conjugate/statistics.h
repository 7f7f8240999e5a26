// All that a Gaussian linear model needs to know of its rows, in a size that does not grow.
#pragma once

#include <vector>

#include "core/base/parallel.h"
#include "core/math/matrix.h"

namespace bayesift {

// With Z = [1, predictors, response] less `origin` in every row, and W the weights,
// root' * root = Z' W Z. The origin is a row of the data, with 0 for the constant, so that
// large values cost no digits.
struct Statistics {
  Vector origin;
  Matrix root;
  double weight = 0.0;  // the total
};

// `columns` are the predictors and then the response, each with `rows` > 0 values.
Statistics accumulate(const std::vector<const double*>& columns, const double* weights, Index rows,
                      const Executor& executor);

Statistics merge(const Statistics& first, const Statistics& second);

// The same rows as a regression of the last column on the others. With no intercept the constant
// goes, and the origin is zero.
Statistics as_regression(const Statistics& statistics, bool intercept);

// For each predictor of a regression, the length below which a remainder of it is rounding error.
Vector negligible_remainders(const Statistics& regression, bool intercept);

struct LeastSquares {
  Vector coefficients;  // NaN for a column that the earlier ones determine
  double residual_squares = 0.0;
  Index rank = 0;
  bool exact = false;  // whether the residuals are only rounding error
};
LeastSquares least_squares(const Statistics& statistics, bool intercept);

}  // namespace bayesift
