// Eigen's types, and their passage to the vector kernels.
#pragma once

#include <Eigen/Core>

#include "core/base/views.h"
#include "core/simd/linear.h"

namespace bayesift {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

inline MatrixView view(const Matrix& matrix) {
  return MatrixView::column_major(matrix.data(), matrix.rows(), matrix.cols());
}

inline Matrix product(const MatrixView& a, const MatrixView& b) {
  Matrix result(a.rows, b.cols);
  simd::multiply(a, b, result.data(), a.rows);
  return result;
}

inline Vector product(const MatrixView& a, const Vector& x) {
  return product(a, MatrixView::column_major(x.data(), x.size(), 1));
}

}  // namespace bayesift
