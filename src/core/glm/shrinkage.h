// Priors under which each standardised coefficient is normal with a variance of its own.
#pragma once

#include <memory>
#include <optional>

#include "core/base/buffer.h"

namespace bayesift {

struct HorseshoeScales {
  double log_global;
  double slab_precision;
};

// The first size() hyperparameters, changed one at a time. Only that coefficient's variance moves.
class LocalScales {
 public:
  struct Site {
    double log_prior;
    double variance;
  };
  virtual ~LocalScales() = default;
  virtual Site evaluate(Index column, double value) const = 0;
  virtual void set(Index column, double value) = 0;
};

// The prior of the variances, through unconstrained hyperparameters. Variances may scale with the
// noise, the standard deviation of a response on the link scale. Threads share one.
class Shrinkage {
 public:
  explicit Shrinkage(Index size) : size_(size) {}
  virtual ~Shrinkage() = default;
  Index size() const { return size_; }
  virtual Index hyper_count() const = 0;

  // A starting point: typical of the prior or, if `loose`, one that shrinks nothing.
  virtual void start(double log_noise, bool loose, double* hyper) const = 0;
  // Writes the log variances, and returns the log prior. `memo` has room for 2 * size() values.
  virtual double log_variances(const double* hyper, double log_noise, double* out,
                               double* memo) const = 0;
  // From slopes in the log variances to the gradient in `hyper`, the prior's own included.
  // Returns the slope in the log noise.
  virtual double pull_back(const double* hyper, const double* slopes, const double* memo,
                           double* gradient) const = 0;
  // Multiplies every prior standard deviation by exp(log_factor).
  virtual void stretch(double log_factor, double* hyper) const = 0;
  // Keeps the variances as they are when the noise is multiplied by exp(log_factor).
  virtual void offset_noise(double log_factor, double* hyper) const = 0;
  // Adds to every local hyperparameter, and keeps the variances as they are.
  virtual void slide(double shift, double* hyper) const = 0;
  virtual std::unique_ptr<LocalScales> local_scales(double* hyper, double log_noise) const = 0;
  // Present if the first size() hyperparameters are the logs of a horseshoe's local scales.
  virtual std::optional<HorseshoeScales> horseshoe_scales(const double* /*hyper*/,
                                                          double /*log_noise*/) const {
    return std::nullopt;
  }

 private:
  Index size_;
};

using ShrinkagePointer = std::shared_ptr<const Shrinkage>;

// The regularised horseshoe (Piironen and Vehtari 2017): 1 / variance = 1 / (tau lambda)^2 + 1 /
// c^2, with lambda ~ half-Cauchy(1), tau ~ half-Cauchy(global_scale * noise), and c^2 ~
// slab_scale^2 * inverse gamma(slab_df / 2, slab_df / 2).
ShrinkagePointer make_horseshoe(Index size, double global_scale, double slab_scale, double slab_df);

// R2-D2 (Zhang, Naughton, Bondell and Reich 2022), with a normal kernel:
// variance = noise^2 phi R2 / (1 - R2), with phi ~ Dirichlet(concentration) and R2 ~ beta(a, b).
ShrinkagePointer make_r2d2(Index size, double a, double b, double concentration);

// The sampler's coordinate for a coefficient b of prior variance v is z = b sqrt(1 / v + H), where
// H is about the precision that the data give b. So z is non-centred where the prior dominates and
// centred where the data do, and has about unit variance either way: neither form's funnel arises.
struct PartialCentring {
  Index size;
  double log_information;  // log H
  const double* z;
  const double* log_variances;
  double* scales;        // b / z
  double* prior_shares;  // (1 / v) / (1 / v + H)

  // Writes the last two, and returns the log density of z.
  double forward() const;
  // From the likelihood's slopes in b to the whole slopes in z and in the log variances.
  void backward(const double* b_slopes, double* z_slopes, double* variance_slopes) const;
};

}  // namespace bayesift
