#include "core/glm/shrinkage.h"

#include "core/math/special.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

#define BAYESIFT_KERNEL_SOURCE "core/glm/shrinkage_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift {
namespace {

class HorseshoeLocals final : public LocalScales {
 public:
  HorseshoeLocals(double* log_local, const HorseshoeScales& scales)
      : log_local_(log_local),
        global_(std::exp(2.0 * scales.log_global)),
        slab_precision_(scales.slab_precision) {}
  Site evaluate(Index /*column*/, double value) const override {
    const double local = std::exp(2.0 * value);
    return {value - std::log(1.0 + local),
            global_ * local / (1.0 + global_ * local * slab_precision_)};
  }
  void set(Index column, double value) override { log_local_[column] = value; }

 private:
  double* log_local_;
  double global_;
  double slab_precision_;
};

// Hyperparameters: log lambda for each coefficient, log(tau / (global_scale * noise)), and
// log(c^2 / slab_scale^2).
class Horseshoe final : public Shrinkage {
 public:
  Horseshoe(Index size, double global_scale, double slab_scale, double slab_df)
      : Shrinkage(size),
        log_global_scale_(std::log(global_scale)),
        log_slab_scale_(std::log(slab_scale)),
        slab_shape_(0.5 * slab_df) {}

  Index hyper_count() const override { return size() + 2; }

  void start(double log_noise, bool loose, double* hyper) const override {
    const double reach_slab = log_slab_scale_ - log_global_scale_ - log_noise;
    std::fill_n(hyper, size(), loose ? reach_slab : 0.0);
    std::fill_n(hyper + size(), 2, 0.0);
  }

  double log_variances(const double* hyper, double log_noise, double* out,
                       double* memo) const override {
    const double global = hyper[size()];
    const double slab = hyper[size() + 1];
    const double log_slab = 2.0 * log_slab_scale_ + slab;
    const double shift = 2.0 * (log_global_scale_ + log_noise + global) - log_slab;
    return BAYESIFT_SELECT(horseshoe_forward)(hyper, size(), shift, log_slab, out, memo,
                                              memo + size()) -
           log_add_exp(global, -global) - slab_shape_ * (slab + std::exp(-slab));
  }

  double pull_back(const double* hyper, const double* slopes, const double* memo,
                   double* gradient) const override {
    BAYESIFT_SELECT(horseshoe_backward)(slopes, size(), memo, memo + size(), gradient);
    const double through_slab = simd::dot(slopes, memo + size(), size());
    const double through_global = 2.0 * (simd::sum(slopes, size()) - through_slab);
    gradient[size()] = through_global - std::tanh(hyper[size()]);
    gradient[size() + 1] = through_slab + slab_shape_ * (std::exp(-hyper[size() + 1]) - 1.0);
    return through_global;
  }

  void stretch(double log_factor, double* hyper) const override {
    hyper[size()] += log_factor;
    hyper[size() + 1] += 2.0 * log_factor;
  }

  void offset_noise(double log_factor, double* hyper) const override {
    hyper[size()] -= log_factor;
  }

  void slide(double shift, double* hyper) const override {
    simd::affine(hyper, size(), 1.0, shift, hyper);
    hyper[size()] -= shift;
  }

  std::unique_ptr<LocalScales> local_scales(double* hyper, double log_noise) const override {
    return std::make_unique<HorseshoeLocals>(hyper, *horseshoe_scales(hyper, log_noise));
  }

  std::optional<HorseshoeScales> horseshoe_scales(const double* hyper,
                                                  double log_noise) const override {
    return HorseshoeScales{log_global_scale_ + log_noise + hyper[size()],
                           std::exp(-2.0 * log_slab_scale_ - hyper[size() + 1])};
  }

 private:
  double log_global_scale_;
  double log_slab_scale_;
  double slab_shape_;
};

// Hyperparameters: the logs of gamma variates whose shares are phi, and the logit of R2.
class R2D2 final : public Shrinkage {
 public:
  R2D2(Index size, double a, double b, double concentration)
      : Shrinkage(size), a_(a), b_(b), concentration_(concentration) {}

