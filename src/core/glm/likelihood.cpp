#include "core/glm/likelihood.h"

#include <algorithm>
#include <cmath>

#include "core/glm/blocked_design.h"
#include "core/math/decompose.h"
#include "core/simd/array.h"

namespace bayesift {
namespace {

void operator+=(LogLikelihood& total, const LogLikelihood& part) {
  total.value += part.value;
  for (Index k = 0; k < kMaxAux; ++k) total.aux_slope[k] += part.aux_slope[k];
}

class RowLikelihood final : public Likelihood {
 public:
  RowLikelihood(const Family& family, const GlmData& data, const Vector& centre)
      : family_(family), data_(data), x_(data.x, centre), tally_(family.tally(data.rows)) {}

  LogLikelihood evaluate(const Vector& coefficients, const Aux& aux, Vector& gradient,
                         Buffer& scratch) const override {
    const Index width = padded(x_.width());
    scratch.resize(2 * x_.height() + 3 * width);
    double* eta = scratch.data();
    double* slope = eta + x_.height();
    double* arranged = slope + x_.height();
    double* sums = arranged + width;
    x_.arrange(coefficients.data(), arranged);
    std::fill_n(sums, width, 0.0);
    LogLikelihood total = normalizer(aux);
    for (Index b = 0; b < x_.blocks(); ++b) {
      predict(b, MatrixView::column_major(arranged, x_.width(), 1), eta);
      total += family_.score(rows(b), eta, aux, {slope, nullptr});
      x_.add_transposed_product(b, slope, sums, sums + width);
    }
    x_.restore(sums, gradient.data());
    return total;
  }

  Vector evaluate_each(const Matrix& coefficients, const std::vector<Aux>& aux,
                       Buffer& scratch) const override {
    Vector totals(coefficients.cols());
    for (Index i = 0; i < totals.size(); ++i) totals[i] = normalizer(aux[i]).value;
    const Matrix arranged = arrange(coefficients);
    scratch.resize(x_.height() * coefficients.cols());
    for (Index b = 0; b < x_.blocks(); ++b) {
      predict(b, view(arranged), scratch.data());
      for (Index i = 0; i < totals.size(); ++i) {
        totals[i] += family_.score(rows(b), scratch.data() + i * x_.height(), aux[i]).value;
      }
    }
    return totals;
  }

  double information(const Vector& coefficients, const Aux& aux) const override {
    const Matrix arranged = arrange(coefficients);
    Buffer eta(x_.height());
    Buffer slope(x_.height());
    Buffer curvature(x_.height());
    double total = 0.0;
    for (Index b = 0; b < x_.blocks(); ++b) {
      predict(b, view(arranged), eta.data());
      family_.score(rows(b), eta.data(), aux, {slope.data(), curvature.data()});
      total += simd::sum(curvature.data(), x_.rows(b));
    }
    return total;
  }

 private:
  Observations rows(Index b) const { return data_.rows.block(x_.first_row(b), x_.rows(b)); }
  LogLikelihood normalizer(const Aux& aux) const {
    return tally_.view().size == 0 ? LogLikelihood{} : family_.normalizer(tally_.view(), aux);
  }
  Matrix arrange(const Matrix& coefficients) const {
    Matrix arranged(x_.width(), coefficients.cols());
    for (Index i = 0; i < arranged.cols(); ++i) {
      x_.arrange(view(coefficients).column(i), arranged.data() + i * x_.width());
    }
    return arranged;
  }
  void predict(Index b, const MatrixView& arranged, double* eta) const {
    for (Index i = 0; i < arranged.cols; ++i) {
      std::copy_n(data_.offset + x_.first_row(b), x_.rows(b), eta + i * x_.height());
    }
    x_.add_product(b, arranged, eta);
  }

