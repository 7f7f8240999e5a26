// Repeated solves with one symmetric matrix, for code that has no other need of Eigen.
#pragma once

#include "core/base/buffer.h"

namespace bayesift {

class CholeskySolver {
 public:
  // Factors the lower triangle of a column-major matrix as L L', after raising its diagonal by the
  // share `damping`, which leaves a singular one solvable. False if it is not positive definite.
  bool factor(const double* matrix, Index size, double damping);
  // x = L^-1 x
  void whiten(double* x) const;
  // x = (L L')^-1 x
  void solve(double* x) const;

 private:
  Buffer lower_;
  Index size_ = 0;
};

}  // namespace bayesift
