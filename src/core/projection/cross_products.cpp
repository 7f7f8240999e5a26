#include "core/projection/cross_products.h"

#include "core/simd/linear.h"

#define BAYESIFT_KERNEL_SOURCE "core/projection/cross_products_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift::projection {
namespace {

constexpr Index kBlockRows = 1024;

void products_by_blocks(const MatrixView& a, const double* weights, const MatrixView& b, bool lower,
                        double* out, Index stride) {
  for (Index j = 0; j < b.cols; ++j) std::fill_n(out + j * stride, a.cols, 0.0);
  const auto add = BAYESIFT_SELECT(add_cross_products);
  for (Index first = 0; first < a.rows; first += kBlockRows) {
    const Index count = std::min(kBlockRows, a.rows - first);
    add(a.row_block(first, count), weights + first, b.row_block(first, count), lower, out, stride);
  }
}

}  // namespace

void cross_products(const MatrixView& a, const double* weights, const MatrixView& b, double* out,
                    Index stride) {
  products_by_blocks(a, weights, b, false, out, stride);
}

void gram(const MatrixView& a, const double* weights, double* out, Index stride) {
  products_by_blocks(a, weights, a, true, out, stride);
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < j; ++i) out[j * stride + i] = out[i * stride + j];
  }
}

Buffer whiten_rows(const MatrixView& x, const CholeskySolver& solver) {
  Buffer inverse(x.cols * x.cols);
  for (Index j = 0; j < x.cols; ++j) {
    inverse[j * x.cols + j] = 1.0;
    solver.whiten(inverse.data() + j * x.cols);
  }
  Buffer whitened(x.rows * x.cols);
  simd::multiply(x, MatrixView::column_major(inverse.data(), x.cols, x.cols).transposed(),
                 whitened.data(), x.rows);
  return whitened;
}

void add_row_products(double scale, const double* a, const double* b, Index count, double* out) {
  BAYESIFT_SELECT(add_by_row)(scale, a, b, count, out);
}

}  // namespace bayesift::projection
