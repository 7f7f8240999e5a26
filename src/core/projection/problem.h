// What every projection of one reference shares: the rows, the candidate columns and the penalty.
#pragma once

#include <vector>

#include "core/predictive/predictive.h"

namespace bayesift::projection {

using Indices = std::vector<Index>;

// A block of adjacent columns that enter a submodel together.
struct Unit {
  Index first, count;
};

struct Candidates {
  MatrixView x;  // with an intercept, its column comes first; then each unit's columns
  const double* offset;
  bool intercept;
  std::vector<Unit> units;
};

// One projected draw, on standardised columns.
struct Fit {
  Buffer coefficients;
  Aux aux = {1.0, 1.0};
  double value = 0.0;  // the penalised expected log density
};

class Problem {
 public:
  // `penalty` shrinks the coefficient of an uncorrelated column by about 1 / (1 + penalty).
  Problem(const Predictive& reference, const Candidates& candidates, double penalty);

  const Family& family() const { return family_; }
  const Observations& rows() const { return rows_; }
  const double* offset() const { return candidates_.offset; }
  const std::vector<Unit>& units() const { return candidates_.units; }
  // Centred, if there is an intercept, and scaled. A constant column is zero.
  MatrixView x() const;
  MatrixView x(const Unit& unit) const { return x().column_block(unit.first, unit.count); }

  // The intercept's column, then those of `units`.
  Indices columns(const Indices& units) const;
  // The objective loses ridge * coefficient^2 / 2.
  double ridge(Index column) const;
  // The size of an ordinary change in the linear predictor.
  double reach() const { return reach_; }
  // How many auxiliary parameters have no closed form and are not held at the reference's value.
  Index searched_aux() const { return searched_aux_; }

  // A starting point for `count` columns.
  Fit start(Index count, const Aux& aux) const;
  // The coefficients of `columns` in the units of the data.
  Buffer unscale(const Indices& columns, Buffer coefficients) const;
  // Makes each unit's columns orthonormal, after which unscale() no longer applies.
  void whiten_units();

 private:
  void standardize();
  void measure_response(const Aux& aux, double penalty);

  const Family& family_;
  Observations rows_;
  Candidates candidates_;
  Buffer shares_;  // of all the trials, by row
  Buffer x_;
  Buffer centres_;
  Buffer inverse_scales_;
  Index searched_aux_ = 0;
  double level_ = 0.0;
  double reach_ = 1.0;
  double least_ridge_ = 0.0;
  double ridge_ = 0.0;
};

// The geometric means of the draws, under `weights` or else equal ones.
Aux typical_aux(const AuxDraws& aux, const double* weights = nullptr);

}  // namespace bayesift::projection
