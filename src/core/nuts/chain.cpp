#include "core/nuts/chain.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace bayesift {
namespace {

// Dual averaging of the log step size (Hoffman and Gelman 2014, section 3.2). It is damped more
// than theirs, because every window starts from a step that is already about right.
class StepSizeTuner {
 public:
  StepSizeTuner(double step_size, double target)
      : target_(target), anchor_(std::log(step_size)), average_(anchor_) {}

  double next(double acceptance) {
    count_ += 1.0;
    shortfall_ += (target_ - acceptance - shortfall_) / (count_ + 10.0);
    const double log_step =
        anchor_ - std::sqrt(count_) * shortfall_ / (0.75 * (1.0 - target_) + 0.02);
    average_ += (log_step - average_) * std::pow(count_, -0.75);
    return std::exp(log_step);
  }
  double settled() const { return std::exp(average_); }

 private:
  double target_;
  double anchor_;
  double average_;
  double count_ = 0.0;
  double shortfall_ = 0.0;
};

}  // namespace

Chain::Chain(Target& target, Metric metric, const Vector& start, const NutsOptions& options,
             Rng& rng, Interlude interlude)
    : metric_(std::move(metric)),
      options_(options),
      trajectory_(target, metric_, rng),
      interlude_(std::move(interlude)),
      point_{start, {}, 0.0} {
  trajectory_.evaluate(point_);
  find_step_size();
}

Transition Chain::advance(int max_depth) {
  const Transition transition = trajectory_.advance(point_, step_size_, max_depth);
  if (interlude_(point_.position)) trajectory_.evaluate(point_);
  return transition;
}

void Chain::move_to(const Vector& position) {
  point_.position = position;
  trajectory_.evaluate(point_);
}

// Shrinks a long step until a few short trajectories in a row are mostly accepted.
void Chain::find_step_size() {
  step_size_ = 1.0;
  for (int good = 0, tries = 0; good < 3 && tries < 100; ++tries) {
    Point probe = point_;
    const bool accepted = trajectory_.advance(probe, step_size_, 2).acceptance > 0.6;
    good = accepted ? good + 1 : 0;
    if (!accepted) step_size_ *= 0.6;
  }
}

void Chain::tune_window(Index iterations, int max_depth, bool adapt_metric) {
  constexpr Index kFewestDraws = 10;
  StepSizeTuner tuner(step_size_,
                      adapt_metric ? std::min(options_.acceptance, 0.85) : options_.acceptance);
  Matrix positions(metric_.dimension(), adapt_metric ? iterations : 0);
  Matrix gradients(positions.rows(), positions.cols());
  for (Index i = 0; i < iterations; ++i) {
    step_size_ = tuner.next(advance(max_depth).acceptance);
    if (!adapt_metric) continue;
    positions.col(i) = point_.position;
    gradients.col(i) = point_.gradient;
  }
  step_size_ = tuner.settled();
  if (positions.cols() < kFewestDraws) return;
  metric_.adapt(positions, std::move(gradients), options_.dense && iterations > positions.rows());
  trajectory_.evaluate(point_);
  find_step_size();
}

// Three growing windows refit the metric, the early ones on short trajectories; the last quarter
// tunes only the step size.
void Chain::warm_up(Index iterations) {
  constexpr std::array<Index, 3> kPercents = {10, 20, 45};
  Index left = iterations;
  int depth = 7;
  for (const Index percent : kPercents) {
    const Index window = iterations * percent / 100;
    tune_window(window, std::min(depth, options_.max_depth), true);
    left -= window;
    depth += 2;
  }
  tune_window(left, options_.max_depth, false);
}

}  // namespace bayesift
