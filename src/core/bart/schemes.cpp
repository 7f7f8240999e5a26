#include "core/bart/schemes.h"

#include "core/random/slice.h"
#include "core/simd/array.h"

namespace bayesift::bart {
namespace {

// A standard normal variate above `bound`; in the tail, by Robert's (1995) exponential envelope.
double normal_above(double bound, Rng& rng) {
  if (bound < 0.5) {
    while (true) {
      const double z = bound > 0.0 ? std::abs(rng.normal()) : rng.normal();
      if (z > bound) return z;
    }
  }
  const double rate = 0.5 * (bound + std::hypot(bound, 2.0));
  while (true) {
    const double z = bound + rng.exponential() / rate;
    if (2.0 * rng.exponential() > square(z - rate) || z == bound) return z;
  }
}

RowValues weighted_trials(const Observations& rows) {
  std::vector<double> totals(rows.size);
  for (Index i = 0; i < rows.size; ++i) totals[i] = rows.weights[i] * rows.trials[i];
  return pad_weights(totals.data(), rows.size);
}

// Keeps denormal numbers, which are slow, and overflow out of the working arrays.
float to_working(double x) { return x < 1e-20 ? 0.0F : static_cast<float>(std::min(x, 1e28)); }

}  // namespace

AuxParameter::AuxParameter(const std::vector<ScalarPrior>& priors, double guess)
    : prior_(priors.empty() ? ScalarPrior{{}, 1.0, 1.0} : priors[0]), value_(guess) {
  if (guess <= prior_.lower || guess >= prior_.upper) {
    value_ = prior_.upper < kInf ? 0.5 * (prior_.lower + prior_.upper) : 2.0 * prior_.lower;
  }
}

void AuxParameter::update(const std::function<double(double)>& log_likelihood, double information,
                          Rng& rng) {
  if (prior_.fixed()) return;
  const auto log_density = [&](double log_value) {
    const double x = std::exp(log_value);
    if (x <= prior_.lower || x >= prior_.upper || std::abs(log_value) > 300.0) return -kInf;
    return log_likelihood(x) + prior_.log_density(x).value + log_value;
  };
  const double width = 0.05 + 6.0 / std::sqrt(4.0 + information);
  value_ = std::exp(slice_step(log_density, std::log(value_), width, rng));
}

GaussianScheme::GaussianScheme(const Problem& problem)
    : leaves(weighted_trials(problem.rows), problem.codes.words(), problem.leaf_sd),
      aux(problem.aux_priors, problem.scale) {}

void GaussianScheme::update(const Problem& problem, Ensemble& trees, Rng& rng) {
  // Sweeps keep the residuals up to date, so this only sheds their rounding errors.
  constexpr Index kRefreshInterval = 16;
  const Observations& rows = problem.rows;
  if (updates++ % kRefreshInterval == 0) {
    const float* fit = trees.fit();
    for (Index i = 0; i < rows.size; ++i) {
      const double residual = (rows.y[i] - problem.offset[i]) / problem.scale - fit[i];
      leaves.residuals[i] = static_cast<float>(rows.weights[i] * residual);
    }
  }
  // Trees can fit a step exactly; residuals are never known better than single precision allows.
  constexpr double kLeastVariance = 1e-12;
  const double size = problem.total_weight;
  const double squares = std::max(leaves.sum_squares(trees.all_rows()), kLeastVariance * size);
  aux.update(
      [&](double sigma) {
        return -size * std::log(sigma) - 0.5 * squares * square(problem.scale / sigma);
      },
      size, rng);
  leaves.precision = square(problem.scale / aux.value());
}

ProbitScheme::ProbitScheme(const Problem& problem)
    : leaves(weighted_trials(problem.rows), problem.codes.words(), problem.leaf_sd), aux({}, 1.0) {}

void ProbitScheme::update(const Problem& problem, Ensemble& trees, Rng& rng) {
  const Observations& rows = problem.rows;
  const float* fit = trees.fit();
  for (Index i = 0; i < rows.size; ++i) {
    const double eta = problem.offset[i] + fit[i];
    const auto successes = static_cast<Index>(rows.weights[i] * rows.y[i]);
    const auto trials = static_cast<Index>(rows.weights[i] * rows.trials[i]);
    double total = 0.0;
    for (Index trial = 0; trial < trials; ++trial) {
      const double side = trial < successes ? 1.0 : -1.0;
      total += side * normal_above(-side * eta, rng);
    }
    leaves.residuals[i] = static_cast<float>(total);
  }
}

ExponentialScheme::ExponentialScheme(const Problem& problem, bool two_sided)
    : leaves(two_sided, problem.codes.words(), problem.leaf_sd),
      aux(problem.aux_priors, 1.0),
      eta(problem.rows.size) {}

void ExponentialScheme::predict(const Problem& problem, Ensemble& trees) {
  const float* fit = trees.fit();
  for (Index i = 0; i < length(eta); ++i) eta[i] = problem.offset[i] + fit[i];
}

// With xi ~ Gamma(up + down, rate = 1 + odds), the row's log-likelihood is up * log(odds) -
// xi * odds. Holding xi * odds fixed instead makes it -down * log(odds) - (xi * odds) / odds. The
// form with the smaller linear term loses the least information, so it mixes best.
void ExponentialScheme::augment(Index row, double up, double down, double odds, Rng& rng) {
  const double variate = up + down == 1.0 ? rng.exponential() : rng.gamma(up + down);
  const bool rises = up <= down;
  const float term = to_working(variate / (1.0 + (rises ? 1.0 / odds : odds)));
  leaves.linear[row] = static_cast<float>(rises ? up : -down);
  leaves.rising[row] = rises ? term : 0.0F;
  leaves.falling[row] = rises ? 0.0F : term;
}

void PoissonScheme::update(const Problem& problem, Ensemble& trees, Rng& /*rng*/) {
  const Observations& rows = problem.rows;
  predict(problem, trees);
  simd::exp(eta.data(), rows.size, eta.data());
  for (Index i = 0; i < rows.size; ++i) {
    leaves.linear[i] = static_cast<float>(rows.weights[i] * rows.y[i]);
    leaves.rising[i] = to_working(rows.weights[i] * eta[i]);
  }
}

void LogitScheme::update(const Problem& problem, Ensemble& trees, Rng& rng) {
  const Observations& rows = problem.rows;
  predict(problem, trees);
  simd::exp(eta.data(), rows.size, eta.data());
  for (Index i = 0; i < rows.size; ++i) {
    const double weight = rows.weights[i];
    augment(i, weight * rows.y[i], weight * (rows.trials[i] - rows.y[i]), eta[i], rng);
  }
}

// The shape is drawn with the latent variables integrated out, and they are redrawn at once.
void NegbinScheme::update(const Problem& problem, Ensemble& trees, Rng& rng) {
  // A draw of the shape costs as much as dozens of trees, and it can move no faster than they do.
  constexpr Index kShapeInterval = 5;
  const Observations& rows = problem.rows;
  predict(problem, trees);
  const auto log_likelihood = [&](double shape) {
    return problem.family.score(rows, eta.data(), {shape, 1.0}).value +
           problem.family.normalizer(tally.view(), {shape, 1.0}).value;
  };
  if (updates++ % kShapeInterval == 0) aux.update(log_likelihood, problem.total_weight, rng);
  simd::exp(eta.data(), rows.size, eta.data(), 1.0, -std::log(aux.value()));
  for (Index i = 0; i < rows.size; ++i) {
    augment(i, rows.weights[i] * rows.y[i], rows.weights[i] * aux.value(), eta[i], rng);
  }
}

}  // namespace bayesift::bart
