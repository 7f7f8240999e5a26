#include "core/glm/starts.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "core/glm/outlier_fits.h"

namespace bayesift {
namespace {

std::vector<Vector> outlier_starts(const GlmModel& model, Posterior& posterior, const Vector& mode,
                                   std::uint64_t seed, const Executor& executor) {
  constexpr double kHeavyDf = 3.0;
  const Vector null = posterior.start(true).centre;
  std::vector<Vector> starts;
  for (const OutlierFit& fit :
       subset_fits(model, posterior.coefficients_at(mode), seed, executor)) {
    const Aux aux = {std::max(fit.noise, 1e-9 * model.scales.scale), kHeavyDf};
    starts.push_back(posterior.place(null, fit.coefficients, aux));
  }
  return starts;
}

// Where the priors would have the coefficients, and where the data alone would.
std::vector<Vector> conflict_starts(const GlmModel& model, Posterior& posterior,
                                    const Approximation& mode, const Executor& executor) {
  const Vector null = posterior.start(true).centre;
  Vector believed = posterior.coefficients_at(null);
  GlmModel unbelieving = model;
  unbelieving.prior.normal.clear();
  for (FreeCoefficient& coefficient : unbelieving.prior.free) {
    if (std::isnan(coefficient.peak)) continue;
    believed[coefficient.column] = coefficient.peak;
    coefficient.prior.log_density = named_density("flat", {});
  }
  std::vector<Vector> starts = {posterior.place(null, believed, std::nullopt)};
  if (model.data.x.rows > 0) {
    const Approximation from = {mode.centre, mode.metric};
    starts.push_back(find_mode(Posterior(unbelieving, true), from, executor).centre);
  }
  return starts;
}

// Follows the ridge along which one coefficient moves and the others make up for it, out to
// thousands of standard deviations and through its prior's peak. Returns the high points.
std::vector<Vector> ridge_starts(Posterior& posterior, const Approximation& mode, Index coordinate,
                                 const FreeCoefficient& coefficient) {
  constexpr Index kSteps = 32;
  constexpr double kProbe = 1e-4;
  Vector whitened;
  mode.metric.whiten_gradient(Vector::Unit(mode.centre.size(), coordinate), whitened);
  const Vector centre = posterior.coefficients_at(mode.centre);
  const Vector probed = mode.centre + kProbe * mode.metric.expand(whitened.normalized());
  const Vector ridge = (posterior.coefficients_at(probed) - centre) / kProbe;

  std::vector<double> distances;
  for (Index k = -kSteps; k <= kSteps; ++k) {
    distances.push_back(std::sinh(0.35 * static_cast<double>(k)));
  }
  const double to_peak =
      (coefficient.peak - centre[coefficient.column]) / ridge[coefficient.column];
  if (std::isfinite(to_peak)) distances.push_back(to_peak);
  std::sort(distances.begin(), distances.end());
  Matrix points(mode.centre.size(), length(distances));
  for (Index i = 0; i < points.cols(); ++i) {
    points.col(i) = posterior.place(mode.centre, centre + distances[i] * ridge, std::nullopt);
  }
  const Vector heights = posterior.log_densities(points);
  std::vector<Vector> starts;
  for (Index i = 1; i + 1 < heights.size(); ++i) {
    if (heights[i] > heights[i - 1] && heights[i] >= heights[i + 1] && std::abs(distances[i]) > 1) {
      starts.emplace_back(points.col(i));
    }
  }
  return starts;
}

void append(std::vector<Vector>& starts, std::vector<Vector> more) {
  std::move(more.begin(), more.end(), std::back_inserter(starts));
}

}  // namespace

ModeSearch find_glm_modes(const GlmModel& model, const Posterior& posterior,
                          const Approximation& first, bool has_outliers, std::uint64_t seed,
                          const Executor& executor) {
  const std::vector<FreeCoefficient>& free = model.prior.free;
  Posterior own(posterior);
  std::vector<Vector> starts;
  const auto is_given = [](const FreeCoefficient& x) { return !std::isnan(x.peak); };
  if (std::any_of(free.begin(), free.end(), is_given)) {
    starts = conflict_starts(model, own, first, executor);
  }
  if (has_outliers) append(starts, outlier_starts(model, own, first.centre, seed, executor));
  const auto nearby = [&](const Approximation& mode) {
    std::vector<std::vector<Vector>> each(free.size());
    parallel_for(executor, length(free), [&](Index i, Worker& /*worker*/) {
      if (free[i].log_concave) return;
      Posterior scanner(posterior);
      each[i] = ridge_starts(scanner, mode, i, free[i]);
    });
    std::vector<Vector> all;
    for (std::vector<Vector>& some : each) append(all, std::move(some));
    if (!has_outliers) return all;
    for (const Vector& fit : fits_through_outliers(model, own.coefficients_at(mode.centre))) {
      all.push_back(own.place(mode.centre, fit, std::nullopt));
    }
    return all;
  };
  return find_modes(posterior, first, std::move(starts), nearby, executor);
}

}  // namespace bayesift
