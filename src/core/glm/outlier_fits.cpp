#include "core/glm/outlier_fits.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/math/cholesky_solver.h"

namespace bayesift {
namespace {

constexpr std::uint64_t kSubsetStream = std::uint64_t{1} << 41U;  // clear of chains and pilots
// Of random subsets, and of outliers to pass through. Each costs one climb.
constexpr Index kMostFits = 24;

std::vector<Index> all_of(Index count) {
  std::vector<Index> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

// The positions of the `count` lowest keys, rising.
std::vector<Index> lowest(const Vector& keys, Index count) {
  const auto key = [&](Index i) { return std::isnan(keys[i]) ? kInf : keys[i]; };
  std::vector<Index> order = all_of(keys.size());
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return key(a) < key(b); });
  order.resize(count);
  return order;
}

// Some rows, standardised, and their residuals from a known fit.
struct Regression {
  Matrix x;
  Vector residuals, weights;

  Regression(const GlmModel& model, const Vector& known, const std::vector<Index>& rows)
      : x(length(rows), known.size()), residuals(length(rows)), weights(length(rows)) {
    const GlmData& data = model.data;
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < x.rows(); ++i) {
        x(i, j) = (data.x(rows[i], j) - model.scales.x_centre[j]) / model.scales.x_scale[j];
      }
    }
    residuals = -product(view(x), known.cwiseProduct(model.scales.x_scale));
    for (Index i = 0; i < x.rows(); ++i) {
      residuals[i] += data.rows.y[rows[i]] - data.offset[rows[i]];
      weights[i] = data.rows.weights[rows[i]];
    }
  }

  // More than half the rows, and more than any fit could pass through.
  Index majority() const { return std::min((x.rows() + x.cols() + 1) / 2, x.rows()); }
  double typical(const Vector& sizes) const { return sizes[lowest(sizes, majority()).back()]; }
};

// A slight ridge leaves the known fit in place wherever the rows say nothing.
bool factor_gram(const Matrix& x, CholeskySolver& solver) {
  Matrix gram = product(view(x).transposed(), view(x));
  gram.diagonal().array() += 1e-6;
  return solver.factor(gram.data(), gram.rows(), 1e-10);
}

Vector least_squares(const Regression& data, const std::vector<Index>& chosen) {
  Matrix x(length(chosen), data.x.cols());
  Vector y(length(chosen));
  for (Index i = 0; i < length(chosen); ++i) {
    const double root = std::sqrt(data.weights[chosen[i]]);
    x.row(i) = root * data.x.row(chosen[i]);
    y[i] = root * data.residuals[chosen[i]];
  }
  Vector change = product(view(x).transposed(), y);
  CholeskySolver solver;
  if (!factor_gram(x, solver)) return Vector::Zero(change.size());
  solver.solve(change.data());
  return change;
}

// The `count` rows with the lowest `keys` and then, `rounds` times, the best-fitted majority.
struct Subset {
  Vector keys;
  Index count;
  int rounds = 3;
};

std::vector<Subset> choose_subsets(const Regression& data, Rng& rng) {
  // Beyond this many columns a random subset is seldom free of outliers.
  constexpr Index kMostRandomColumns = 50;
  const Index rows = data.x.rows();
  const Index third = (rows + 2) / 3;
  const Vector remoteness = data.x.rowwise().squaredNorm();
  std::vector<Subset> subsets = {
      {data.residuals, rows, 0}, {remoteness, (rows + 1) / 2}, {remoteness, (3 * rows + 3) / 4},
      {data.residuals, third},   {-data.residuals, third},     {-data.residuals.cwiseAbs(), third}};
  for (Index i = 0; i < kMostFits && data.x.cols() <= kMostRandomColumns; ++i) {
    Vector keys(rows);
    std::generate_n(keys.data(), rows, [&] { return rng.uniform(); });
    subsets.push_back({std::move(keys), std::min(data.x.cols() + 1, rows)});
  }
  return subsets;
}

}  // namespace

std::vector<OutlierFit> subset_fits(const GlmModel& model, const Vector& known, std::uint64_t seed,
                                    const Executor& executor) {
  Rng rng(seed, kSubsetStream);
  // A cluster of outliers that can turn the whole fit shows in a sample of this size.
  const Index available = model.data.x.rows;
  std::vector<Index> rows = all_of(std::min(available, std::max<Index>(1000, 10 * known.size())));
  if (length(rows) < available) {
    std::generate(rows.begin(), rows.end(), [&] { return rng.below(available); });
  }
  const Regression data(model, known, rows);
  const std::vector<Subset> subsets = choose_subsets(data, rng);
  std::vector<OutlierFit> fits(subsets.size());
  parallel_for(executor, length(subsets), [&](Index i, Worker& worker) {
    Vector keys = subsets[i].keys;
    Vector change;
    for (int round = 0; round <= subsets[i].rounds; ++round) {
      change = least_squares(data, lowest(keys, round == 0 ? subsets[i].count : data.majority()));
      keys = (data.residuals - product(view(data.x), change)).cwiseAbs();
      worker.advance(0.0);
    }
    fits[i] = {known + change.cwiseQuotient(model.scales.x_scale), data.typical(keys)};
  });
  return fits;
}

std::vector<Vector> fits_through_outliers(const GlmModel& model, const Vector& known) {
  constexpr double kOutlying = 4.0;  // typical residuals
  // The inverse of how many rows speak against an outlier. Ten outvote it beyond all doubt.
  constexpr double kLeastLeverage = 0.1;
  const Regression data(model, known, all_of(model.data.x.rows));
  const Vector sizes = data.residuals.cwiseAbs();
  const Eigen::ArrayXd trusted = (sizes.array() <= kOutlying * data.typical(sizes)).cast<double>();
  CholeskySolver solver;
  if (!factor_gram((trusted * data.weights.array()).sqrt().matrix().asDiagonal() * data.x,
                   solver)) {
    return {};
  }
  Vector leverages = Vector::Zero(sizes.size());
  for (Index i = 0; i < sizes.size(); ++i) {
    if (trusted[i] > 0.0) continue;
    Vector row = data.x.row(i);
    solver.whiten(row.data());
    leverages[i] = data.weights[i] * row.squaredNorm();
  }
  std::vector<Vector> fits;
  for (const Index i : lowest(-leverages, std::min(kMostFits, sizes.size()))) {
    if (!(leverages[i] > kLeastLeverage)) break;
    Vector change = data.x.row(i);
    solver.solve(change.data());
    change *= data.residuals[i] * data.weights[i] / leverages[i];
    fits.emplace_back(known + change.cwiseQuotient(model.scales.x_scale));
  }
  return fits;
}

}  // namespace bayesift
