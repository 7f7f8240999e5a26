// Kernels of cross_products.h.

// Adds the products of the first Left columns of `a` with the first Right of `b`. A tile that
// overhangs a matrix repeats its last column.
template <Index Left, Index Right>
BAYESIFT_INLINE void add_tile(const MatrixView& a, const double* weights, const MatrixView& b,
                              double* out, Index stride) {
  std::array<std::array<Doubles, Left>, Right> sums = {};
  for (Index row = 0; row < a.rows; row += kLanes) {
    const Index left = a.rows - row;
    std::array<Doubles, Right> weighted;
    BAYESIFT_UNROLL
    for (Index j = 0; j < Right; ++j) {
      weighted[j] = load(weights + row, left) * load(b.column(std::min(j, b.cols - 1)) + row, left);
    }
    BAYESIFT_UNROLL
    for (Index i = 0; i < Left; ++i) {
      const Doubles values = load(a.column(std::min(i, a.cols - 1)) + row, left);
      BAYESIFT_UNROLL
      for (Index j = 0; j < Right; ++j) sums[j][i] += values * weighted[j];
    }
  }
  BAYESIFT_UNROLL
  for (Index j = 0; j < Right; ++j) {
    BAYESIFT_UNROLL
    for (Index i = 0; i < Left; ++i) {
      if (i < a.cols && j < b.cols) out[j * stride + i] += lane_sum(sums[j][i]);
    }
  }
}

// With `lower`, tiles above the diagonal are skipped.
template <Index Left, Index Right>
BAYESIFT_INLINE void add_tiles(const MatrixView& a, const double* weights, const MatrixView& b,
                               bool lower, double* out, Index stride) {
  for (Index j = 0; j < b.cols; j += Right) {
    for (Index i = lower ? j : 0; i < a.cols; i += Left) {
      add_tile<Left, Right>(a.column_block(i, a.cols - i), weights, b.column_block(j, b.cols - j),
                            out + j * stride + i, stride);
    }
  }
}

BAYESIFT_KERNEL void add_cross_products(const MatrixView& a, const double* weights,
                                        const MatrixView& b, bool lower, double* out,
                                        Index stride) {
  if (a.cols == 1 && b.cols == 1) return add_tile<1, 1>(a, weights, b, out, stride);
  if (b.cols == 1) return add_tiles<4, 1>(a, weights, b, lower, out, stride);
  if (a.cols == 1) return add_tiles<1, 4>(a, weights, b, lower, out, stride);
  if (b.cols == 2 || b.cols == 4) return add_tiles<4, 2>(a, weights, b, lower, out, stride);
  add_tiles<4, 3>(a, weights, b, lower, out, stride);
}

BAYESIFT_KERNEL void add_by_row(double scale, const double* a, const double* b, Index count,
                                double* out) {
  for (Index i = 0; i < count; i += kLanes) {
    const Index left = count - i;
    store(out + i, left, load(out + i, left) + scale * load(a + i, left) * load(b + i, left));
  }
}
