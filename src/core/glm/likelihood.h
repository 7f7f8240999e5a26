// The log-likelihood of a GLM, as a function of its coefficients on centred columns.
#pragma once

#include <memory>
#include <vector>

#include "core/family/family.h"
#include "core/math/matrix.h"

namespace bayesift {

struct GlmData {
  MatrixView x;
  const double* offset;
  Observations rows;
};

// Threads share one, and each brings its own `scratch`. Constants may be dropped.
class Likelihood {
 public:
  virtual ~Likelihood() = default;
  virtual LogLikelihood evaluate(const Vector& coefficients, const Aux& aux, Vector& gradient,
                                 Buffer& scratch) const = 0;
  // The value for each column of `coefficients`.
  virtual Vector evaluate_each(const Matrix& coefficients, const std::vector<Aux>& aux,
                               Buffer& scratch) const;
  // The total curvature of the rows: the precision that the data give a standardised column.
  virtual double information(const Vector& coefficients, const Aux& aux) const = 0;
};

// Subtracts `centre` from the columns. The data may have no rows; they and the family must outlive
// the result.
std::unique_ptr<const Likelihood> make_likelihood(const Family& family, const GlmData& data,
                                                  const Vector& centre);

}  // namespace bayesift
