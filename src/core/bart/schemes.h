// How each family reaches a form of leaves.h. Before each sweep, update() draws the auxiliary
// parameter and any latent variables given the trees, and fills the working arrays.
#pragma once

#include "core/bart/ensemble.h"

namespace bayesift::bart {

// A positive parameter, which slice sampling moves on the log scale.
class AuxParameter {
 public:
  // With no prior there is no parameter, and the value is 1.
  AuxParameter(const std::vector<ScalarPrior>& priors, double guess);
  double value() const { return value_; }
  // `information` is roughly the total weight of the rows.
  void update(const std::function<double(double)>& log_likelihood, double information, Rng& rng);

 private:
  ScalarPrior prior_;
  double value_;
};

struct GaussianScheme {
  explicit GaussianScheme(const Problem& problem);
  void update(const Problem& problem, Ensemble& trees, Rng& rng);

  NormalLeaves leaves;
  AuxParameter aux;
  Index updates = 0;
};

// A truncated normal variate for each trial (Albert and Chib 1993), so weights must be whole.
struct ProbitScheme {
  explicit ProbitScheme(const Problem& problem);
  void update(const Problem& problem, Ensemble& trees, Rng& rng);

  NormalLeaves leaves;
  AuxParameter aux;
};

struct ExponentialScheme {
  ExponentialScheme(const Problem& problem, bool two_sided);
  // Sets `eta` from the trees.
  void predict(const Problem& problem, Ensemble& trees);
  // Writes a row whose likelihood is odds^up / (1 + odds)^(up + down).
  void augment(Index row, double up, double down, double odds, Rng& rng);

  ExponentialLeaves leaves;
  AuxParameter aux;
  Buffer eta;
};

struct PoissonScheme : ExponentialScheme {
  explicit PoissonScheme(const Problem& problem) : ExponentialScheme(problem, false) {}
  void update(const Problem& problem, Ensemble& trees, Rng& rng);
};

struct LogitScheme : ExponentialScheme {
  explicit LogitScheme(const Problem& problem) : ExponentialScheme(problem, true) {}
  void update(const Problem& problem, Ensemble& trees, Rng& rng);
};

struct NegbinScheme : ExponentialScheme {
  explicit NegbinScheme(const Problem& problem)
      : ExponentialScheme(problem, true), tally(problem.family.tally(problem.rows)) {}
  void update(const Problem& problem, Ensemble& trees, Rng& rng);

  ObservationTable tally;
  Index updates = 0;
};

}  // namespace bayesift::bart
