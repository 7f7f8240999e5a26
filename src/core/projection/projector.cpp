#include "core/projection/projector.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/special.h"
#include "core/projection/cross_products.h"
#include "core/simd/linear.h"

namespace bayesift::projection {
namespace {

constexpr int kMaxIterations = 200;
constexpr double kRounding = 1e-13;

// A kept Hessian must cut the Newton decrement by this factor at every step. The more columns, the
// more steps a new one costs.
double required_rate(Index columns) {
  return std::min(std::pow(0.03, 16.0 / (16.0 + static_cast<double>(columns))), 0.6);
}

bool has_bit(unsigned bits, Index position) { return ((bits >> position) & 1U) != 0; }

// Cuts parameter `j` loose from the others, and gives it the curvature `diagonal`.
void decouple(Buffer& hessian, Index size, Index j, double diagonal) {
  for (Index i = 0; i < size; ++i) hessian[i * size + j] = hessian[j * size + i] = 0.0;
  hessian[j * size + j] = diagonal;
}

}  // namespace

Projector::Projector(const Problem& problem, double tolerance)
    : problem_(problem),
      offset_(problem.offset()),
      tolerance_(tolerance),
      eta_(problem.rows().size),
      slope_(eta_.size()),
      curvature_(eta_.size()) {}

MatrixView Projector::x() const {
  return {x_.data(), length(eta_), length(columns_), 1, padded(length(eta_))};
}

void Projector::use(const Indices& columns) {
  const MatrixView all = problem_.x();
  x_.resize(all.col_stride * length(columns));
  for (Index j = 0; j < length(columns); ++j) {
    if (j < length(columns_) && columns_[j] == columns[j]) continue;
    std::copy_n(all.column(columns[j]), all.rows, x_.data() + j * all.col_stride);
  }
  columns_ = columns;
  rate_ = required_rate(length(columns));
  factored_ = false;
}

double Projector::score(const Expectation& target, const Fit& fit, Buffer& gradient) {
  const Aux aux = problem_.family().traits().quadratic ? Aux{1.0, 1.0} : fit.aux;
  const LogLikelihood rows = target.score(eta_.data(), aux, {slope_.data(), curvature_.data()});
  const LogLikelihood rest = target.normalizer(aux);
  const Index count = length(columns_);
  gradient.resize(count + problem_.searched_aux());
  simd::multiply_transposed(x(), slope_.data(), gradient.data());
  double penalty = 0.0;
  for (Index j = 0; j < count; ++j) {
    const double pull = problem_.ridge(columns_[j]) * fit.coefficients[j];
    gradient[j] -= pull;
    penalty += 0.5 * pull * fit.coefficients[j];
  }
  for (Index j = 0; j < problem_.searched_aux(); ++j) {
    gradient[count + j] = rows.aux_slope[j] + rest.aux_slope[j];
  }
  magnitude_ = std::abs(rows.value) + std::abs(rest.value);
  return rows.value + rest.value - penalty;
}

void Projector::evaluate(const Expectation& target, Fit& fit) {
  std::copy_n(offset_, eta_.size(), eta_.data());
  simd::multiply(x(), fit.coefficients.data(), eta_.data(), simd::Into::add);
  fit.value = score(target, fit, gradient_);
  settled_ = true;
}

void Projector::settle() {
  if (settled_) return;
  moved_.resize(eta_.size());
  simd::multiply(x(), step_.data(), moved_.data());
  simd::add_scaled(1.0, moved_.data(), length(eta_), eta_.data());
  add_row_products(-1.0, curvature_.data(), moved_.data(), length(eta_), slope_.data());
  settled_ = true;
}

Buffer Projector::information(Index size) const {
  Buffer matrix(size * size);
  gram(x(), curvature_.data(), matrix.data(), size);
  for (Index j = 0; j < length(columns_); ++j) matrix[j * size + j] += problem_.ridge(columns_[j]);
  return matrix;
}

unsigned Projector::aux_at_ceiling(const Expectation& target, const Fit& fit) const {
  unsigned bits = 0;
  for (Index j = 0; j < problem_.searched_aux(); ++j) {
    if (fit.aux[j] >= target.ceiling()[j] && gradient_[length(columns_) + j] > 0.0) bits |= 1U << j;
  }
  return bits;
}

// The auxiliary parameters' part of the Hessian comes from differences of the gradient.
void Projector::refresh(const Expectation& target, const Fit& fit) {
  constexpr double kNudge = 1e-3;
  const Index count = length(columns_);
  const Index size = length(gradient_);
  Buffer hessian = information(size);
  for (Index j = count; j < size; ++j) {
    trial_ = fit;
    trial_.aux[j - count] *= std::exp(kNudge);
    score(target, trial_, step_);
    for (Index i = 0; i <= j; ++i) {
      hessian[i * size + j] = hessian[j * size + i] = (gradient_[i] - step_[i]) / kNudge;
    }
  }
  held_ = aux_at_ceiling(target, fit);
  for (Index j = count; j < size; ++j) {
    if (has_bit(held_, j - count)) decouple(hessian, size, j, 1.0);
  }
  factored_ = solver_.factor(hessian.data(), size, kDamping);
  if (factored_) return;
  // Far from the optimum the objective need not be concave in the auxiliary parameters.
  for (Index j = count; j < size; ++j) {
    decouple(hessian, size, j, std::abs(hessian[j * size + j]) + std::abs(gradient_[j]) + 1e-300);
  }
  factored_ = solver_.factor(hessian.data(), size, 1e3 * kDamping);
}

// Returns the Newton decrement: twice the gain that the step promises.
double Projector::find_step() {
  step_ = gradient_;
  for (Index j = 0; j < problem_.searched_aux(); ++j) {
    if (has_bit(held_, j)) step_[length(columns_) + j] = 0.0;
  }
  solver_.solve(step_.data());
  return simd::dot(step_.data(), gradient_.data(), length(step_));
}

double Projector::largest_step(Index first, Index last) const {
  double largest = 0.0;
  for (Index j = first; j < last; ++j) largest = std::max(largest, std::abs(step_[j]));
  return largest;
}

void Projector::move(const Expectation& target, double share, Fit& fit) const {
  const Index count = length(columns_);
  simd::add_scaled(share, step_.data(), count, fit.coefficients.data());
  for (Index j = 0; j < problem_.searched_aux(); ++j) {
    const double ceiling = std::max(target.ceiling()[j], fit.aux[j]);
    fit.aux[j] = std::min(fit.aux[j] * std::exp(share * step_[count + j]), ceiling);
  }
}

double Projector::rounding() const { return kRounding * magnitude_ + problem_.rounding(); }

bool Projector::line_search(const Expectation& target, double decrement, int attempts, Fit& fit) {
  const Index count = length(columns_);
  // Near separation the coefficients are huge, and so must their steps be.
  double longest = 10.0 * problem_.reach();
  for (const double coefficient : fit.coefficients)
    longest = std::max(longest, std::abs(coefficient));
  double share = 1.0 / std::max({1.0, largest_step(0, count) / longest,
                                 largest_step(count, length(step_)) / 2.0});
  const double slack = rounding();
  for (int attempt = 0; attempt < attempts; ++attempt, share *= 0.3) {
    trial_ = fit;
    move(target, share, trial_);
    evaluate(target, trial_);
    if (trial_.value - fit.value >= 1e-3 * share * decrement - slack) {
      std::swap(fit, trial_);
      return true;
    }
  }
  evaluate(target, fit);
  return false;
}

// One step is exact. It is repeated when it was so long that the mean squared gap lost digits.
bool Projector::project_quadratic(const Expectation& target, Fit& fit) {
  const double total = problem_.total();
  const double variance = square(target.reference_aux()[0]);
  for (int pass = 0; pass < 3; ++pass) {
    evaluate(target, fit);
    if (!factored_) refresh(target, fit);
    if (!factored_) return false;
    const double decrement = find_step();
    move(target, 1.0, fit);
    settled_ = false;
    fit.value += 0.5 * decrement;
    if (decrement < total * variance) break;
  }
  double squared_gaps = -2.0 * fit.value;
  for (Index j = 0; j < length(columns_); ++j) {
    squared_gaps -= problem_.ridge(columns_[j]) * square(fit.coefficients[j]);
  }
  fit.aux[0] = std::sqrt(variance + std::max(squared_gaps, 0.0) / total);
  return true;
}

bool Projector::ascend(const Expectation& target, Fit& fit) {
  if (problem_.family().traits().quadratic) return project_quadratic(target, fit);
  evaluate(target, fit);
  double previous = kInf;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    const double enough = 2.0 * tolerance_ + rounding();
    double decrement = factored_ ? find_step() : kInf;
    // Coefficients can run along flat directions, so with any a kept Hessian proves convergence
    // only after it has proved itself by a step.
    const bool unproved = decrement <= enough && !columns_.empty();
    const bool stale = !factored_ || held_ != aux_at_ceiling(target, fit) ||
                       (iteration == 0 ? unproved : decrement > rate_ * previous);
    if (stale) {
      refresh(target, fit);
      if (!factored_) return false;
      decrement = find_step();
    }
    if (!(decrement > enough)) {
      // A long step for so little gain runs along a flat direction, where it can't be trusted.
      settled_ = !(largest_step(0, length(step_)) < 0.1 * problem_.reach());
      if (!settled_) move(target, 1.0, fit);
      fit.value += 0.5 * decrement;
      return std::isfinite(fit.value);
    }
    previous = decrement;
    if (line_search(target, decrement, stale ? 30 : 1, fit)) continue;
    if (stale) return false;
    factored_ = false;
  }
  return false;
}

void Projector::project(const Expectation& target, Fit& fit) {
  if (ascend(target, fit)) return;
  Fit afresh = problem_.start(length(columns_), target.reference_aux());
  factored_ = false;
  const bool converged = ascend(target, afresh);
  if (!converged) ++failures_;
  if (converged || !(fit.value > afresh.value)) fit = std::move(afresh);
  evaluate(target, fit);
}

}  // namespace bayesift::projection
