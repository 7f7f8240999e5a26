// Each draw's weighted mean over the rows.
#pragma once

#include <vector>

#include "core/predictive/predictive.h"

namespace bayesift {

// Of the mean response, or else of the linear predictor. The rows' weights must sum to 1.
std::vector<double> average_rows(const Predictive& model, bool of_mean, const Executor& executor);

}  // namespace bayesift
