// The one path from link-scale draws to means, intervals, densities and simulations.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/link_draws.h"
#include "core/family/family.h"

namespace bayesift {

// A model's posterior at some rows. Only densities read the rows' responses.
struct Predictive {
  const LinkDraws& link;
  const Family& family;
  AuxDraws aux;
  Observations rows;
};

enum class Quantity { link, mean, response };

struct RowSummary {
  double estimate, sd, lower, upper;
};

// The posterior mean, standard deviation and central interval of each row's quantity. A response
// is summarised per trial, and without simulation. A level of zero skips the interval.
std::vector<RowSummary> summarize_rows(const Predictive& model, Quantity quantity, double level,
                                       const Executor& executor);

// These two write a column-major draws-by-rows matrix. Only responses use the seed.
void draw_rows(const Predictive& model, Quantity quantity, std::uint64_t seed,
               const Executor& executor, double* out);
void log_density_rows(const Predictive& model, const Executor& executor, double* out);

// The log of each row's posterior predictive density.
std::vector<double> log_predictive_rows(const Predictive& model, const Executor& executor);

// The standard deviation of one response, carried to the link scale.
double link_noise(const Family& family, double eta, double trials, const Aux& aux);

// log(sum(exp(x))). Leaves exp(x) / sum(exp(x)) in `shares`, which may be `x`.
double log_sum_exp(const double* x, Index count, double* shares);

}  // namespace bayesift
