#include "core/nuts/mode_hopping.h"

#include <cmath>

#include "core/math/decompose.h"
#include "core/math/special.h"

namespace bayesift {

Basin::Basin(const Target& target, const std::vector<Mode>& modes, Index own)
    : target_(target.clone()), modes_(modes), own_(own) {}

std::unique_ptr<Target> Basin::clone() const {
  return std::make_unique<Basin>(*target_, modes_, own_);
}

// The mixture is of t densities, whose slow tails keep the edge of a basin soft.
double Basin::log_share(const Vector& position, Vector& gradient) const {
  const auto size = static_cast<double>(position.size());
  const double df = 10.0 + size;
  Vector logs(length(modes_));
  Matrix slopes(position.size(), length(modes_));
  Vector whitened;
  for (Index k = 0; k < length(modes_); ++k) {
    const Metric& metric = modes_[k].at.metric;
    whitened = metric.whiten(position - modes_[k].at.centre);
    const double distance = whitened.squaredNorm();
    logs[k] = modes_[k].height - 0.5 * (df + size) * std::log1p(distance / df);
    slopes.col(k) = -(df + size) / (df + distance) * metric.raw_gradient(whitened);
  }
  logs.array() -= logs.maxCoeff();
  const Vector shares = logs.array().exp();
  gradient += slopes.col(own_);
  for (Index k = 0; k < length(modes_); ++k) gradient -= shares[k] / shares.sum() * slopes.col(k);
  return logs[own_] - std::log(shares.sum());
}

double Basin::log_density(const Vector& position, Vector& gradient) {
  const double value = target_->log_density(position, gradient);
  return value + log_share(position, gradient);
}

Vector Basin::log_densities(const Matrix& positions) {
  Vector values = target_->log_densities(positions);
  Vector unused = Vector::Zero(positions.rows());
  for (Index i = 0; i < values.size(); ++i) values[i] += log_share(positions.col(i), unused);
  return values;
}

HoppingChain::HoppingChain(const Target& target, const std::vector<Mode>& modes, Index first_mode,
                           const NutsOptions& options, Rng& rng,
                           const std::function<void()>& after_transition)
    : modes_(modes), mode_(first_mode), rng_(rng) {
  const auto interlude = [after_transition](Vector& /*position*/) {
    after_transition();
    return false;
  };
  for (Index k = 0; k < length(modes); ++k) {
    chains_.emplace_back(basins_.emplace_back(target, modes, k), modes[k].at.metric,
                         modes[k].at.centre, options, rng, interlude);
  }
}

void HoppingChain::warm_up(Index iterations) {
  for (Chain& chain : chains_) chain.warm_up(iterations);
  // Lets a chain leave a light mode that it was started in.
  for (Index i = 0; i < iterations / 4; ++i) advance();
}

Transition HoppingChain::advance() {
  jump();
  return chains_[mode_].advance();
}

// The target may be the present mode, or two like modes would alternate in step with thinning.
void HoppingChain::jump() {
  const Index next = rng_.below(length(modes_));
  if (next == mode_) return;
  const Mode& from = modes_[mode_];
  const Mode& to = modes_[next];
  const Matrix standard = solve_lower(from.root, position() - from.at.centre);
  const Vector landing = to.at.centre + product(view(to.root), view(standard));
  const double log_ratio = basins_[next].log_densities(landing)[0] + to.log_volume -
                           chains_[mode_].log_density() - from.log_volume;
  if (log_ratio + rng_.exponential() > 0.0) {
    mode_ = next;
    chains_[mode_].move_to(landing);
  }
}

}  // namespace bayesift
