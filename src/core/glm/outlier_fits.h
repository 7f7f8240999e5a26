// Least-squares fits that each trust other rows. Under heavy-tailed noise, any may be near a mode.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/parallel.h"
#include "core/glm/posterior.h"

namespace bayesift {

struct OutlierFit {
  Vector coefficients;  // with the intercept at the means
  double noise;         // a typical residual
};

// The fit of all the rows, and fits that leave out remote rows, rows on one side of the `known`
// fit, or all but a random few (as in Rousseeuw and Van Driessen 2006).
std::vector<OutlierFit> subset_fits(const GlmModel& model, const Vector& known, std::uint64_t seed,
                                    const Executor& executor);

// The `known` fit, moved through each of its outliers that few other rows speak against, such as
// one of a rare level.
std::vector<Vector> fits_through_outliers(const GlmModel& model, const Vector& known);

}  // namespace bayesift
