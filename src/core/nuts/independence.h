// Independence Metropolis-Hastings from a normal approximation. It is exact, and when rows far
// outnumber parameters it needs one density a draw, scored in batches, where NUTS needs several
// gradients.
#pragma once

#include <functional>

#include "core/nuts/mode.h"
#include "core/random/rng.h"

namespace bayesift {

// Proposes from a multivariate t, whose tails dominate those of any log-concave posterior.
class IndependenceSampler {
 public:
  // Moves the approximation from the mode to about the mean, then measures how well it proposes.
  IndependenceSampler(const Target& target, Approximation mode, std::uint64_t seed,
                      const Executor& executor);

  // Whether enough proposals are accepted, with none far likelier than the proposal thinks.
  bool efficient() const { return acceptance_ > 0.6 && largest_weight_ < 8.0; }
  // The transitions a draw that make draws nearly independent.
  Index thinning() const;

  // Calls visit(position) after each of `transitions`.
  void run(Target& target, Index transitions, Rng& rng,
           const std::function<void(const Vector&)>& visit) const;

 private:
  struct Batch {
    Matrix positions;
    Vector log_weights;
  };
  Batch propose(Target& target, Index count, Rng& rng) const;

  Approximation proposal_;
  double acceptance_ = 0.0;
  double largest_weight_ = 0.0;  // relative to the mean
};

}  // namespace bayesift
