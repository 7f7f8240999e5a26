// A Gibbs sampler for a Gaussian model whose slopes all have one shrinkage prior. The slopes are
// integrated out while the scales move, so collinear columns and wide data do not slow it.
#pragma once

#include <array>

#include "core/glm/posterior.h"

namespace bayesift {

// The regression on standardised, centred slopes b, rotated into about as many rows as the smaller
// side of the design: the residual sum of squares is |target - design * b|^2.
struct ReducedRegression {
  Matrix design;
  Vector target;
  Vector x_centre;
  double y_centre;
  double noise;  // a rough value of sigma
};

// With the slopes integrated out, the target is normal with covariance M = sigma^2 I + B V B',
// for the design B and the prior variances V.
class CollapsedChain {
 public:
  // The intercept's prior must be flat, or at the means.
  CollapsedChain(const GlmModel& model, const ReducedRegression& data, Rng& rng);
  // While `tuning`, step sizes adapt.
  void sweep(bool tuning);
  // Writes the coefficients, then sigma, `stride` apart.
  void write_parameters(double* out, Index stride) const;

 private:
  // The random-walk moves, each with its own step size.
  enum Move : std::size_t { kStretch, kNoise, kSlide, kGlobal, kMoves };

  double log_prior(const Vector& hyper, double log_noise, Vector& log_variances);
  double log_marginal(double log_noise, double log_stretch, Matrix& root) const;
  double step(Move move);
  bool accept(Move move, double log_ratio);
  void refresh_covariance();
  void update_overall_scales();
  void draw_coefficients();
  void update_given_coefficients();
  void update_local_scales();
  double update_local_scale(LocalScales& locals, Index column, double reach, double pull);

  const GlmModel& model_;
  const ReducedRegression& data_;
  const Shrinkage& prior_;
  Rng& rng_;
  std::array<double, kMoves> log_steps_{};
  double tuning_rate_ = 0.0;
  double tuned_ = 0.0;

  Vector hyper_;
  double log_noise_;
  double intercept_;  // at the means
  Vector slopes_;     // standardised
  Vector log_variances_;
  Matrix signal_;   // B V B'
  Matrix root_;     // of M
  Matrix inverse_;  // of M
  Buffer memo_;
};

}  // namespace bayesift