  const Family& family_;
  GlmData data_;
  BlockedDesign x_;
  ObservationTable tally_;
};

// A quadratic score depends on the data only through the residual sum of squares. That is expanded
// about the least-squares fit b, so that nothing cancels: rss(b + d) = rss(b) - 2 d'X'r + d'X'X d.
class QuadraticLikelihood final : public Likelihood {
 public:
  QuadraticLikelihood(const Family& family, const GlmData& data, const Vector& centre)
      : family_(family), tally_(family.tally(data.rows)) {
    const Index size = data.x.cols;
    const Eigen::Map<const Vector> weights(data.rows.weights, data.rows.size);
    const Vector roots = weights.cwiseSqrt();
    Matrix x = Eigen::Map<const Matrix>(data.x.data, data.x.rows, size);
    for (Index j = 0; j < size; ++j) x.col(j) = (x.col(j).array() - centre[j]) * roots.array();
    Vector residuals = roots.cwiseProduct(Eigen::Map<const Vector>(data.rows.y, data.rows.size) -
                                          Eigen::Map<const Vector>(data.offset, data.rows.size));
    gram_ = product(view(x).transposed(), view(x));
    pull_.resize(size);
    simd::multiply_transposed(view(x), residuals.data(), pull_.data());

    Matrix ridged = gram_;
    ridged.diagonal() = gram_.diagonal().array() * (1.0 + 1e-9) + 1e-300;
    const Matrix inverse_root = solve_lower(cholesky(ridged).value(), Matrix::Identity(size, size));
    fit_.resize(size);
    Vector half(size);
    simd::multiply(view(inverse_root), pull_.data(), half.data());
    simd::multiply_transposed(view(inverse_root), half.data(), fit_.data());
    simd::multiply(view(x), Vector(-fit_).data(), residuals.data(), simd::Into::add);
    simd::multiply_transposed(view(x), residuals.data(), pull_.data());
    rss_ = residuals.squaredNorm();
    total_weight_ = weights.sum();
  }

  LogLikelihood evaluate(const Vector& coefficients, const Aux& aux, Vector& gradient,
                         Buffer& scratch) const override {
    scratch.resize(fit_.size());
    Eigen::Map<Vector> gap(scratch.data(), fit_.size());
    gap = coefficients - fit_;
    simd::multiply(view(gram_), gap.data(), gradient.data());
    const double rss = std::max(rss_ + gap.dot(gradient - 2.0 * pull_), 0.0);
    double precision = 0.0;
    LogLikelihood total = score_residual(std::sqrt(rss), aux, precision);
    total += family_.normalizer(tally_.view(), aux);
    gradient = precision * (pull_ - gradient);
    return total;
  }

  double information(const Vector& /*coefficients*/, const Aux& aux) const override {
    double precision = 0.0;
    score_residual(0.0, aux, precision);
    return total_weight_ * precision;
  }

 private:
  // The score of one row with this residual equals that of all the rows.
  LogLikelihood score_residual(double residual, const Aux& aux, double& precision) const {
    const double zero = 0.0;
    const double one = 1.0;
    double slope = 0.0;
    return family_.score({1, &residual, &zero, &one, &one}, &zero, aux, {&slope, &precision});
  }

  const Family& family_;
  ObservationTable tally_;
  Matrix gram_;
  Vector fit_;
  Vector pull_;
  double rss_ = 0.0;
  double total_weight_ = 0.0;
};

}  // namespace

Vector Likelihood::evaluate_each(const Matrix& coefficients, const std::vector<Aux>& aux,
                                 Buffer& scratch) const {
  Vector totals(coefficients.cols());
  Vector gradient(coefficients.rows());
  for (Index i = 0; i < totals.size(); ++i) {
    totals[i] = evaluate(coefficients.col(i), aux[i], gradient, scratch).value;
  }
  return totals;
}

std::unique_ptr<const Likelihood> make_likelihood(const Family& family, const GlmData& data,
                                                  const Vector& centre) {
  if (family.traits().quadratic && data.x.cols < data.x.rows) {
    return std::make_unique<QuadraticLikelihood>(family, data, centre);
  }
  return std::make_unique<RowLikelihood>(family, data, centre);
}

}  // namespace bayesift
