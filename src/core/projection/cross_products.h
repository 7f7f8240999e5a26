// Weighted products of long columns.
#pragma once

#include "core/base/views.h"
#include "core/math/cholesky_solver.h"

namespace bayesift::projection {

// out = a' diag(weights) b, column-major with its columns `stride` apart. The columns of `a` and
// `b` must be contiguous.
void cross_products(const MatrixView& a, const double* weights, const MatrixView& b, double* out,
                    Index stride);

// The same for b = a, at half the cost.
void gram(const MatrixView& a, const double* weights, double* out, Index stride);

// Multiplies each row of `x` by L^-1, where `solver` holds L L'. Column-major, with no padding.
Buffer whiten_rows(const MatrixView& x, const CholeskySolver& solver);

// out += scale * a * b, row by row.
void add_row_products(double scale, const double* a, const double* b, Index count, double* out);

}  // namespace bayesift::projection
