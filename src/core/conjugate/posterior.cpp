#include "core/conjugate/posterior.h"

#include <algorithm>
#include <cmath>

#include "core/conjugate/normal_mixture.h"
#include "core/random/rng.h"

namespace bayesift {
namespace {

constexpr Index kBlock = 128;  // rows or draws a task

// Adds the part that keeps its prior to each column of `draws`.
void add_unseen(const Conditional& given, const double* sigma, Rng& rng, Matrix& draws) {
  Matrix normals(draws.rows(), draws.cols());
  std::generate_n(normals.data(), normals.size(), [&rng] { return rng.normal(); });
  normals -= product(view(given.seen), view(product(view(given.seen).transposed(), view(normals))));
  for (Index s = 0; s < draws.cols(); ++s) {
    draws.col(s) +=
        given.curve.unseen_scale(sigma[s]) * given.unseen_sd.cwiseProduct(normals.col(s));
  }
}

// From coordinates to raw coefficients, one set a column. `adjust` may add to them on the way.
template <class Adjust>
Matrix to_coefficients(const Conditional& given, const Matrix& coordinates, const Adjust& adjust) {
  Matrix values = product(view(given.basis), view(coordinates));
  adjust(values);
  for (Index s = 0; s < values.cols() && given.size() > 0; ++s) {
    values.col(s) += given.centre;
    values(0, s) += given.intercept_shift(values.col(s).data());
  }
  return values;
}

}  // namespace

LinearPosterior::LinearPosterior(const Conditional& given, const ScalarPrior& noise_prior)
    : given_(given),
      noise_(given.curve, noise_prior),
      means_(given.basis.cols(), length(noise_.sigma())),
      variances_(means_.rows(), means_.cols()),
      scaled_seen_(given.unseen_sd.asDiagonal() * given.seen) {
  for (Index m = 0; m < means_.cols(); ++m) {
    given.curve.moments(noise_.sigma()[m], means_.data() + m * means_.rows(),
                        variances_.data() + m * means_.rows());
  }
}

LinearPosterior::Loadings LinearPosterior::load(const MatrixView& x) const {
  Matrix shifted(x.cols, x.rows);
  Loadings loadings{Vector::Zero(x.rows), {}, {}, Vector::Zero(x.rows)};
  for (Index i = 0; i < x.rows && x.cols > 0; ++i) {
    for (Index j = 0; j < x.cols; ++j) shifted(j, i) = x(i, j) - x(i, 0) * given_.origin[j];
    loadings.centre[i] = shifted.col(i).dot(given_.centre) + x(i, 0) * given_.origin[x.cols];
    loadings.unseen[i] = shifted.col(i).cwiseProduct(given_.unseen_sd).squaredNorm();
  }
  loadings.basis = product(view(given_.basis).transposed(), view(shifted));
  loadings.seen = product(view(scaled_seen_).transposed(), view(shifted));
  return loadings;
}

void LinearPosterior::summarize(const Loadings& loadings, bool noisy, double level,
                                RowSummary* out) const {
  const Matrix means = product(view(means_).transposed(), view(loadings.basis));
  Matrix variances = product(view(variances_).transposed(), view(loadings.basis.cwiseAbs2()));
  const Coverage coverage(level);
  Vector unseen_scales(means.rows());
  Vector noise(means.rows());
  for (Index m = 0; m < means.rows(); ++m) {
    unseen_scales[m] = square(given_.curve.unseen_scale(noise_.sigma()[m]));
    noise[m] = noisy ? square(noise_.sigma()[m]) : 0.0;
  }
  for (Index i = 0; i < means.cols(); ++i) {
    const double unseen = std::max(loadings.unseen[i] - loadings.seen.col(i).squaredNorm(), 0.0);
    variances.col(i) += unseen * unseen_scales + noise;
    const auto [mean, sd, lower, upper] =
        summarize_normals(noise_.weights(), means.col(i).data(), variances.col(i).data(), coverage);
    const double centre = loadings.centre[i];
    out[i] = {centre + mean, sd, centre + lower, centre + upper};
  }
}

RowSummary LinearPosterior::summarize_sigma(double level) const {
  const std::vector<double>& sigma = noise_.sigma();
  const std::vector<double> zeros(sigma.size());
  RowSummary summary =
      summarize_normals(noise_.weights(), sigma.data(), zeros.data(), Coverage(0.0));
  if (sigma.size() > 1 && noise_.weights().back() * sigma.back() > 1e-6 * summary.estimate) {
    summary.estimate = kInf;
  }
  if (level > 0.0) {
    const std::vector<double> bounds = noise_.quantiles({0.5 * (1.0 - level), 0.5 * (1.0 + level)});
    summary.lower = bounds[0];
    summary.upper = bounds[1];
  }
  return summary;
}

// A slope is the same about any origin. The intercept is the prediction at (1, 0, ..., 0).
std::vector<RowSummary> LinearPosterior::parameters(double level) const {
  const Index size = given_.size();
  std::vector<RowSummary> table(size + 1, summarize_sigma(level));
  if (size == 0) return table;
  summarize({given_.centre, given_.basis.transpose(), scaled_seen_.transpose(),
             given_.unseen_sd.cwiseAbs2()},
            false, level, table.data());
  summarize(load(view(Matrix::Identity(1, size))), false, level, table.data());
  return table;
}

// The mean of the conditional covariance, plus the covariance of the conditional mean.
Matrix LinearPosterior::covariance() const {
  const Index size = given_.size();
  Vector mean = Vector::Zero(means_.rows());
  Vector variance = mean;
  double unseen = 0.0;
  for (Index m = 0; m < means_.cols(); ++m) {
    const double weight = noise_.weights()[m];
    mean += weight * means_.col(m);
    variance += weight * variances_.col(m);
    unseen += weight * square(given_.curve.unseen_scale(noise_.sigma()[m]));
  }
  Matrix gaps = means_;
  for (Index m = 0; m < gaps.cols(); ++m) {
    gaps.col(m) = std::sqrt(noise_.weights()[m]) * (gaps.col(m) - mean);
  }
  const auto outer = [](const Matrix& a) { return product(view(a), view(a).transposed()); };
  Matrix result = outer(given_.basis * variance.cwiseSqrt().asDiagonal()) +
                  outer(product(view(given_.basis), view(gaps))) - unseen * outer(scaled_seen_);
  result.diagonal() += unseen * given_.unseen_sd.cwiseAbs2();
  for (int side = 0; side < 2; ++side) {
    for (Index j = 0; j < size; ++j) result(0, j) -= given_.origin.head(size).dot(result.col(j));
    result.transposeInPlace();
  }
  return result;
}

std::vector<RowSummary> LinearPosterior::rows(const MatrixView& x, bool noisy, double level,
                                              const Executor& executor) const {
  std::vector<RowSummary> table(x.rows);
  parallel_for(executor, block_count(x.rows, kBlock), [&](Index task, Worker& /*worker*/) {
    const Index first = task * kBlock;
    summarize(load(x.row_block(first, std::min(kBlock, x.rows - first))), noisy, level,
              &table[first]);
  });
  return table;
}

void LinearPosterior::draw(Index count, std::uint64_t seed, const Executor& executor,
                           double* out) const {
  Rng noise_rng(seed, 0);
  std::vector<double> sigma(count);
  std::generate(sigma.begin(), sigma.end(), [&noise_rng] { return noise_rng.uniform(); });
  sigma = noise_.quantiles(std::move(sigma));
  std::copy(sigma.begin(), sigma.end(), out + count * given_.size());

  parallel_for(executor, block_count(count, kBlock), [&](Index task, Worker& /*worker*/) {
    Rng rng(seed, task + 1);
    const Index first = task * kBlock;
    Matrix coordinates(means_.rows(), std::min(kBlock, count - first));
    Vector variance(means_.rows());
    for (Index s = 0; s < coordinates.cols(); ++s) {
      double* column = coordinates.data() + s * variance.size();
      given_.curve.moments(sigma[first + s], column, variance.data());
      for (Index j = 0; j < variance.size(); ++j)
        column[j] += std::sqrt(variance[j]) * rng.normal();
    }
    const Matrix values = to_coefficients(given_, coordinates, [&](Matrix& draws) {
      if (given_.seen.cols() > 0) add_unseen(given_, &sigma[first], rng, draws);
    });
    Eigen::Map<Matrix>(out, count, given_.size()).middleRows(first, values.cols()) =
        values.transpose();
  });
}

Vector conditional_mean(const Conditional& given, double sigma) {
  Matrix mean(given.basis.cols(), 1);
  Vector variance(given.basis.cols());
  given.curve.moments(std::max(sigma, 1e-30 * given.curve.reference), mean.data(), variance.data());
  return to_coefficients(given, mean, [](const Matrix& /*values*/) {});
}

}  // namespace bayesift
