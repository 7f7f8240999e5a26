// A chain for a density with several modes, which visits each in proportion to its mass.
#pragma once

#include <deque>
#include <vector>

#include "core/nuts/chain.h"
#include "core/nuts/several_modes.h"

namespace bayesift {

// The density times the share r_k(x) that mode k has of a mixture about all the modes. The shares
// sum to one, so a position drawn together with its k follows the density itself.
class Basin final : public Target {
 public:
  Basin(const Target& target, const std::vector<Mode>& modes, Index own);
  std::unique_ptr<Target> clone() const override;
  double log_density(const Vector& position, Vector& gradient) override;
  Vector log_densities(const Matrix& positions) override;

 private:
  double log_share(const Vector& position, Vector& gradient) const;

  std::unique_ptr<Target> target_;
  const std::vector<Mode>& modes_;
  Index own_;
};

// Alternates NUTS within a basin, tuned to it, with a Metropolis-Hastings jump to the matching
// point of another.
class HoppingChain {
 public:
  // `after_transition` is called once for each, in warm-up too.
  HoppingChain(const Target& target, const std::vector<Mode>& modes, Index first_mode,
               const NutsOptions& options, Rng& rng, const std::function<void()>& after_transition);

  // In every basin.
  void warm_up(Index iterations);
  Transition advance();
  const Vector& position() const { return chains_[mode_].position(); }
  Index mode() const { return mode_; }

 private:
  void jump();

  const std::vector<Mode>& modes_;
  std::deque<Basin> basins_;
  std::deque<Chain> chains_;
  Index mode_;
  Rng& rng_;
};

}  // namespace bayesift
