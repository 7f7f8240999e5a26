#include "core/conjugate/noise.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bayesift {
namespace {

// Maps the whole line onto the prior's range, where densities become smooth and vanish at the ends.
double to_sigma(const ScalarPrior& prior, double at) {
  if (prior.upper == kInf) return prior.lower + std::exp(at);
  return prior.lower + (prior.upper - prior.lower) * inverse_logit(at);
}

double log_jacobian(const ScalarPrior& prior, double at) {
  if (prior.upper == kInf) return at;
  return std::log(prior.upper - prior.lower) + at - 2.0 * log_add_exp(0.0, at);
}

// Of the prior times exp(log_likelihood). `typical` is a value of sigma to search about.
Lattice tabulate(const ScalarPrior& prior, const Lattice::Function& log_likelihood,
                 double typical) {
  const auto log_density = [&prior, log_likelihood](double at) {
    const double sigma = to_sigma(prior, at);
    return log_likelihood(sigma) + prior.log_density(sigma).value + log_jacobian(prior, at);
  };
  const auto log_square = [&prior](double at) { return 2.0 * std::log(to_sigma(prior, at)); };
  Lattice lattice(log_density, log_square, prior.upper == kInf ? std::log(typical) : 0.0);
  if (lattice.nodes().empty()) {
    throw std::domain_error("The prior of `sigma` rules out every value that suits the data.");
  }
  return lattice;
}

// The top of the hill that `at` is on, or nothing if that is more than 12 below it. Bisecting on
// the slope's sign keeps more digits than comparing heights at the top would.
std::optional<double> climb(const Lattice::Function& height, double at) {
  const auto uphill = [&](double x) { return height(x + 1e-5) > height(x - 1e-5) ? 1.0 : -1.0; };
  const double direction = uphill(at);
  double stride = 0.1;
  for (int step = 0; uphill(at) == direction; ++step) {
    if (step == 120) return direction > 0.0 ? std::optional(at) : std::nullopt;
    at += direction * stride;
  }
  for (int round = 0; round < 40; ++round) {
    stride *= 0.5;
    at += uphill(at) * stride;
  }
  return at;
}

}  // namespace

NoisePosterior::NoisePosterior(const NoiseCurve& curve, const ScalarPrior& prior)
    : curve_(curve), prior_(prior) {
  if (prior.fixed()) {
    sigma_ = {prior.lower};
    weights_ = {1.0};
    return;
  }
  const Lattice& lattice = lattice_.emplace(tabulate(
      prior, [&curve](double sigma) { return curve.log_marginal(sigma); }, curve.reference));
  if (lattice.open_above()) {
    throw std::domain_error(
        "The posterior is improper: there are too few rows for flat priors on both `sigma` and "
        "the coefficients.");
  }
  double total = 0.0;
  for (const Lattice::Node& node : lattice.nodes()) {
    sigma_.push_back(to_sigma(prior, node.at));
    total += weights_.emplace_back(lattice.weight(node));
  }
  for (double& weight : weights_) weight /= total;
}

std::vector<double> NoisePosterior::quantiles(std::vector<double> probabilities) const {
  if (lattice_) lattice_->quantiles(probabilities);
  for (double& value : probabilities) value = lattice_ ? to_sigma(prior_, value) : prior_.lower;
  return probabilities;
}

double NoisePosterior::log_evidence() const {
  if (!lattice_) return curve_.log_marginal(prior_.lower);
  const Lattice alone = tabulate(
      prior_, [](double /*sigma*/) { return 0.0; }, curve_.reference);
  if (alone.open_below() || alone.open_above()) return kNaN;
  return lattice_->log_integral() - alone.log_integral();
}

double NoisePosterior::typical() const {
  return lattice_ ? to_sigma(prior_, lattice_->peak()) : prior_.lower;
}

double NoisePosterior::joint_mode() const {
  if (!lattice_) return prior_.lower;
  const auto height = [this](double at) {
    const double sigma = to_sigma(prior_, at);
    return curve_.log_peak(sigma) + prior_.log_density(sigma).value;
  };
  return to_sigma(prior_, climb(height, lattice_->peak()).value_or(-kInf));
}

double NoisePosterior::likeliest() const {
  if (!lattice_) return prior_.lower;
  const auto height = [this](double at) { return curve_.log_marginal(std::exp(at)); };
  return std::exp(climb(height, std::log(typical())).value_or(std::log(typical()) - 15.0));
}

Conditional solve(const Statistics& regression, const NormalPrior& prior,
                  const ScalarPrior& noise) {
  if (noise.fixed()) return condition(regression, prior, noise.lower, false);
  const double spread = regression.root.rightCols(1).norm() / std::sqrt(regression.weight);
  double reference = std::clamp(spread > 0.0 ? spread : 1.0, noise.lower, noise.upper);
  for (int round = 1;; ++round) {
    Conditional result = condition(regression, prior, reference, true);
    const double ratio = NoisePosterior(result.curve, noise).typical() / reference;
    if (round == 5 || (ratio > 0.02 && ratio < 50.0)) return result;
    reference *= std::clamp(ratio, 1e-6, 1e6);
  }
}

}  // namespace bayesift
