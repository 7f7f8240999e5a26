#include "core/nuts/metric.h"

#include <algorithm>
#include <cmath>

#include "core/math/decompose.h"

namespace bayesift {
namespace {

// The covariance of centred columns, shrunk towards a multiple of the identity.
Matrix shrunk_covariance(const Matrix& centred) {
  const auto draws = static_cast<double>(centred.cols());
  Matrix covariance = product(view(centred), view(centred).transposed()) / draws;
  covariance.diagonal().array() += 1e-10 + 0.1 * covariance.trace() / (draws * draws);
  return covariance;
}

Matrix matrix_power(const Spectrum& spectrum, double power) {
  const Matrix scaled =
      spectrum.vectors * spectrum.values.cwiseMax(1e-20).array().pow(power).matrix().asDiagonal();
  return product(view(scaled), view(spectrum.vectors).transposed());
}

Matrix sandwich(const Matrix& outside, const Matrix& inside) {
  return product(view(product(view(outside), view(inside))), view(outside));
}

}  // namespace

void Metric::move(Vector& position, double size, const Vector& direction, Vector& scratch) const {
  if (basis_.size() == 0) {
    position += size * scales_.cwiseProduct(direction);
    return;
  }
  scratch = size * scales_.cwiseProduct(direction);
  simd::multiply(view(basis_), scratch.data(), position.data(), simd::Into::add);
}

void Metric::whiten_gradient(const Vector& gradient, Vector& out) const {
  if (basis_.size() == 0) {
    out = scales_.cwiseProduct(gradient);
    return;
  }
  out.resize(dimension());
  simd::multiply_transposed(view(basis_), gradient.data(), out.data());
  out.array() *= scales_.array();
}

Vector Metric::raw_gradient(const Vector& whitened) const {
  Vector scaled = whitened.cwiseQuotient(scales_);
  if (basis_.size() == 0) return scaled;
  Vector out(dimension());
  simd::multiply_transposed(view(inverse_basis_), scaled.data(), out.data());
  return out;
}

Matrix Metric::expand(const Matrix& directions) const {
  Matrix scaled = scales_.asDiagonal() * directions;
  return basis_.size() == 0 ? scaled : product(view(basis_), view(scaled));
}

Matrix Metric::whiten(const Matrix& offsets) const {
  const Matrix rotated =
      basis_.size() == 0 ? offsets : product(view(inverse_basis_), view(offsets));
  return scales_.cwiseInverse().asDiagonal() * rotated;
}

void Metric::compose(const Matrix& vectors, const Vector& scales) {
  const Matrix inverse = whiten(Matrix::Identity(dimension(), dimension()));
  basis_ = expand(vectors);
  inverse_basis_ = product(view(vectors).transposed(), view(inverse));
  scales_ = scales;
}

void Metric::adapt(const Matrix& positions, Matrix gradients, bool dense) {
  const Vector mean = positions.rowwise().mean();
  Matrix draws = whiten(positions.colwise() - mean);
  gradients.colwise() -= Vector(gradients.rowwise().mean());
  const Vector ratios = draws.rowwise().norm().cwiseQuotient(gradients.rowwise().norm());
  const Vector factors = ratios.unaryExpr(
      [](double ratio) { return ratio > 0.0 ? std::clamp(std::sqrt(ratio), 1e-3, 1e3) : 1.0; });
  scales_.array() *= factors.array();
  if (!dense) return;

  // The covariance S that solves S G S = D, where D and G are those of draws and gradients.
  draws = factors.cwiseInverse().asDiagonal() * draws;
  gradients = factors.asDiagonal() * gradients;
  const Spectrum of_gradients = symmetric_spectrum(shrunk_covariance(gradients));
  const Matrix middle = sandwich(matrix_power(of_gradients, 0.5), shrunk_covariance(draws));
  const Spectrum fitted = symmetric_spectrum(
      sandwich(matrix_power(of_gradients, -0.5), matrix_power(symmetric_spectrum(middle), 0.5)));
  if (fitted.vectors.allFinite() && fitted.values.minCoeff() > 0.0) {
    compose(fitted.vectors, fitted.values.cwiseSqrt());
  }
}

}  // namespace bayesift
