// Projects one reference distribution onto one set of columns.
#pragma once

#include "core/family/expectation.h"
#include "core/math/cholesky_solver.h"
#include "core/projection/problem.h"

namespace bayesift::projection {

// Newton's method on the coefficients and the logarithms of the auxiliary parameters. The Hessian
// is kept, from one target to the next too, for as long as it gives fast convergence. Each thread
// needs its own projector.
class Projector {
 public:
  // It stops when about `tolerance` of log density is left to gain.
  Projector(const Problem& problem, double tolerance);

  // Sets the columns, and forgets every earlier target.
  void use(const Indices& columns);
  // Replaces the problem's offset, which is borrowed.
  void use_offset(const double* offset) { offset_ = offset; }
  // Improves `fit` until it is the projection of `target`. If that fails, as it can from a start
  // whose probabilities are all 0 or 1, it starts afresh, and then keeps the better of the two.
  void project(const Expectation& target, Fit& fit);
  // How many projections have not converged.
  Index failures() const { return failures_; }
  // Brings eta() and slope() up to the last step of a projection, to first order.
  void settle();

  // Sets fit.value and the derivatives below. A quadratic family is evaluated at unit dispersion.
  void evaluate(const Expectation& target, Fit& fit);
  MatrixView x() const;
  const double* eta() const { return eta_.data(); }
  const double* slope() const { return slope_.data(); }
  const double* curvature() const { return curvature_.data(); }
  const Buffer& gradient() const { return gradient_; }
  // Minus the Hessian in the coefficients, in the corner of a square matrix of `size` rows.
  Buffer information(Index size) const;

 private:
  double score(const Expectation& target, const Fit& fit, Buffer& gradient);
  unsigned aux_at_ceiling(const Expectation& target, const Fit& fit) const;
  void refresh(const Expectation& target, const Fit& fit);
  double find_step();
  double largest_step(Index first, Index last) const;
  void move(const Expectation& target, double share, Fit& fit) const;
  double rounding() const;
  bool line_search(const Expectation& target, double decrement, int attempts, Fit& fit);
  bool project_quadratic(const Expectation& target, Fit& fit);
  bool ascend(const Expectation& target, Fit& fit);

  const Problem& problem_;
  const double* offset_;
  double tolerance_;
  double rate_ = 0.0;
  double magnitude_ = 0.0;  // of the last value's parts, which may cancel
  Indices columns_;
  Buffer x_;
  Buffer eta_;
  Buffer slope_;
  Buffer curvature_;
  Buffer gradient_;
  Buffer step_;
  Buffer moved_;  // by row, in settle()
  Fit trial_;
  CholeskySolver solver_;
  Index failures_ = 0;
  bool factored_ = false;
  bool settled_ = true;  // false when step_ was taken after the last evaluation
  unsigned held_ = 0;    // a bit for each auxiliary parameter that the factor holds still
};

}  // namespace bayesift::projection
