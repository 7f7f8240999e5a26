// The one description of response rows that every algorithm shares.
#pragma once

#include "core/base/buffer.h"
#include "core/base/views.h"

namespace bayesift {

struct Observation {
  double y = 0.0;
  double trials = 1.0;
};

// A view of rows. Offsets are not here: they belong to the linear predictor.
struct Observations {
  Index size = 0;
  const double* y = nullptr;        // successes for the binomial; a projection's may be fractional
  const double* log_y = nullptr;    // log(y) where y > 0, else 0: see log_anchors()
  const double* trials = nullptr;   // 1 outside the binomial
  const double* weights = nullptr;  // frequencies

  Observation operator[](Index row) const { return {y[row], trials[row]}; }
  Observations block(Index first, Index count) const {
    return {count, y + first, log_y + first, trials + first, weights + first};
  }
};

// Log-link densities are written about log(y), which keeps their digits when y is huge.
void log_anchors(const double* y, Index count, double* log_y);

// Owns the columns behind an Observations view.
class ObservationTable {
 public:
  ObservationTable() = default;
  ObservationTable(Buffer y, Buffer trials, Buffer weights);
  Observations view() const {
    return {length(y_), y_.data(), log_y_.data(), trials_.data(), weights_.data()};
  }

 private:
  Buffer y_;
  Buffer log_y_;
  Buffer trials_;
  Buffer weights_;
};

}  // namespace bayesift
