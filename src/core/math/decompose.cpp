#include "core/math/decompose.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace bayesift {

std::optional<Matrix> cholesky(const Matrix& matrix) {
  if (!matrix.allFinite()) return std::nullopt;
  const Eigen::LLT<Matrix> factor(matrix);
  if (factor.info() != Eigen::Success) return std::nullopt;
  return Matrix(factor.matrixL());
}

Matrix solve_lower(const Matrix& lower, Matrix right) {
  if (right.size() > 0) lower.triangularView<Eigen::Lower>().solveInPlace(right);
  return right;
}

Spectrum symmetric_spectrum(const Matrix& matrix) {
  if (matrix.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

}  // namespace bayesift
