// The predictive distribution of one row: a mixture of the family over the posterior draws.
#pragma once

#include <vector>

#include "core/predictive/predictive.h"

namespace bayesift {

// Quantiles come from inverting the mixture's distribution function, so they carry no simulation
// noise. Draws whose means and auxiliary parameters are close for the noise are merged first;
// that moves a quantile by about 0.2% of the predictive sd.
// Keeps scratch space, so each thread needs its own.
class Mixture {
 public:
  Mixture(const Family& family, const AuxDraws& aux, Index draws);
  RowSummary summarize(const double* eta, double trials, double level);

 private:
  struct Component {
    double weight = 0.0;
    double mean = 0.0;
  };

  double noise_at(double eta) const { return link_noise(family_, eta, trials_, group_aux_[0]); }
  void merge_draws(const double* eta);
  double normal_score(double y) const;
  double quantile(double probability, double centre, double spread) const;

  const Family& family_;
  AuxDraws aux_;
  Index draws_;
  std::vector<Index> group_of_draw_;
  std::vector<Aux> group_aux_;

  double trials_ = 1.0;
  Buffer means_;
  std::vector<Component> cells_;
  std::vector<std::pair<Component, Aux>> components_;
};

}  // namespace bayesift
