// Draws from a GLM's posterior, and finds its mode.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/glm/collapsed.h"
#include "core/math/order.h"
#include "core/nuts/chain.h"

namespace bayesift {

struct GlmOptions {
  std::vector<int> chains;  // their numbers, which choose their random streams
  Index draws;
  Index warmup;
  Index thin;
  Index sweeps;  // of horseshoe jumps after each NUTS transition
  NutsOptions nuts;
  bool from_mode;     // start from the normal approximation at the mode, not from the null model
  bool seek_modes;    // and look for others
  bool has_outliers;  // whether the family lets rows disagree, and so make modes
  bool independence;  // use independence Metropolis-Hastings if it proves efficient
  bool slice;         // use elliptical slice sampling
  std::uint64_t seed;
  std::optional<ReducedRegression> reduced;  // if given, use the collapsed Gibbs sampler
};

// Of the transitions after warm-up.
struct ChainReport {
  double divergences = 0.0;
  double saturations = 0.0;     // trajectories that the limit on depth cut short
  double bfmi = kNaN;           // of NUTS in one basin (Betancourt 2016)
  double evaluations = 0.0;     // of the density
  double switches = 0.0;        // between modes
  double lighter_visits = 0.0;  // the share spent outside the heaviest mode
};

struct GlmReport {
  std::vector<ChainReport> chains;
  const char* method;
  std::vector<double> mode_log_masses;  // by Laplace's method, heaviest first; none if not sought
  bool has_all_modes = true;            // false if there were too many to follow
};

// Writes a column-major matrix with a row for each draw, one chain after another, and a column for
// each coefficient and auxiliary parameter.
GlmReport sample_glm(const GlmModel& model, const GlmOptions& options, const Executor& executor,
                     double* out);

// The normal approximation at the mode, for each coefficient with the intercept at the means.
// It is that of the coordinate, so it means little under a prior that has bounds or heavy tails.
std::vector<Moments> approximate_glm(const GlmModel& model, const Executor& executor);

// Writes the parameters at the mode; false if none was found.
bool find_glm_mode(const GlmModel& model, const Executor& executor, double* out);

}  // namespace bayesift
