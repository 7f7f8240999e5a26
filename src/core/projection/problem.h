// What every projection of one reference shares: the rows, the candidate columns and the penalty.
#pragma once

#include <vector>

#include "core/predictive/predictive.h"

namespace bayesift::projection {

using Indices = std::vector<Index>;

// Raises a Hessian's diagonal, so that collinear columns have a step but the optimum stays put.
constexpr double kDamping = 1e-11;

// A block of adjacent columns that enter a submodel together.
struct Unit {
  Index first, count;
};

// The columns of a product or power, and those of its lower-order terms, which every submodel that
// holds it holds too.
struct Product {
  Unit columns;
  Indices lower;
};

struct Candidates {
  MatrixView x;  // with an intercept, its column comes first; then each unit's columns
  const double* offset;
  bool intercept;
  std::vector<Unit> units;
  std::vector<Product> products;  // each after those among its lower-order terms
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
  // `weights` replaces the rows' frequencies, and a row with none is dropped. It borrows from
  // `candidates`.
  Problem(const Predictive& reference, const Candidates& candidates, double penalty,
          const double* weights = nullptr);

  const Family& family() const { return family_; }
  Observations rows() const { return rows_.view(); }
  // The sum of the rows' frequencies.
  double total() const { return total_; }
  // From a value for each of the reference's rows, those of the rows here.
  Buffer gather(const double* values) const;
  const double* offset() const { return offset_.data(); }
  bool has_intercept() const { return candidates_.intercept; }
  const std::vector<Unit>& units() const { return candidates_.units; }
  // Centred, if there is an intercept, freed of lower-order terms, and scaled, so that no shift or
  // change of units alters it. A column with nothing left is zero.
  MatrixView x() const;
  MatrixView x(const Unit& unit) const { return x().column_block(unit.first, unit.count); }

  // The intercept's column, then those of `units`.
  Indices columns(const Indices& units) const;
  // The objective loses ridge * coefficient^2 / 2.
  double ridge(Index column) const;
  // The size of an ordinary change in the linear predictor.
  double reach() const { return reach_; }
  // The least change in the objective that rounding error can't hide.
  double rounding() const { return rounding_; }
  // How many auxiliary parameters have no closed form and are not held at the reference's value.
  Index searched_aux() const { return searched_aux_; }

  // A starting point for `count` columns.
  Fit start(Index count, const Aux& aux) const;
  // The coefficients of `columns`, which rise, in the units of the data.
  Buffer unscale(const Indices& columns, Buffer coefficients) const;
  // Makes each unit's columns orthonormal, after which unscale() no longer applies.
  void whiten_units();

 private:
  void standardize();
  void free_product(const Product& product);
  void measure_response(const Aux& aux, double penalty);
  double* column(Index j) { return x_.data() + j * x().col_stride; }

  const Family& family_;
  const Candidates& candidates_;
  Indices kept_;
  ObservationTable rows_;
  Buffer offset_;
  Buffer shares_;  // of all the trials, by row
  Buffer x_;
  Buffer centres_;
  Buffer inverse_scales_;
  // By product: what was taken from its columns, as their lower-order columns' coefficients.
  std::vector<Buffer> removed_;
  Index searched_aux_ = 0;
  double total_ = 0.0;
  double level_ = 0.0;
  double rounding_ = 0.0;
  double reach_ = 1.0;
  double least_ridge_ = 0.0;
  double ridge_ = 0.0;
};

// The geometric means of the draws, under `weights` or else equal ones.
Aux typical_aux(const AuxDraws& aux, const double* weights = nullptr);

}  // namespace bayesift::projection
