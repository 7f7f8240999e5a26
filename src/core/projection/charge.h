// What a unit's gain is worth on new rows. Each column also fits noise: the reference's, as far as
// the reference left it unshrunk, and that of the terms still left out.
#pragma once

#include <vector>

#include "core/projection/path.h"
#include "core/projection/projector.h"

namespace bayesift::projection {

struct UnitNoise {
  double rank = 1.0;
  double unshrunk = 1.0;  // 1 under a flat prior, and 0 when the reference has shrunk enough
};

// By unit. `link` holds some of the reference's link-scale draws, column-major, rows by draws.
std::vector<UnitNoise> measure_noise(const Problem& problem, const Expectation& target,
                                     const MatrixView& link);

// Converts gains to ELPD, and charges for columns, at one submodel.
class Charges {
 public:
  // `projector` is evaluated at the submodel.
  Charges(const Problem& problem, const std::vector<UnitNoise>& noise, const Expectation& target,
          const Projector& projector);

  // From a rise in a fit's value.
  double elpd(double gain) const;
  // The share of the gap that some columns explain: from the gain that one Newton step gives them,
  // or from their squared gradient if they are orthonormal.
  double explained_by_step(double gain) const { return 2.0 * gain / pearson_; }
  double explained_by_gradient(double squares) const { return squares / most_squared_gradient_; }
  // In ELPD, for the unit's bid. Every unit's first column costs 1, so one-column units keep their
  // order.
  double charge(const Path& path, Index unit, double explained) const;

 private:
  const Problem& problem_;
  const std::vector<UnitNoise>& noise_;
  double room_;           // rows less columns
  double pearson_ = 0.0;  // the gap's chi-square, in the units of a fit's value
  double most_squared_gradient_ = 0.0;
  double variance_ = 1.0;   // the dispersion, where a fit's value leaves it out
  double gap_share_ = 0.0;  // the gap's variance over the submodel's
};

}  // namespace bayesift::projection
