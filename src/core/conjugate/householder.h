// QR decomposition by Householder reflections, on the vector kernels.
#pragma once

#include <vector>

#include "core/math/matrix.h"

namespace bayesift {

// Reflects the rows from `row` down, in the columns from `column` on, so that `column` is zero
// below `row`. Those zeros are not written: the reflector's tail is left in their place, and its
// scale is returned.
double eliminate(Matrix& a, Index row, Index column);

// Brings the first negligible.size() columns to echelon form, and returns those with a pivot. A
// column has none if the earlier ones leave no more of it than its `negligible` length.
std::vector<Index> eliminate_independent(Matrix& a, const Vector& negligible);

// The least-squares coefficients of a later `column` on the first `pivots` of such a matrix.
Vector back_substitute(const Matrix& a, const std::vector<Index>& pivots, Index column);

// The upper trapezoid R, with R'R = a'a and no more rows than columns. Overwrites `a`.
Matrix triangulate(Matrix& a);

// a = q * r, where `a` has no more columns than rows and those of `q` are orthonormal.
struct ThinQr {
  Matrix q, r;
};
ThinQr thin_qr(Matrix a);

}  // namespace bayesift
