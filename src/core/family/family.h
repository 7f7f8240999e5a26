// A response distribution with its link. A family holds no data and no parameters, so folds,
// projections and threads can share one.
//
// Each log density is split in two: the `score`, which holds every term that involves the linear
// predictor eta, and the `normalizer`, which holds the rest.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "core/family/observations.h"
#include "core/random/rng.h"

namespace bayesift {

// The positive auxiliary parameters, in the order that R names them. Unused entries are ignored.
constexpr Index kMaxAux = 2;
using Aux = std::array<double, kMaxAux>;

// Draws of the auxiliary parameters: one contiguous column for each that the family has.
struct AuxDraws {
  MatrixView values;
  Aux operator[](Index draw) const {
    return {values.cols > 0 ? values(draw, 0) : 1.0, values.cols > 1 ? values(draw, 1) : 1.0};
  }
};

// A weighted sum over rows, and its derivatives in the logarithms of the auxiliary parameters.
struct LogLikelihood {
  double value = 0.0;
  Aux aux_slope = {};
};

// Optional outputs of score(), one value a row, each times the row's weight.
struct RowDerivatives {
  double* slope = nullptr;      // in eta
  double* curvature = nullptr;  // minus the second derivative, or a positive bound; needs `slope`
};

struct FamilyKernels {
  LogLikelihood (*score)(const Observations&, const double*, const Aux&, const RowDerivatives&);
  LogLikelihood (*normalizer)(const Observations&, const Aux&);
  void (*log_density)(const Observation&, const double*, Index, const AuxDraws&, double*);
  void (*mean)(const double*, Index, double*);
};

struct FamilyTraits {
  Index aux_count;
  bool discrete;
  // Whether the score is -(y - eta)^2 times a constant, so that sufficient statistics exist.
  bool quadratic;
};

class Expectation;
using ExpectationPointer = std::unique_ptr<const Expectation>;

class Family {
 public:
  Family(const FamilyKernels& kernels, const FamilyTraits& traits)
      : kernels_(kernels), traits_(traits) {}
  virtual ~Family() = default;

  const FamilyTraits& traits() const { return traits_; }

  // Many rows under one set of parameters.
  LogLikelihood score(const Observations& rows, const double* eta, const Aux& aux,
                      const RowDerivatives& derivatives = {}) const {
    return kernels_.score(rows, eta, aux, derivatives);
  }
  LogLikelihood normalizer(const Observations& rows, const Aux& aux) const {
    return kernels_.normalizer(rows, aux);
  }
  // Fewer rows with the same normalizer, up to a constant.
  ObservationTable tally(const Observations& rows) const;

  // One row under many draws: the full, unweighted log density. `out` may be `eta`.
  void log_density(const Observation& row, const double* eta, Index draws, const AuxDraws& aux,
                   double* out) const {
    kernels_.log_density(row, eta, draws, aux, out);
  }

  // The inverse link: the mean of one trial. `out` may be `eta`.
  void mean(const double* eta, Index count, double* out) const { kernels_.mean(eta, count, out); }
  double mean(double eta) const {
    mean(&eta, 1, &eta);
    return eta;
  }
  virtual double link(double mean) const = 0;

  // The distribution of a new response, given the mean of one trial.
  virtual double variance(double mean, double trials, const Aux& aux) const = 0;
  virtual double cdf(const Observation& at, double mean, const Aux& aux) const = 0;
  virtual double simulate(double mean, double trials, const Aux& aux, Rng& rng) const = 0;

  // The log density, averaged over responses from this family with these means and `aux`.
  virtual ExpectationPointer expect(const Observations& rows, Buffer means, const Aux& aux) const;

 private:
  FamilyKernels kernels_;
  FamilyTraits traits_;
};

using FamilyPointer = std::unique_ptr<const Family>;

// Throws std::invalid_argument for a pair that is not in the table.
FamilyPointer make_family(const std::string& name, const std::string& link);

}  // namespace bayesift