  Index hyper_count() const override { return size() + 1; }

  void start(double /*log_noise*/, bool loose, double* hyper) const override {
    std::fill_n(hyper, size(), std::log(concentration_));
    hyper[size()] = loose ? 5.0 : std::log(a_ / b_);
  }

  double log_variances(const double* hyper, double log_noise, double* out,
                       double* memo) const override {
    const double odds = hyper[size()];
    const double total = memo[size()] = simd::exp(hyper, size(), memo);
    simd::affine(hyper, size(), 1.0, 2.0 * log_noise + odds - std::log(total), out);
    return log_prior(simd::sum(hyper, size()), total, odds);
  }

  double pull_back(const double* hyper, const double* slopes, const double* memo,
                   double* gradient) const override {
    const double through_all = simd::sum(slopes, size());
    simd::affine(slopes, size(), 1.0, concentration_, gradient);
    simd::add_scaled(-1.0 - through_all / memo[size()], memo, size(), gradient);
    gradient[size()] = through_all + a_ - (a_ + b_) * inverse_logit(hyper[size()]);
    return 2.0 * through_all;
  }

  void stretch(double log_factor, double* hyper) const override {
    hyper[size()] += 2.0 * log_factor;
  }

  void offset_noise(double log_factor, double* hyper) const override {
    stretch(-log_factor, hyper);
  }

  void slide(double shift, double* hyper) const override {
    simd::affine(hyper, size(), 1.0, shift, hyper);
  }

  std::unique_ptr<LocalScales> local_scales(double* hyper, double log_noise) const override {
    return std::make_unique<Locals>(*this, hyper, log_noise);
  }

 private:
  // The odds of R2 follow the variates' total, which leaves the other variances alone.
  class Locals final : public LocalScales {
   public:
    Locals(const R2D2& prior, double* hyper, double log_noise)
        : prior_(prior), hyper_(hyper), variates_(prior.size()) {
      total_ = simd::exp(hyper, prior.size(), variates_.data());
      log_unit_ = hyper[prior.size()] - std::log(total_);
      unit_variance_ = std::exp(2.0 * log_noise + log_unit_);
    }
    Site evaluate(Index column, double value) const override {
      const double variate = std::exp(value);
      const double total = others(column) + variate;
      return {prior_.log_prior(value, total, log_unit_ + std::log(total)),
              unit_variance_ * variate};
    }
    void set(Index column, double value) override {
      total_ = others(column) + std::exp(value);
      variates_[column] = std::exp(value);
      hyper_[column] = value;
      hyper_[prior_.size()] = log_unit_ + std::log(total_);
    }

   private:
    double others(Index column) const { return std::max(total_ - variates_[column], 0.0); }

    const R2D2& prior_;
    double* hyper_;
    Buffer variates_;
    double total_;
    double log_unit_;
    double unit_variance_;
  };

  double log_prior(double sum_of_logs, double total, double odds) const {
    return concentration_ * sum_of_logs - total + a_ * odds - (a_ + b_) * log_add_exp(0.0, odds);
  }

  double a_;
  double b_;
  double concentration_;
};

}  // namespace

ShrinkagePointer make_horseshoe(Index size, double global_scale, double slab_scale,
                                double slab_df) {
  return std::make_shared<Horseshoe>(size, global_scale, slab_scale, slab_df);
}

ShrinkagePointer make_r2d2(Index size, double a, double b, double concentration) {
  return std::make_shared<R2D2>(size, a, b, concentration);
}

double PartialCentring::forward() const { return BAYESIFT_SELECT(centring_forward)(*this); }

void PartialCentring::backward(const double* b_slopes, double* z_slopes,
                               double* variance_slopes) const {
  BAYESIFT_SELECT(centring_backward)(*this, b_slopes, z_slopes, variance_slopes);
}

}  // namespace bayesift
