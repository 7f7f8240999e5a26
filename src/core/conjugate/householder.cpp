#include "core/conjugate/householder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "core/simd/array.h"

namespace bayesift {
namespace {

// Applies I - scale * v v', with v = (1, tail), to a[row:, first:]. A few columns at a time are
// read and then updated, while they are still in the cache.
void reflect(const double* tail, double scale, Index row, Index first, Matrix& a) {
  constexpr Index kGroup = 8;
  const Index count = a.rows() - row - 1;
  for (Index start = first; start < a.cols(); start += kGroup) {
    const Index width = std::min(kGroup, a.cols() - start);
    std::array<double, kGroup> dots{};
    simd::multiply_transposed(view(a).row_block(row + 1, count).column_block(start, width), tail,
                              dots.data());
    for (Index j = 0; j < width; ++j) {
      double* top = &a(row, start + j);
      const double step = -scale * (dots[j] + *top);
      *top += step;
      simd::add_scaled(step, tail, count, top + 1);
    }
  }
}

Matrix upper_part(const Matrix& a) {
  Matrix r = Matrix::Zero(std::min(a.rows(), a.cols()), a.cols());
  for (Index j = 0; j < r.cols(); ++j) {
    std::copy_n(view(a).column(j), std::min(j + 1, r.rows()), r.col(j).data());
  }
  return r;
}

}  // namespace

double eliminate(Matrix& a, Index row, Index column) {
  const double head = a(row, column);
  double* tail = &a(row, column) + 1;
  const Index count = a.rows() - row - 1;
  const double tail_squares = simd::dot(tail, tail, count);
  if (tail_squares < std::numeric_limits<double>::min()) return 0.0;
  const double pivot = -std::copysign(std::sqrt(head * head + tail_squares), head);
  simd::affine(tail, count, 1.0 / (head - pivot), 0.0, tail);
  a(row, column) = pivot;
  const double scale = (pivot - head) / pivot;
  reflect(tail, scale, row, column + 1, a);
  return scale;
}

std::vector<Index> eliminate_independent(Matrix& a, const Vector& negligible) {
  std::vector<Index> pivots;
  for (Index j = 0; j < negligible.size() && length(pivots) < a.rows(); ++j) {
    if (a.col(j).tail(a.rows() - length(pivots)).norm() > negligible[j]) {
      eliminate(a, length(pivots), j);
      pivots.push_back(j);
    }
    a.col(j).tail(a.rows() - length(pivots)).setZero();
  }
  return pivots;
}

Vector back_substitute(const Matrix& a, const std::vector<Index>& pivots, Index column) {
  Vector result = a.col(column).head(length(pivots));
  for (Index row = length(pivots) - 1; row >= 0; --row) {
    result[row] /= a(row, pivots[row]);
    result.head(row) -= result[row] * a.col(pivots[row]).head(row);
  }
  return result;
}

Matrix triangulate(Matrix& a) {
  for (Index j = 0; j < std::min(a.rows(), a.cols()); ++j) eliminate(a, j, j);
  return upper_part(a);
}

ThinQr thin_qr(Matrix a) {
  std::vector<double> scales(a.cols());
  for (Index j = 0; j < a.cols(); ++j) scales[j] = eliminate(a, j, j);
  Matrix q = Matrix::Identity(a.rows(), a.cols());
  for (Index j = a.cols() - 1; j >= 0; --j) reflect(&a(j, j) + 1, scales[j], j, j, q);
  return {std::move(q), upper_part(a)};
}

}  // namespace bayesift
