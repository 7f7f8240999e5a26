// The linear map A under which a posterior looks like a standard normal: position = origin + A u.
#pragma once

#include <utility>

#include "core/math/matrix.h"

namespace bayesift {

class Metric {
 public:
  // A diagonal map.
  explicit Metric(Vector scales) : scales_(std::move(scales)) {}

  Index dimension() const { return scales_.size(); }
  // position += size * A * direction
  void move(Vector& position, double size, const Vector& direction, Vector& scratch) const;
  // out = A' * gradient
  void whiten_gradient(const Vector& gradient, Vector& out) const;
  // A'^-1 * whitened
  Vector raw_gradient(const Vector& whitened) const;
  // A * directions, and A^-1 * offsets.
  Matrix expand(const Matrix& directions) const;
  Matrix whiten(const Matrix& offsets) const;

  // Replaces A by A * vectors * diag(scales), for orthonormal `vectors`.
  void compose(const Matrix& vectors, const Vector& scales);

  // Refits the map to a window of positions and of whitened gradients, one column a draw, by
  // minimising the Fisher divergence to a standard normal (Seyboldt, Carlson and Carpenter 2026).
  // That is exact for a normal posterior from very few draws. Without `dense` it only rescales.
  void adapt(const Matrix& positions, Matrix gradients, bool dense);

 private:
  // A = basis * diag(scales), and an empty basis is the identity.
  Matrix basis_;
  Matrix inverse_basis_;
  Vector scales_;
};

}  // namespace bayesift
