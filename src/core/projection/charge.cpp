#include "core/projection/charge.h"

#include <algorithm>
#include <cmath>

#include "core/math/special.h"
#include "core/projection/cross_products.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift::projection {
namespace {

// Stein's unbiased estimate of the optimism in a gain. It is the reference's degrees of freedom in
// the unit's columns, which its posterior variance gives under any prior, less the residual that
// its shrinkage left along its own fit.
class NoiseGauge {
 public:
  NoiseGauge(const Problem& problem, const Expectation& target, const MatrixView& link)
      : problem_(problem), link_(link), eta_(link.rows), slope_(link.rows), curvature_(link.rows) {
    for (Index i = 0; i < link.rows; ++i) {
      double low = kInf;
      double high = -kInf;
      for (Index draw = 0; draw < link.cols; ++draw) {
        low = std::min(low, link(i, draw));
        high = std::max(high, link(i, draw));
      }
      eta_[i] = std::min(std::max(problem.family().link(target.reference_mean(i)), low), high);
    }
    const Aux& aux = target.reference_aux();
    target.score(eta_.data(), aux, {slope_.data(), curvature_.data()});
    problem.family().score(problem.rows(), eta_.data(), aux, {slope_.data()});
    information_ = simd::sum(curvature_.data(), link.rows);
    simd::add_scaled(-1.0, problem.offset(), link.rows, eta_.data());
    if (!problem.has_intercept()) return;
    const double level = simd::dot(eta_.data(), curvature_.data(), link.rows) / information_;
    simd::affine(eta_.data(), link.rows, 1.0, -level, eta_.data());
  }

  UnitNoise measure(const Unit& unit) {
    constexpr double kLeastShare = 1e-8;  // of the information: a direction with less is aliased
    const MatrixView x = problem_.x(unit);
    const Index count = unit.count;
    Buffer products(count * count);
    gram(x, curvature_.data(), products.data(), count);
    Buffer raised = products;
    for (Index j = 0; j < count; ++j) raised[j * count + j] += kLeastShare * information_;
    if (!solver_.factor(raised.data(), count, 0.0)) return {static_cast<double>(count), 1.0};
    double rank = 0.0;
    for (Index j = 0; j < count; ++j) {
      solver_.solve(products.data() + j * count);
      rank += products[j * count + j];
    }
    rank = std::max(std::round(rank), 1.0);
    const double freedom = std::min(degrees_of_freedom(x), rank);
    return {rank, std::clamp(freedom - residual_along_fit(x), 0.0, freedom) / rank};
  }

 private:
  double degrees_of_freedom(const MatrixView& x) const {
    const Index draws = link_.cols;
    Buffer effects(x.cols * draws);
    cross_products(x, curvature_.data(), link_, effects.data(), x.cols);
    Buffer total(x.cols);
    for (Index draw = 0; draw < draws; ++draw) {
      simd::add_scaled(1.0, effects.data() + draw * x.cols, x.cols, total.data());
    }
    for (Index draw = 0; draw < draws; ++draw) {
      double* effect = effects.data() + draw * x.cols;
      simd::add_scaled(-1.0 / static_cast<double>(draws), total.data(), x.cols, effect);
      solver_.whiten(effect);
    }
    return simd::sum_squares(effects.data(), length(effects), 0.0) /
           static_cast<double>(std::max<Index>(draws - 1, 1));
  }

  double residual_along_fit(const MatrixView& x) const {
    Buffer residual(x.cols);
    Buffer fit(x.cols);
    simd::multiply_transposed(x, slope_.data(), residual.data());
    cross_products(x, curvature_.data(), MatrixView::column_major(eta_.data(), x.rows, 1),
                   fit.data(), x.cols);
    solver_.solve(fit.data());
    return simd::dot(residual.data(), fit.data(), x.cols);
  }

  const Problem& problem_;
  MatrixView link_;
  Buffer eta_;    // the reference's mean, less the offset and its level
  Buffer slope_;  // of the observed responses' log density
  Buffer curvature_;
  double information_ = 0.0;
  CholeskySolver solver_;
};

}  // namespace

std::vector<UnitNoise> measure_noise(const Problem& problem, const Expectation& target,
                                     const MatrixView& link) {
  std::vector<UnitNoise> noise(problem.units().size());
  NoiseGauge gauge(problem, target, link);
  for (Index unit = 0; unit < length(noise); ++unit) {
    if (problem.units()[unit].count > 1) noise[unit] = gauge.measure(problem.units()[unit]);
  }
  return noise;
}

Charges::Charges(const Problem& problem, const std::vector<UnitNoise>& noise,
                 const Expectation& target, const Projector& projector)
    : problem_(problem),
      noise_(noise),
      room_(problem.total() - static_cast<double>(projector.x().cols)) {
  const Observations rows = problem.rows();
  double squares = 0.0;
  for (Index i = 0; i < rows.size; ++i) {
    const double squared = square(projector.slope()[i]);
    squares += squared / rows.weights[i];
    most_squared_gradient_ += squared / (rows.weights[i] * rows.trials[i]);
    pearson_ += squared / std::max(projector.curvature()[i], 1e-300);
  }
  most_squared_gradient_ *= simd::dot(rows.weights, rows.trials, rows.size);
  if (problem.family().traits().quadratic) {
    variance_ = square(target.reference_aux()[0]) + pearson_ / problem.total();
  }
  gap_share_ = squares / (variance_ * simd::sum(projector.curvature(), rows.size) + 1e-300);
}

double Charges::elpd(double gain) const {
  if (!problem_.family().traits().quadratic) return gain;
  const double explained = 2.0 * gain / (problem_.total() * variance_);
  return -0.5 * problem_.total() * std::log1p(-std::min(explained, 1.0 - 1e-15));
}

double Charges::charge(const Path& path, Index unit, double explained) const {
  double extra = 0.0;
  double unshrunk = 0.0;
  const auto count = [&](Index member) {
    extra += noise_[member].rank - 1.0;
    unshrunk += (noise_[member].rank - 1.0) * noise_[member].unshrunk;
  };
  count(unit);
  for (const Index need : path.missing(unit)) count(need);
  const double steps = path.steps(unit);
  if (extra == 0.0) return steps;

  // A column takes a share of what is left, so its noise grows as the rows run out.
  const double room = std::max(room_ - steps, 1.0);
  const double spare = std::max(room - extra, 0.5);
  const double columns = problem_.total() * std::log(room / spare);
  const double unexplained = explained < 1.0 ? 1.0 - explained : 0.0;
  const double gap = gap_share_ * unexplained * problem_.total() / spare;
  if (problem_.family().traits().aux_count == 0) return steps + columns * (gap + unshrunk / extra);
  // A projected dispersion absorbs the gap, which then shares one unit with the reference's noise.
  const double own = std::max(1.0 - gap_share_, 1e-12);
  return steps + columns * (gap + own * unshrunk / extra) / (gap + own);
}

}  // namespace bayesift::projection
