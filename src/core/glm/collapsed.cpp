#include "core/glm/collapsed.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/math/decompose.h"
#include "core/simd/array.h"

namespace bayesift {
namespace {

Vector times(const MatrixView& a, const Vector& x) {
  Vector y(a.rows);
  simd::multiply(a, x.data(), y.data());
  return y;
}

Vector transposed_times(const MatrixView& a, const Vector& x) {
  Vector y(a.cols);
  simd::multiply_transposed(a, x.data(), y.data());
  return y;
}

Vector exp(const Vector& x, double scale) {
  Vector y(x.size());
  simd::exp(x.data(), x.size(), y.data(), scale);
  return y;
}

}  // namespace

CollapsedChain::CollapsedChain(const GlmModel& model, const ReducedRegression& data, Rng& rng)
    : model_(model),
      data_(data),
      prior_(*model.prior.shrunk.at(0).prior),
      rng_(rng),
      hyper_(prior_.hyper_count()),
      intercept_(data.y_centre),
      log_variances_(prior_.size()),
      memo_(2 * padded(prior_.size())) {
  const ScalarPrior& noise = model.prior.aux[0];
  const Transform support(noise.lower, noise.upper, {});
  log_noise_ = std::log(noise.fixed()
                            ? noise.lower
                            : support(support.coordinate_near(data.noise, 0.1 * data.noise)).value);
  prior_.start(log_noise_, data.design.rows() > data.design.cols(), hyper_.data());
  for (Index i = 0; i < hyper_.size(); ++i) hyper_[i] += rng.normal();
  log_steps_.fill(-0.5 * std::log(static_cast<double>(prior_.size())));
  log_steps_[kNoise] = -0.5 * std::log(model.scales.rows + 1.0);
}

double CollapsedChain::log_prior(const Vector& hyper, double log_noise, Vector& log_variances) {
  const double of_hyper =
      prior_.log_variances(hyper.data(), log_noise, log_variances.data(), memo_.data());
  const ScalarPrior& prior = model_.prior.aux[0];
  const double noise = std::exp(log_noise);
  if (prior.fixed()) return of_hyper;
  if (!(noise > prior.lower && noise < prior.upper)) return -kInf;
  return of_hyper + prior.log_density(noise).value + log_noise;
}

// With the prior standard deviations multiplied by exp(log_stretch).
double CollapsedChain::log_marginal(double log_noise, double log_stretch, Matrix& root) const {
  const double variance = std::exp(2.0 * log_noise);
  Matrix covariance = std::exp(2.0 * log_stretch) * signal_;
  covariance.diagonal().array() += variance;
  std::optional<Matrix> factor = cholesky(covariance);
  if (!factor) return -kInf;
  root = std::move(*factor);
  const double of_mean = model_.scales.rows * square(intercept_ - data_.y_centre);
  return (static_cast<double>(root.rows()) - model_.scales.rows) * log_noise -
         0.5 * of_mean / variance - root.diagonal().array().log().sum() -
         0.5 * solve_lower(root, data_.target).squaredNorm();
}

double CollapsedChain::step(Move move) { return std::exp(log_steps_[move]) * rng_.normal(); }

bool CollapsedChain::accept(Move move, double log_ratio) {
  const bool accepted = log_ratio + rng_.exponential() > 0.0;
  log_steps_[move] = std::min(log_steps_[move] + tuning_rate_ * (accepted ? 0.6 : -0.4), 2.0);
  return accepted;
}

void CollapsedChain::refresh_covariance() {
  log_prior(hyper_, log_noise_, log_variances_);
  const Matrix scaled = data_.design * exp(log_variances_, 1.0).asDiagonal();
  signal_ = product(view(scaled), view(data_.design).transposed());
}

// Scales all the prior variances at once, and then sigma with the variances held.
void CollapsedChain::update_overall_scales() {
  double stretched = 0.0;
  double current =
      log_prior(hyper_, log_noise_, log_variances_) + log_marginal(log_noise_, 0.0, root_);
  if (!std::isfinite(current)) {
    throw std::domain_error(
        "The noise is too small to sample this way: use `control = list(method = \"nuts\")`.");
  }
  Matrix root;
  for (const Move move : {kStretch, kNoise, kStretch, kNoise}) {
    if (move == kNoise && model_.prior.aux[0].fixed()) continue;
    const double stretch = move == kStretch ? step(move) : 0.0;
    const double noise = move == kNoise ? step(move) : 0.0;
    Vector hyper = hyper_;
    prior_.stretch(stretch, hyper.data());
    prior_.offset_noise(noise, hyper.data());
    const double proposed = log_prior(hyper, log_noise_ + noise, log_variances_) +
                            log_marginal(log_noise_ + noise, stretched + stretch, root);
    if (!accept(move, proposed - current)) continue;
    current = proposed;
    hyper_ = hyper;
    log_noise_ += noise;
    stretched += stretch;
    root_.swap(root);
  }
}

// One local scale, given x' M^-1 x (`reach`) and x' M^-1 target (`pull`) for its column x. Returns
// the change in its variance.
double CollapsedChain::update_local_scale(LocalScales& locals, Index column, double reach,
                                          double pull) {
  constexpr int kTries = 4;
  double value = hyper_[column];
  LocalScales::Site site = locals.evaluate(column, value);
  const double before = site.variance;
  const double kept = 1.0 - before * reach;
  if (!(kept > 1e-10)) return 0.0;
  // The same two with this column left out of M give the marginal likelihood of any variance.
  const auto log_posterior = [&](const LocalScales::Site& at) {
    const double growth = 1.0 + at.variance * reach / kept;
    return at.log_prior + 0.5 * (square(pull / kept) * at.variance / growth - std::log(growth));
  };
  double current = log_posterior(site);
  for (int attempt = 0; attempt < kTries; ++attempt) {
    // Short steps explore a mode, and long ones cross between spike and slab.
    const double next = value + (attempt % 2 == 0 ? 8.0 : 3.0) * (2.0 * rng_.uniform() - 1.0);
    const LocalScales::Site there = locals.evaluate(column, next);
    const double proposed = log_posterior(there);
    if (proposed - current + rng_.exponential() > 0.0) {
      value = next;
      site = there;
      current = proposed;
    }
  }
  locals.set(column, value);
  return site.variance - before;
}

// Each new variance changes M^-1 by a rank-one term, -gain * u u'. A batch of those is applied to
// M^-1 in one matrix product, and to the batch's later columns as they come.
void CollapsedChain::update_local_scales() {
  constexpr Index kBatch = 16;
  const Index size = root_.rows();
  const Matrix inverse_root = solve_lower(root_, Matrix::Identity(size, size));
  inverse_ = product(view(inverse_root).transposed(), view(inverse_root));
  const std::unique_ptr<LocalScales> locals = prior_.local_scales(hyper_.data(), log_noise_);
  std::array<double, kBatch> overlaps{};
  for (Index first = 0; first < prior_.size(); first += kBatch) {
    const MatrixView batch =
        view(data_.design).column_block(first, std::min(kBatch, prior_.size() - first));
    Matrix directions = product(view(inverse_), batch);
    Matrix changes(size, batch.cols);
    for (Index i = 0; i < batch.cols; ++i) {
      double* direction = directions.col(i).data();
      simd::multiply_transposed(view(directions).column_block(0, i), batch.column(i),
                                overlaps.data());
      simd::multiply(view(changes).column_block(0, i), overlaps.data(), direction, simd::Into::add);
      const double reach = simd::dot(direction, batch.column(i), size);
      const double change = update_local_scale(*locals, first + i, reach,
                                               simd::dot(direction, data_.target.data(), size));
      simd::affine(direction, size, -change / (1.0 + change * reach), 0.0, changes.col(i).data());
    }
    simd::multiply(view(changes), view(directions).transposed(), inverse_.data(), size,
                   simd::Into::add);
  }
}

// Bhattacharya, Chakraborty and Mallick (2016): correct a draw from the prior by how far its
// simulated data miss the real ones.
void CollapsedChain::draw_coefficients() {
  log_prior(hyper_, log_noise_, log_variances_);
  const double noise = std::exp(log_noise_);
  const Vector spreads = exp(log_variances_, 0.5);
  slopes_ = spreads.unaryExpr([&](double spread) { return spread * rng_.normal(); });
  Vector miss = data_.target - times(view(data_.design), slopes_);
  for (Index i = 0; i < miss.size(); ++i) miss[i] += noise * rng_.normal();
  const Vector pull = transposed_times(view(data_.design), times(view(inverse_), miss));
  slopes_ += spreads.cwiseAbs2().cwiseProduct(pull);
}

// Moves that need no matrix: the intercept, the last global hyperparameter given the slopes, and
// the global scale against the local ones.
void CollapsedChain::update_given_coefficients() {
  if (model_.scales.intercept) {
    const auto& density = model_.prior.free[0].prior.log_density;
    const double next =
        data_.y_centre + std::exp(log_noise_) / std::sqrt(model_.scales.rows) * rng_.normal();
    if (density(next).value - density(intercept_).value + rng_.exponential() > 0.0)
      intercept_ = next;
  }
  const auto log_joint = [&](const Vector& hyper) {
    const double of_hyper = log_prior(hyper, log_noise_, log_variances_);
    return of_hyper -
           0.5 * (log_variances_.sum() + slopes_.cwiseAbs2().dot(exp(log_variances_, -1.0)));
  };
  double current = log_joint(hyper_);
  for (const Move move : {kSlide, kGlobal, kSlide, kGlobal, kSlide, kGlobal}) {
    Vector hyper = hyper_;
    if (move == kSlide) {
      prior_.slide(step(move), hyper.data());
    } else {
      hyper[hyper.size() - 1] += step(move);
    }
    const double proposed = log_joint(hyper);
    if (!accept(move, proposed - current)) continue;
    current = proposed;
    hyper_ = hyper;
  }
}

void CollapsedChain::sweep(bool tuning) {
  tuned_ += 1.0;
  tuning_rate_ = tuning ? 1.0 / std::sqrt(tuned_) : 0.0;
  refresh_covariance();
  update_overall_scales();
  update_local_scales();
  draw_coefficients();
  update_given_coefficients();
}

void CollapsedChain::write_parameters(double* out, Index stride) const {
  const Index size = slopes_.size();
  const Vector slopes = slopes_.cwiseQuotient(model_.scales.x_scale.tail(size));
  if (model_.scales.intercept) {
    *out = intercept_ - data_.x_centre.dot(slopes);
    out += stride;
  }
  for (Index j = 0; j < size; ++j) out[j * stride] = slopes[j];
  out[size * stride] = std::exp(log_noise_);
}

}  // namespace bayesift
