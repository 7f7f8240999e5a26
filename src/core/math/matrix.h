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

}  // namespace bayesift
