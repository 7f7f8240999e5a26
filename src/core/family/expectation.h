// What a projection maximises: a family's log density, averaged over a reference distribution of
// each row's response. Up to a constant it is minus the Kullback-Leibler divergence.
#pragma once

#include <utility>

#include "core/family/family.h"

namespace bayesift {

// Immutable, so threads may share one. As it stands it serves a family whose score is linear in
// the response, and whose auxiliary parameters, if any, are projected in closed form.
class Expectation {
 public:
  // The reference has the `means`, for one trial, and `aux`. It borrows from `family` and `rows`.
  Expectation(const Family& family, const Observations& rows, Buffer means, const Aux& aux)
      : family_(family), aux_(aux), y_(std::move(means)), log_y_(y_.size()), rows_(rows) {
    for (Index i = 0; i < rows.size; ++i) y_[i] *= rows.trials[i];
    log_anchors(y_.data(), rows.size, log_y_.data());
    rows_.y = y_.data();
    rows_.log_y = log_y_.data();
  }
  Expectation(const Expectation&) = delete;
  Expectation& operator=(const Expectation&) = delete;
  virtual ~Expectation() = default;

  const Aux& reference_aux() const { return aux_; }
  double reference_mean(Index row) const { return y_[row] / rows_.trials[row]; }

  // The terms that involve eta. Both derivatives must be asked for.
  virtual LogLikelihood score(const double* eta, const Aux& aux, const RowDerivatives& out) const {
    return family_.score(rows_, eta, aux, out);
  }
  // The other terms, up to a constant.
  virtual LogLikelihood normalizer(const Aux& /*aux*/) const { return {}; }
  // Past these values an auxiliary parameter no longer changes the distribution.
  virtual Aux ceiling() const { return {1e300, 1e300}; }

 protected:
  const Family& family() const { return family_; }
  // With the reference's means as responses.
  const Observations& rows() const { return rows_; }

 private:
  const Family& family_;
  Aux aux_;
  Buffer y_;
  Buffer log_y_;
  Observations rows_;
};

}  // namespace bayesift
