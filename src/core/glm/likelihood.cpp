#include "core/glm/likelihood.h"

#include <algorithm>
#include <cmath>

#include "core/math/decompose.h"
#include "core/simd/array.h"

namespace bayesift {
namespace {

void operator+=(LogLikelihood& total, const LogLikelihood& part) {
  total.value += part.value;
  for (Index k = 0; k < kMaxAux; ++k) total.aux_slope[k] += part.aux_slope[k];
}

// The centred design, stored as consecutive blocks of rows. A block stays in cache between the
// product that gives eta and the one that gives the gradient.
class BlockedDesign {
 public:
  BlockedDesign(const MatrixView& x, const Vector& centre)
      : rows_(x.rows),
        cols_(x.cols),
        height_(padded(std::min(x.rows, std::clamp<Index>(32768 / (x.cols + 1), 120, 504)))),
        values_(blocks() * height_ * cols_) {
    for (Index b = 0; b < blocks(); ++b) {
      for (Index j = 0; j < cols_; ++j) {
        simd::affine(x.column(j) + first_row(b), block(b).rows, 1.0, -centre[j],
                     &values_[(b * cols_ + j) * height_]);
      }
    }
  }
  Index height() const { return height_; }
  Index blocks() const { return rows_ == 0 ? 0 : block_count(rows_, height_); }
  Index first_row(Index b) const { return b * height_; }
  MatrixView block(Index b) const {
    return {values_.data() + b * height_ * cols_, std::min(height_, rows_ - b * height_), cols_, 1,
            height_};
  }

 private:
  Index rows_;
  Index cols_;
  Index height_;
  Buffer values_;
};

class RowLikelihood final : public Likelihood {
 public:
  RowLikelihood(const Family& family, const GlmData& data, const Vector& centre)
      : family_(family), data_(data), x_(data.x, centre), tally_(family.tally(data.rows)) {}

  LogLikelihood evaluate(const Vector& coefficients, const Aux& aux, Vector& gradient,
                         Buffer& scratch) const override {
    scratch.resize(2 * x_.height() + gradient.size());
    double* eta = scratch.data();
    double* slope = eta + x_.height();
    double* part = slope + x_.height();
    LogLikelihood total = normalizer(aux);
    if (x_.blocks() == 0) gradient.setZero();
    for (Index b = 0; b < x_.blocks(); ++b) {
      predict(b, coefficients, eta);
      total += family_.score(rows(b), eta, aux, {slope, nullptr});
      simd::multiply_transposed(x_.block(b), slope, b == 0 ? gradient.data() : part);
      if (b > 0) simd::add_scaled(1.0, part, gradient.size(), gradient.data());
    }
    return total;
  }

  Vector evaluate_each(const Matrix& coefficients, const std::vector<Aux>& aux,
                       Buffer& scratch) const override {
    Vector totals(coefficients.cols());
    for (Index i = 0; i < totals.size(); ++i) totals[i] = normalizer(aux[i]).value;
    scratch.resize(x_.height() * coefficients.cols());
    for (Index b = 0; b < x_.blocks(); ++b) {
      simd::multiply(x_.block(b), view(coefficients), scratch.data(), x_.height());
      for (Index i = 0; i < totals.size(); ++i) {
        double* eta = scratch.data() + i * x_.height();
        simd::add_scaled(1.0, data_.offset + x_.first_row(b), rows(b).size, eta);
        totals[i] += family_.score(rows(b), eta, aux[i]).value;
      }
    }
    return totals;
  }

  double information(const Vector& coefficients, const Aux& aux) const override {
    Buffer eta(x_.height());
    Buffer slope(x_.height());
    Buffer curvature(x_.height());
    double total = 0.0;
    for (Index b = 0; b < x_.blocks(); ++b) {
      predict(b, coefficients, eta.data());
      family_.score(rows(b), eta.data(), aux, {slope.data(), curvature.data()});
      total += simd::sum(curvature.data(), rows(b).size);
    }
    return total;
  }

 private:
  Observations rows(Index b) const { return data_.rows.block(x_.first_row(b), x_.block(b).rows); }
  LogLikelihood normalizer(const Aux& aux) const {
    return tally_.view().size == 0 ? LogLikelihood{} : family_.normalizer(tally_.view(), aux);
  }
  void predict(Index b, const Vector& coefficients, double* eta) const {
    std::copy_n(data_.offset + x_.first_row(b), x_.block(b).rows, eta);
    simd::multiply(x_.block(b), coefficients.data(), eta, simd::Into::add);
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
