// Non-owning views of arrays and matrices.
#pragma once

#include <cstddef>
#include <utility>

namespace bayesift {

using Index = std::ptrdiff_t;

template <class Container>
Index length(const Container& values) {
  return static_cast<Index>(values.size());
}

// A read-only matrix with any strides, so that a transpose or a block costs nothing.
struct MatrixView {
  const double* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 1;
  Index col_stride = 0;

  static MatrixView column_major(const double* data, Index rows, Index cols) {
    return {data, rows, cols, 1, rows};
  }
  double operator()(Index row, Index col) const {
    return data[row * row_stride + col * col_stride];
  }
  // Contiguous when row_stride is 1.
  const double* column(Index col) const { return data + col * col_stride; }
  MatrixView transposed() const { return {data, cols, rows, col_stride, row_stride}; }
  MatrixView row_block(Index first, Index count) const {
    return {data + first * row_stride, count, cols, row_stride, col_stride};
  }
  MatrixView column_block(Index first, Index count) const {
    return {column(first), rows, count, row_stride, col_stride};
  }
};

}  // namespace bayesift
