// Where the other modes of a GLM's posterior may be.
#pragma once

#include <cstdint>

#include "core/glm/posterior.h"
#include "core/nuts/several_modes.h"

namespace bayesift {

// Modes arise where the prior and the data disagree and, if `has_outliers`, where the rows do.
// `posterior` is that of `model`, and `first` is one of its modes.
ModeSearch find_glm_modes(const GlmModel& model, const Posterior& posterior,
                          const Approximation& first, bool has_outliers, std::uint64_t seed,
                          const Executor& executor);

}  // namespace bayesift
