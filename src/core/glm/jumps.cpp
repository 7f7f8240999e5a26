#include "core/glm/jumps.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/special.h"
#include "core/simd/array.h"

namespace bayesift {
namespace {

double log_half_cauchy(double log_scale) {
  return std::log(2.0 / kPi) - log_add_exp(log_scale, -log_scale);
}

double prior_precision(const HorseshoeScales& scales, double log_local) {
  return std::exp(-2.0 * (scales.log_global + log_local)) + scales.slab_precision;
}

double log_normal(double gap, double precision) {
  return 0.5 * (std::log(precision) - precision * gap * gap);
}

}  // namespace

Jumps::Jumps(const Family& family, const GlmData& data, const Vector& centre, const Vector& scale)
    : family_(family),
      data_(data),
      centre_(centre),
      scale_(scale),
      current_{Buffer(data.x.rows), Buffer(data.x.rows), Buffer(data.x.rows), 0.0, 0.0, 0.0},
      proposed_(current_),
      column_(data.x.rows),
      weighted_(data.x.rows) {}

void Jumps::score(Fit& fit) const {
  const RowDerivatives derivatives = {fit.slope.data(), fit.curvature.data()};
  fit.value = family_.score(data_.rows, fit.eta.data(), aux_, derivatives).value;
  fit.total_slope = simd::sum(fit.slope.data(), data_.x.rows);
  fit.total_curvature = simd::sum(fit.curvature.data(), data_.x.rows);
}

// The log probability of trying to leave the spike: about the odds of succeeding, so that the many
// hopeless columns cost one dot product each.
double Jumps::log_attempt(const Fit& fit, Index column, double value) const {
  const double slope = simd::dot(data_.x.column(column), fit.slope.data(), data_.x.rows) -
                       centre_[column] * fit.total_slope;
  const double at_zero = slope / scale_[column] + fit.total_curvature * value;
  return std::min(0.5 * square(at_zero) / fit.total_curvature - threshold_, 0.0);
}

// The proposal for the coefficient of `column_`, under the local scale proposed for it.
Jumps::Normal Jumps::newton(const Fit& fit, const Site& from, double log_local) {
  const Index rows = data_.x.rows;
  Eigen::Map<Vector>(weighted_.data(), rows) =
      Eigen::Map<const Vector>(column_.data(), rows)
          .cwiseProduct(Eigen::Map<const Vector>(fit.curvature.data(), rows));
  const double curvature = simd::dot(weighted_.data(), column_.data(), rows);
  const double slope = simd::dot(column_.data(), fit.slope.data(), rows);
  const double precision = curvature + prior_precision(scales_, log_local);
  return {(slope + curvature * from.value) / precision, precision};
}

// The log of the posterior at `from` times the density of proposing `to`. The slab is entered with
// an exponential log scale, and left, half the time, with one from the prior.
double Jumps::log_flow(const Fit& fit, Index column, const Site& from, const Site& to) {
  const Normal step = newton(fit, from, to.log_local);
  const double choice =
      from.log_local > threshold_ ? std::log(0.5) : log_attempt(fit, column, from.value);
  const double scale =
      to.log_local > threshold_ ? threshold_ - to.log_local : log_half_cauchy(to.log_local);
  return fit.value + log_half_cauchy(from.log_local) +
         log_normal(from.value, prior_precision(scales_, from.log_local)) + choice + scale +
         log_normal(to.value - step.mean, step.precision);
}

void Jumps::attempt(Index column, double log_local, Site& site, Rng& rng) {
  const Index rows = data_.x.rows;
  simd::affine(data_.x.column(column), rows, 1.0, -centre_[column], column_.data());
  simd::affine(column_.data(), rows, 1.0 / scale_[column], 0.0, column_.data());
  const Normal step = newton(current_, site, log_local);
  const Site next = {log_local, step.mean + rng.normal() / std::sqrt(step.precision)};
  proposed_.eta = current_.eta;
  simd::add_scaled(next.value - site.value, column_.data(), rows, proposed_.eta.data());
  score(proposed_);
  const double log_ratio =
      log_flow(proposed_, column, next, site) - log_flow(current_, column, site, next);
  if (log_ratio + rng.exponential() > 0.0) {
    std::swap(current_, proposed_);
    site = next;
  }
}

void Jumps::run(const Block& block, const Aux& aux, Index sweeps, Vector& coefficients, Rng& rng) {
  aux_ = aux;
  scales_ = block.scales;
  threshold_ = -0.5 * block.log_information - scales_.log_global;
  std::copy_n(data_.offset, data_.x.rows, current_.eta.begin());
  for (Index j = 0; j < data_.x.cols; ++j) {
    simd::affine(data_.x.column(j), data_.x.rows, 1.0, -centre_[j], column_.data());
    simd::add_scaled(coefficients[j], column_.data(), data_.x.rows, current_.eta.data());
  }
  score(current_);

  for (Index sweep = 0; sweep < sweeps; ++sweep) {
    for (Index i = 0; i < length(block.columns); ++i) {
      const Index column = block.columns[i];
      Site site = {block.log_local[i], coefficients[column] * scale_[column]};
      const bool in_slab = site.log_local > threshold_;
      if (in_slab && rng.uniform() < 0.5) {
        const double log_local = std::log(std::tan(0.5 * kPi * rng.uniform()));
        if (log_local <= threshold_) attempt(column, log_local, site, rng);
      } else if (in_slab || log_attempt(current_, column, site.value) + rng.exponential() > 0.0) {
        attempt(column, threshold_ + rng.exponential(), site, rng);
      }
      if (site.log_local == block.log_local[i]) continue;
      block.log_local[i] = site.log_local;
      coefficients[column] = site.value / scale_[column];
    }
  }
}

}  // namespace bayesift
