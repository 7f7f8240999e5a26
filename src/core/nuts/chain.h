// A Markov chain: warm-up, which tunes the step size and metric, then fixed transitions.
#pragma once

#include <functional>

#include "core/nuts/trajectory.h"

namespace bayesift {

struct NutsOptions {
  double acceptance = 0.8;
  int max_depth = 10;
  bool dense = true;  // whether warm-up may learn correlations
};

class Chain {
 public:
  // Called after every transition. It may apply a move of its own that keeps the target invariant,
  // and returns whether it did.
  using Interlude = std::function<bool(Vector& position)>;

  // The density must be finite at `start`.
  Chain(Target& target, Metric metric, const Vector& start, const NutsOptions& options, Rng& rng,
        Interlude interlude);
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  void warm_up(Index iterations);
  Transition advance() { return advance(options_.max_depth); }
  const Vector& position() const { return point_.position; }
  double log_density() const { return point_.log_density; }
  const Metric& metric() const { return metric_; }
  void move_to(const Vector& position);

 private:
  Transition advance(int max_depth);
  void find_step_size();
  void tune_window(Index iterations, int max_depth, bool adapt_metric);

  Metric metric_;
  NutsOptions options_;
  Trajectory trajectory_;
  Interlude interlude_;
  Point point_;
  double step_size_ = 0.5;
};

}  // namespace bayesift
