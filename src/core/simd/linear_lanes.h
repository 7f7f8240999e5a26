// Kernels of linear.h.

BAYESIFT_KERNEL double dot(const double* x, const double* y, Index count) {
  std::array<Doubles, 4> sums = {};
  Index i = 0;
  for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
    BAYESIFT_UNROLL
    for (Index v = 0; v < 4; ++v) sums[v] += load(x + i + v * kLanes) * load(y + i + v * kLanes);
  }
  for (; i < count; i += kLanes) sums[0] += load(x + i, count - i) * load(y + i, count - i);
  return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

BAYESIFT_KERNEL void add_scaled(double scale, const double* x, Index count, double* y) {
  for (Index i = 0; i < count; i += kLanes) {
    store(y + i, count - i, load(y + i, count - i) + scale * load(x + i, count - i));
  }
}

// y += a[, first + 0:Columns] * x[first + 0:Columns], streaming down the columns.
template <Index Columns>
BAYESIFT_INLINE void add_columns(const MatrixView& a, Index first, const double* x, double* y) {
  const double* column = a.column(first);
  const Index rows = a.rows;
  const Index stride = a.col_stride;
  std::array<Doubles, Columns> factors;
  BAYESIFT_UNROLL
  for (Index j = 0; j < Columns; ++j) factors[j] = broadcast(x[first + j]);
  for (Index i = 0; i < rows; i += kLanes) {
    Doubles total = load(y + i, rows - i);
    BAYESIFT_UNROLL
    for (Index j = 0; j < Columns; ++j)
      total += factors[j] * load(column + j * stride + i, rows - i);
    store(y + i, rows - i, total);
  }
}

BAYESIFT_KERNEL void add_product(const MatrixView& a, const double* x, double* y) {
  Index j = 0;
  for (; j + 4 <= a.cols; j += 4) add_columns<4>(a, j, x, y);
  if (a.cols - j == 3) add_columns<3>(a, j, x, y);
  if (a.cols - j == 2) add_columns<2>(a, j, x, y);
  if (a.cols - j == 1) add_columns<1>(a, j, x, y);
}

template <Index Columns>
BAYESIFT_INLINE void dot_columns(const MatrixView& a, Index first, const double* x, double* y) {
  const double* column = a.column(first);
  const Index rows = a.rows;
  const Index stride = a.col_stride;
  std::array<Doubles, Columns> sums = {};
  for (Index i = 0; i < rows; i += kLanes) {
    const Doubles values = load(x + i, rows - i);
    BAYESIFT_UNROLL
    for (Index j = 0; j < Columns; ++j) sums[j] += values * load(column + j * stride + i, rows - i);
  }
  BAYESIFT_UNROLL
  for (Index j = 0; j < Columns; ++j) y[first + j] = lane_sum(sums[j]);
}

BAYESIFT_KERNEL void transposed_product(const MatrixView& a, const double* x, double* y) {
  Index j = 0;
  for (; j + 8 <= a.cols; j += 8) dot_columns<8>(a, j, x, y);
  for (; j + 4 <= a.cols; j += 4) dot_columns<4>(a, j, x, y);
  if (a.cols - j == 3) dot_columns<3>(a, j, x, y);
  if (a.cols - j == 2) dot_columns<2>(a, j, x, y);
  if (a.cols - j == 1) y[j] = dot(a.column(j), x, a.rows);
}

// The matrix product copies a panel of `a` into the first-level cache, then sweeps it across `b`,
// with a tile of `c` held in registers.
constexpr Index kPanelVectors = 3;
constexpr Index kPanelRows = kPanelVectors * kLanes;
constexpr Index kPanelDepth = 128;
constexpr Index kTileColumns = 4;
using Panel = std::array<std::array<Doubles, kPanelVectors>, kPanelDepth>;

BAYESIFT_INLINE void pack_panel(const MatrixView& a, Panel& panel) {
  for (Index k = 0; k < a.cols; ++k) {
    panel[k] = {};
    if (a.row_stride == 1) {
      for (Index i = 0; i < a.rows; i += kLanes) {
        panel[k][i / kLanes] = load(a.column(k) + i, a.rows - i);
      }
    } else {
      for (Index i = 0; i < a.rows; ++i) panel[k][i / kLanes][i % kLanes] = a(i, k);
    }
  }
}

template <Index Columns>
BAYESIFT_INLINE void multiply_tile(const Panel& panel, Index rows, const MatrixView& b, double* c,
                                   Index c_stride, bool add) {
  std::array<std::array<Doubles, kPanelVectors>, Columns> tile = {};
  for (Index k = 0; k < b.rows; ++k) {
    BAYESIFT_UNROLL
    for (Index j = 0; j < Columns; ++j) {
      const Doubles factor = broadcast(b(k, j));
      BAYESIFT_UNROLL
      for (Index v = 0; v < kPanelVectors; ++v) tile[j][v] += panel[k][v] * factor;
    }
  }
  BAYESIFT_UNROLL
  for (Index j = 0; j < Columns; ++j) {
    BAYESIFT_UNROLL
    for (Index v = 0; v < kPanelVectors; ++v) {
      const Index left = rows - v * kLanes;
      if (left <= 0) continue;
      double* target = c + j * c_stride + v * kLanes;
      store(target, left, add ? tile[j][v] + load(target, left) : tile[j][v]);
    }
  }
}

BAYESIFT_KERNEL void matrix_product(const MatrixView& a, const MatrixView& b, double* c,
                                    Index c_stride, bool add) {
  Panel panel;
  for (Index k = 0; k == 0 || k < a.cols; k += kPanelDepth) {
    const Index depth = std::min(kPanelDepth, a.cols - k);
    const MatrixView slab = b.row_block(k, depth);
    const bool accumulate = add || k > 0;
    for (Index i = 0; i < a.rows; i += kPanelRows) {
      const Index rows = std::min(kPanelRows, a.rows - i);
      pack_panel(a.row_block(i, rows).column_block(k, depth), panel);
      Index j = 0;
      for (; j + kTileColumns <= b.cols; j += kTileColumns) {
        multiply_tile<kTileColumns>(panel, rows, slab.column_block(j, kTileColumns),
                                    c + j * c_stride + i, c_stride, accumulate);
      }
      for (; j < b.cols; ++j) {
        multiply_tile<1>(panel, rows, slab.column_block(j, 1), c + j * c_stride + i, c_stride,
                         accumulate);
      }
    }
  }
}
