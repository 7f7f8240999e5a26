// The posterior of a GLM on unconstrained coordinates.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/glm/jumps.h"
#include "core/glm/level_block.h"
#include "core/glm/likelihood.h"
#include "core/glm/shrinkage.h"
#include "core/glm/transform.h"
#include "core/nuts/mode.h"
#include "core/prior/scalar_prior.h"

namespace bayesift {

// A coefficient with a coordinate of its own. One that is in a block has a flat prior here.
struct FreeCoefficient {
  Index column;
  ScalarPrior prior;
  HeavyTail tail;
  double peak;  // about where a prior of the user's own is highest; NaN for any other
  bool log_concave;
};

struct NormalBlock {
  std::vector<Index> columns;
  Vector mean;
  Matrix precision;
  bool scales_with_noise;
};

struct ShrinkageBlock {
  std::vector<Index> columns;
  ShrinkagePointer prior;
};

struct GlmPrior {
  // Every column is in exactly one of these two.
  std::vector<FreeCoefficient> free;
  std::vector<ShrinkageBlock> shrunk;
  std::vector<NormalBlock> normal;
  std::vector<LevelBlock> levels;
  std::vector<ScalarPrior> aux;
  // Whether the intercept's prior is on the linear predictor at the columns' means.
  bool centred_intercept = false;
};

struct GlmScales {
  bool intercept;   // if so it is column 0, and the first free coefficient
  Vector x_centre;  // zero for the intercept, and for every column of a model without one
  Vector x_scale;
  double location;  // a rough value of the linear predictor
  double scale;     // and its rough spread
  double noise;     // a response's sd on the link scale; zero if that is the first aux parameter
  double rows;      // their total weight
  Aux aux_start;
};

struct GlmModel {
  const Family* family;
  GlmData data;
  std::shared_ptr<const Likelihood> likelihood;
  GlmPrior prior;
  GlmScales scales;
};

// Coordinates, in order: the free coefficients; the auxiliary parameters that are not fixed; then
// for each shrinkage block its coefficients (see PartialCentring) and hyperparameters. An
// untransformed intercept's coordinate is the linear predictor at the means, which is well
// conditioned however far the columns are from zero.
class Posterior final : public Target {
 public:
  // Without `jacobian`, the mode is that of the parameters and not of the coordinates.
  Posterior(const GlmModel& model, bool jacobian);
  std::unique_ptr<Target> clone() const override { return std::make_unique<Posterior>(*this); }
  double log_density(const Vector& position, Vector& gradient) override;
  Vector log_densities(const Matrix& positions) override;

  Index dimension() const { return dimension_; }
  // The null model, with rough scales. With `loose`, shrinkage priors start by shrinking nothing.
  Approximation start(bool loose) const;
  // With the intercept at the means.
  Vector coefficients_at(const Vector& position);
  // `position`, moved to such coefficients and any given `aux`, or as near as bounds allow.
  Vector place(Vector position, const Vector& coefficients, const std::optional<Aux>& aux);
  // Matches the partial centring to the data's precision at `position`, which it carries over.
  void recentre(Vector& position);
  // Runs `jumps` on each horseshoe block. No prior may link a slope to the printed intercept.
  void jump(Vector& position, Jumps& jumps, Index sweeps, Rng& rng);
  // Metropolis-Hastings moves that scale the shrunk coefficients and their priors together. Near
  // separation that is the posterior's longest direction.
  void stretch(Vector& position, Index moves, Rng& rng);
  // Writes the coefficients, then the auxiliary parameters, `stride` apart.
  void write_parameters(const Vector& position, double* out, Index stride);

 private:
  struct Coordinate {
    Transform transform;
    Transform::Mapped mapped;
    double prior_slope;
  };
  struct ShrinkageState {
    Index first;  // coordinate
    Buffer work;
  };

  double log_noise() const;
  PartialCentring centring(Index block, const Vector& position);
  double forward(const Vector& position);
  double forward_shrinkage(const Vector& position);
  double forward_priors();
  double carry_over(const Vector& coefficients, Vector& position);
  void backward(const Vector& position, const Aux& aux_slope, Vector& gradient);
  double backward_shrinkage(const Vector& position, Vector& gradient);

  const GlmModel& model_;
  double jacobian_weight_;
  Index dimension_ = 0;
  double log_information_;
  std::vector<Coordinate> free_;
  std::vector<Coordinate> free_aux_;
  std::vector<Index> aux_of_coordinate_;
  std::vector<ShrinkageState> shrunk_;

  // The state that forward() leaves for backward().
  Vector coefficients_;  // with the intercept at the means
  double intercept_ = 0.0;
  Aux aux_{};
  Vector slopes_;        // of the likelihood
  Vector prior_slopes_;  // of the normal and level blocks, in the printed coefficients
  double noise_slope_ = 0.0;
  Buffer scratch_;
};

}  // namespace bayesift
