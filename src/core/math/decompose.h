// Eigen's decompositions, instantiated once because they dominate build time.
#pragma once

#include <optional>

#include "core/math/matrix.h"

namespace bayesift {

// The lower-triangular L with L L' = matrix, or nothing if it is not positive definite.
std::optional<Matrix> cholesky(const Matrix& matrix);

// L^-1 * right, for a lower-triangular L.
Matrix solve_lower(const Matrix& lower, Matrix right);

// matrix = vectors * diag(values) * vectors', with the values rising.
struct Spectrum {
  Vector values;
  Matrix vectors;
};
Spectrum symmetric_spectrum(const Matrix& matrix);

}  // namespace bayesift
