// QR decomposition by Householder reflections, on the vector kernels.
#pragma once

#include "core/math/matrix.h"

namespace bayesift {

// Reflects the rows from `row` down, in the columns from `column` on, so that `column` is zero
// below `row`. Those zeros are not written: the reflector's tail is left in their place, and its
// scale is returned.
double eliminate(Matrix& a, Index row, Index column);

// The upper trapezoid R, with R'R = a'a and no more rows than columns. Overwrites `a`.
Matrix triangulate(Matrix& a);

// a = q * r, where `a` has no more columns than rows and those of `q` are orthonormal.
struct ThinQr {
  Matrix q, r;
};
ThinQr thin_qr(Matrix a);

}  // namespace bayesift
