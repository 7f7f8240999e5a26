// Draws from a GLM's posterior, and finds its mode.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/glm/collapsed.h"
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
  bool independence;  // use independence Metropolis-Hastings if it proves efficient
  std::uint64_t seed;
  std::optional<ReducedRegression> reduced;  // if given, use the collapsed Gibbs sampler
};

struct ChainReport {
  double divergences = 0.0;
  double evaluations = 0.0;  // of the density, after warm-up
};

struct GlmReport {
  std::vector<ChainReport> chains;
  const char* method;
};

// Writes a column-major matrix with a row for each draw, one chain after another, and a column for
// each coefficient and auxiliary parameter.
GlmReport sample_glm(const GlmModel& model, const GlmOptions& options, const Executor& executor,
                     double* out);

// Writes the parameters at the mode; false if none was found.
bool find_glm_mode(const GlmModel& model, const Executor& executor, double* out);

}  // namespace bayesift
