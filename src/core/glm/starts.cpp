#include "core/glm/starts.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "core/math/cholesky_solver.h"

namespace bayesift {
namespace {

constexpr std::uint64_t kSubsetStreams = std::uint64_t{1} << 41U;  // clear of chains and pilots

// Least-squares fits to parts of the rows, each of which may follow another line.
class SubsetFits {
 public:
  // Fits are changes to `coefficients`, which stand where a subset says nothing.
  SubsetFits(const GlmModel& model, Vector coefficients, Rng& rng)
      : scales_(model.scales.x_scale), coefficients_(std::move(coefficients)) {
    const GlmData& data = model.data;
    // A cluster of outliers large enough to make a mode shows in a sample of this size.
    const Index rows = std::min(data.x.rows, std::max<Index>(1000, 10 * data.x.cols));
    x_.resize(rows, data.x.cols);
    residuals_.resize(rows);
    weights_.resize(rows);
    for (Index i = 0; i < rows; ++i) {
      const Index row = rows == data.x.rows ? i : rng.below(data.x.rows);
      residuals_[i] = data.rows.y[row] - data.offset[row];
      weights_[i] = data.rows.weights[row];
      for (Index j = 0; j < x_.cols(); ++j) {
        const double centred = data.x(row, j) - model.scales.x_centre[j];
        x_(i, j) = centred / scales_[j];
        residuals_[i] -= centred * coefficients_[j];
      }
    }
  }

  Index rows() const { return x_.rows(); }
  const Vector& residuals() const { return residuals_; }
  Vector remoteness() const { return x_.rowwise().squaredNorm(); }

  // Fits the `count` rows with the lowest `keys` and then, `rounds` times, the best-fitted half.
  // Returns the coefficients and a typical residual.
  std::pair<Vector, double> fit(Vector keys, Index count, int rounds) const {
    Vector change;
    for (int round = 0; round <= rounds; ++round) {
      change = least_squares(lowest(keys, count));
      keys = (residuals_ - product(view(x_), view_column(change))).cwiseAbs();
      count = std::min((rows() + x_.cols() + 1) / 2, rows());
    }
    return {coefficients_ + change.cwiseQuotient(scales_), keys[lowest(keys, count).back()]};
  }

 private:
  static MatrixView view_column(const Vector& x) {
    return MatrixView::column_major(x.data(), x.size(), 1);
  }
  static std::vector<Index> lowest(const Vector& keys, Index count) {
    const auto key = [&](Index i) { return std::isnan(keys[i]) ? kInf : keys[i]; };
    std::vector<Index> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return key(a) < key(b); });
    order.resize(count);
    return order;
  }
  Vector least_squares(const std::vector<Index>& chosen) const {
    Matrix x(length(chosen), x_.cols());
    Vector y(length(chosen));
    for (Index i = 0; i < length(chosen); ++i) {
      const double root = std::sqrt(weights_[chosen[i]]);
      x.row(i) = root * x_.row(chosen[i]);
      y[i] = root * residuals_[chosen[i]];
    }
    Matrix gram = product(view(x).transposed(), view(x));
    gram.diagonal().array() += 1e-6;
    Vector change = product(view(x).transposed(), view_column(y));
    CholeskySolver solver;
    if (!solver.factor(gram.data(), gram.rows(), 1e-10)) return Vector::Zero(change.size());
    solver.solve(change.data());
    return change;
  }

  const Vector& scales_;
  Vector coefficients_;
  Matrix x_;
  Vector residuals_;
  Vector weights_;
};

// The fit of all the rows, and fits that leave out remote rows, rows on one side of the known
// line, or all but a random few (as in Rousseeuw and Van Driessen 2006).
std::vector<Vector> outlier_starts(const GlmModel& model, const Posterior& posterior,
                                   const Vector& mode, std::uint64_t seed,
                                   const Executor& executor) {
  constexpr int kRounds = 3;
  // Beyond this many columns a random subset is seldom free of outliers.
  constexpr Index kMostRandomColumns = 50;
  constexpr Index kRandomSubsets = 24;
  constexpr double kHeavyDf = 3.0;
  Rng rng(seed, kSubsetStreams);
  const SubsetFits fits(model, Posterior(posterior).coefficients_at(mode), rng);
  const Index rows = fits.rows();
  const Index columns = model.data.x.cols;
  struct Subset {
    Vector keys;
    Index count;
    int rounds;
  };
  std::vector<Subset> subsets = {{fits.residuals(), rows, 0},
                                 {fits.remoteness(), (rows + 1) / 2, kRounds},
                                 {fits.remoteness(), (3 * rows + 3) / 4, kRounds},
                                 {fits.residuals(), (rows + 2) / 3, kRounds},
                                 {-fits.residuals(), (rows + 2) / 3, kRounds},
                                 {-fits.residuals().cwiseAbs(), (rows + 2) / 3, kRounds}};
  for (Index i = 0; i < kRandomSubsets && columns <= kMostRandomColumns; ++i) {
    Vector keys(rows);
    std::generate_n(keys.data(), rows, [&] { return rng.uniform(); });
    subsets.push_back({std::move(keys), std::min(columns + 1, rows), kRounds});
  }
  std::vector<Vector> starts(subsets.size());
  parallel_for(executor, length(subsets), [&](Index i, Worker& /*worker*/) {
    const auto [coefficients, noise] =
        fits.fit(subsets[i].keys, subsets[i].count, subsets[i].rounds);
    starts[i] =
        Posterior(posterior).place(posterior.start(true).centre, coefficients,
                                   Aux{std::max(noise, 1e-9 * model.scales.scale), kHeavyDf});
  });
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
  if (has_outliers && model.data.x.rows > 0 && model.data.x.cols > 0) {
    append(starts, outlier_starts(model, posterior, first.centre, seed, executor));
  }
  const auto nearby = [&](const Approximation& mode) {
    std::vector<std::vector<Vector>> each(free.size());
    parallel_for(executor, length(free), [&](Index i, Worker& /*worker*/) {
      if (!has_outliers && free[i].log_concave) return;
      Posterior scanner(posterior);
      each[i] = ridge_starts(scanner, mode, i, free[i]);
    });
    std::vector<Vector> all;
    for (std::vector<Vector>& some : each) append(all, std::move(some));
    return all;
  };
  return find_modes(posterior, first, std::move(starts), nearby, executor);
}

}  // namespace bayesift
