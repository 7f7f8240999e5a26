// Weighted products of long columns.
#pragma once

#include "core/base/views.h"

namespace bayesift::projection {

// out = a' diag(weights) b, column-major with its columns `stride` apart. The columns of `a` and
// `b` must be contiguous.
void cross_products(const MatrixView& a, const double* weights, const MatrixView& b, double* out,
                    Index stride);

// The same for b = a, at half the cost.
void gram(const MatrixView& a, const double* weights, double* out, Index stride);

// out += scale * a * b, row by row.
void add_row_products(double scale, const double* a, const double* b, Index count, double* out);

}  // namespace bayesift::projection
