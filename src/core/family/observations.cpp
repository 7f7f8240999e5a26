#include "core/family/observations.h"

#include <utility>

#include "core/simd/array.h"

namespace bayesift {

void log_anchors(const double* y, Index count, double* log_y) {
  for (Index i = 0; i < count; ++i) log_y[i] = y[i] > 1e-300 ? y[i] : 1.0;
  simd::log(log_y, count, log_y);
}

ObservationTable::ObservationTable(Buffer y, Buffer trials, Buffer weights)
    : y_(std::move(y)),
      log_y_(y_.size()),
      trials_(std::move(trials)),
      weights_(std::move(weights)) {
  log_anchors(y_.data(), length(y_), log_y_.data());
}

}  // namespace bayesift
