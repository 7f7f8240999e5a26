#include "core/math/decompose.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "core/math/cholesky_solver.h"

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

bool CholeskySolver::factor(const double* matrix, Index size, double damping) {
  Matrix damped = Eigen::Map<const Matrix>(matrix, size, size);
  damped.diagonal() *= 1.0 + damping;
  const std::optional<Matrix> lower = cholesky(damped);
  if (!lower) return false;
  lower_.assign(lower->data(), lower->data() + lower->size());
  size_ = size;
  return true;
}

void CholeskySolver::whiten(double* x) const {
  for (Index j = 0; j < size_; ++j) {
    const double* column = lower_.data() + j * size_;
    x[j] /= column[j];
    for (Index i = j + 1; i < size_; ++i) x[i] -= column[i] * x[j];
  }
}

void CholeskySolver::solve(double* x) const {
  whiten(x);
  for (Index j = size_ - 1; j >= 0; --j) {
    const double* column = lower_.data() + j * size_;
    double rest = x[j];
    for (Index i = j + 1; i < size_; ++i) rest -= column[i] * x[i];
    x[j] = rest / column[j];
  }
}

}  // namespace bayesift
