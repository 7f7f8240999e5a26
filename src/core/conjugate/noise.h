// The posterior of sigma, with the coefficients integrated out.
#pragma once

#include <optional>
#include <vector>

#include "core/conjugate/conditional.h"
#include "core/conjugate/lattice.h"
#include "core/prior/scalar_prior.h"

namespace bayesift {

// `curve` and `prior` must outlive it.
class NoisePosterior {
 public:
  // Throws std::domain_error if the posterior is improper.
  NoisePosterior(const NoiseCurve& curve, const ScalarPrior& prior);

  // A quadrature rule: values of sigma, rising, and weights that sum to 1.
  const std::vector<double>& sigma() const { return sigma_; }
  const std::vector<double>& weights() const { return weights_; }

  std::vector<double> quantiles(std::vector<double> probabilities) const;
  // The log marginal likelihood; NaN if the prior of sigma is improper.
  double log_evidence() const;

  // A sigma in the bulk of the posterior.
  double typical() const;
  // Climbing from there: the sigma of the joint mode of all parameters, which may be its lower
  // bound, and the sigma that maximises the marginal likelihood, which may be all but zero.
  double joint_mode() const;
  double likeliest() const;

 private:
  const NoiseCurve& curve_;
  const ScalarPrior& prior_;
  std::optional<Lattice> lattice_;  // absent if sigma is fixed
  std::vector<double> sigma_, weights_;
};

// condition(), with the reference moved to where the posterior of sigma lies.
Conditional solve(const Statistics& regression, const NormalPrior& prior, const ScalarPrior& noise);

}  // namespace bayesift
