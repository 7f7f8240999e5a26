// What a projection would predict for each row, had one copy of that row been left out of it.
#pragma once

#include <vector>

#include "core/projection/projector.h"

namespace bayesift::projection {

// One Newton step on the other rows, which is exact for a quadratic family. All draws share the
// leverages of one central projection, scaled to their own curvature.
class RowOut {
 public:
  // `projector` is evaluated at the central projection onto `columns`.
  RowOut(const Problem& problem, const Indices& columns, const Projector& projector);

  // Reads a projection from a settled projector.
  void read(const Projector& projector, const Fit& fit);
  // The change in the row's linear predictor when it is left out.
  double shift(Index row) const {
    return lone_place_[row] < 0 ? -scale_ * variances_[row] * slope_[row] : lone_shift(row);
  }
  // The same, but limited, so that one outlying row can't set the dispersion of all the others.
  double limited_shift(Index row) const { return -scale_ * limited_[row] * slope_[row]; }
  void add_limited_shifts(double* eta) const;

  // For a quadratic family: the reference's mean less the prediction after a limited shift, and the
  // weighted sum of the squares of these gaps.
  double gap(Index row) const { return inflations_[row] * slope_[row]; }
  double squared_gaps() const;

 private:
  void measure_leverages(const Indices& columns, const Projector& projector);
  // A row that alone determines a direction in the coefficients, such as a level seen once.
  void add_lone(Index row, const MatrixView& x, const CholeskySolver& solver,
                const Indices& columns);
  double lone_shift(Index row) const;

  const Problem& problem_;
  Buffer spreads_;    // x' H^-1 x, where H is the information
  Buffer variances_;  // the same without the row's copy, times that copy's share of its weight
  Buffer limited_;
  Buffer inflations_;   // from a slope to a gap
  Buffer gap_weights_;  // from a squared slope to a weighted squared gap
  double rank_ = 0.0;
  Indices lone_place_;             // by row: a position in lone_maps_, or -1
  std::vector<Buffer> lone_maps_;  // each takes the coefficients to a row's shift
  const double* slope_ = nullptr;
  const double* coefficients_ = nullptr;
  double scale_ = 1.0;
};

}  // namespace bayesift::projection
