#include "core/conjugate/conditional.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/conjugate/householder.h"
#include "core/math/decompose.h"
#include "core/math/special.h"

namespace bayesift {
namespace {

constexpr double kNegligibleShare = 1e-13;

// rows * coefficients ~ normal(target, 1), or normal(target, sigma) where `noisy` is 1.
struct Equations {
  Matrix rows;
  Vector target, noisy;
};

// The data, and then the prior's rows, rewritten about the origin.
Equations stack_equations(const Statistics& regression, const NormalPrior& prior) {
  const Index size = regression.root.cols() - 1;
  const Index data = regression.root.rows();
  const Index total = data + prior.rows.rows();
  Equations all{Matrix(total, size), Vector(total), Vector::Ones(total)};
  all.rows.topRows(data) = regression.root.leftCols(size);
  all.target.head(data) = regression.root.col(size);
  for (Index i = 0; i < prior.rows.rows(); ++i) {
    const double on_intercept = prior.rows(i, 0);
    for (Index j = 0; j < size; ++j) {
      all.rows(data + i, j) =
          (prior.rows(i, j) - on_intercept * regression.origin[j]) / prior.sd[i];
    }
    all.target[data + i] = (prior.mean[i] - on_intercept * regression.origin[size]) / prior.sd[i];
    all.noisy[data + i] = prior.scaled[i];
  }
  return all;
}

// Sets `result` so that coefficients = centre + basis * w + the unseen part. The last coordinates
// of w stand for the diagonal prior's columns, and are standard normal under it; where those
// columns outnumber the equations, only the directions that the equations touch get one.
// Returns how many such coordinates there are.
Index choose_coordinates(const Matrix& rows, const NormalPrior& prior, Conditional& result) {
  const auto& diagonal = prior.diagonal;
  const Index count = length(diagonal.columns);
  const Index kept = std::min(count, rows.rows());
  const bool wide = kept < count;
  Matrix directions = Matrix::Identity(count, kept);
  if (wide) {
    for (Index i = 0; i < count; ++i) {
      directions.row(i) = diagonal.sd[i] * rows.col(diagonal.columns[i]).transpose();
    }
    directions = thin_qr(std::move(directions)).q;
  }
  const Index size = rows.cols();
  result.centre = result.unseen_sd = Vector::Zero(size);
  result.basis = Matrix::Zero(size, size - count + kept);
  result.seen = Matrix::Zero(size, wide ? kept : 0);
  std::vector<bool> covered(size);
  for (Index i = 0; i < count; ++i) {
    const Index j = diagonal.columns[i];
    covered[j] = true;
    result.centre[j] = diagonal.mean[i];
    result.basis.row(j).tail(kept) = diagonal.sd[i] * directions.row(i);
    if (!wide) continue;
    result.unseen_sd[j] = diagonal.sd[i];
    result.seen.row(j) = directions.row(i);
  }
  for (Index j = 0, next = 0; j < size; ++j) {
    if (!covered[j]) result.basis(j, next++) = 1.0;
  }
  result.curve.unseen_count = diagonal.scaled ? static_cast<double>(count - kept) : 0.0;
  return kept;
}

// The equations in those coordinates, with the diagonal prior's added and sigma at the reference.
Equations in_coordinates(const Equations& raw, const Conditional& frame, Index kept, bool scaled) {
  const Index given = raw.rows.rows();
  Equations all{Matrix::Zero(given + kept, frame.basis.cols()), Vector::Zero(given + kept),
                Vector::Constant(given + kept, scaled ? 1.0 : 0.0)};
  simd::multiply(view(raw.rows), view(frame.basis), all.rows.data(), given + kept);
  all.rows.bottomRightCorner(kept, kept).setIdentity();
  all.target.head(given) = raw.target - product(view(raw.rows), frame.centre);
  all.noisy.head(given) = raw.noisy;
  for (Index i = 0; i < given + kept; ++i) {
    if (all.noisy[i] == 0.0) continue;
    all.rows.row(i) /= frame.curve.reference;
    all.target[i] /= frame.curve.reference;
  }
  return all;
}

// Rotates to coordinates in which both the data's precision and the prior's are diagonal.
// `q` and `residuals` are zero outside the noisy equations.
void diagonalise(const Matrix& q, const Vector& residuals, Conditional& result) {
  const Spectrum spectrum = symmetric_spectrum(product(view(q).transposed(), view(q)));
  const Vector pull =
      product(view(spectrum.vectors).transposed(), product(view(q).transposed(), residuals));
  result.basis = product(view(result.basis), view(spectrum.vectors));
  NoiseCurve& curve = result.curve;
  for (Index j = 0; j < pull.size(); ++j) {
    const double share = spectrum.values[j];
    if (share < kNegligibleShare) continue;
    curve.share[j] = share > 1.0 - kNegligibleShare ? 1.0 : share;
    curve.misfit[j] = curve.share[j] == 1.0 ? 0.0 : pull[j] / std::sqrt(share);
  }
  // Rounding error here would cut off the posterior's tail of small sigma.
  const double rest = residuals.squaredNorm() - curve.misfit.squaredNorm();
  curve.residual = rest > 1e-11 * residuals.squaredNorm() ? rest : 0.0;
}

double precision(double t, double share) { return t * share + (1.0 - share); }

// The log density of the data and of coefficients at their mean, but for unseen directions.
double log_joint(const NoiseCurve& curve, double sigma) {
  const double t = square(curve.reference / sigma);
  double squares = curve.residual;
  for (Index j = 0; j < curve.share.size(); ++j) {
    squares += square(curve.misfit[j]) / precision(t, curve.share[j]);
  }
  return curve.log_constant - curve.noisy_count * std::log(sigma) - 0.5 * (t - 1.0) * squares;
}

}  // namespace

void NoiseCurve::moments(double sigma, double* mean, double* variance) const {
  const double t = square(reference / sigma);
  for (Index j = 0; j < share.size(); ++j) {
    variance[j] = 1.0 / precision(t, share[j]);
    mean[j] = (t - 1.0) * variance[j] * misfit[j] * std::sqrt(share[j]);
  }
}

double NoiseCurve::log_marginal(double sigma) const {
  const double t = square(reference / sigma);
  double log_volume = 0.0;
  for (Index j = 0; j < share.size(); ++j) log_volume += std::log(precision(t, share[j]));
  return log_joint(*this, sigma) - 0.5 * log_volume;
}

double NoiseCurve::log_peak(double sigma) const {
  return log_joint(*this, sigma) - unseen_count * std::log(sigma);
}

// Data and prior together are one least-squares problem, solved by QR with no normal equations.
Conditional condition(const Statistics& regression, const NormalPrior& prior, double reference,
                      bool any_sigma) {
  Conditional result;
  result.origin = regression.origin;
  NoiseCurve& curve = result.curve;
  curve.reference = reference;
  const Equations raw = stack_equations(regression, prior);
  const Index kept = choose_coordinates(raw.rows, prior, result);
  Equations all = in_coordinates(raw, result, kept, prior.diagonal.scaled);
  if (all.rows.rows() < all.rows.cols()) throw std::invalid_argument("The posterior is improper.");

  ThinQr qr = thin_qr(std::move(all.rows));
  const Vector solution = product(view(qr.q).transposed(), all.target);
  const Vector residuals = all.target - product(view(qr.q), solution);
  result.basis = solve_lower(qr.r.transpose(), result.basis.transpose()).transpose();
  result.centre += product(view(result.basis), solution);

  curve.share = curve.misfit = Vector::Zero(solution.size());
  curve.noisy_count =
      regression.weight + all.noisy.tail(all.noisy.size() - regression.root.rows()).sum();
  curve.log_constant = -0.5 * (regression.weight * std::log(2.0 * kPi) + residuals.squaredNorm());
  for (Index i = 0; i < prior.sd.size(); ++i) curve.log_constant -= std::log(prior.sd[i]);
  for (Index j = 0; j < qr.r.cols(); ++j) curve.log_constant -= std::log(std::abs(qr.r(j, j)));
  if (any_sigma) {
    qr.q.array().colwise() *= all.noisy.array();
    diagonalise(qr.q, residuals.cwiseProduct(all.noisy), result);
  }
  return result;
}

}  // namespace bayesift
