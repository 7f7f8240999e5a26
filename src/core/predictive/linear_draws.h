// Link-scale draws of a linear model, and of a model given as a matrix of draws.
#pragma once

#include <algorithm>

#include "core/base/link_draws.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift {

class LinearDraws final : public LinkDraws {
 public:
  // `coefficients` is draws by columns; `x` is rows by columns.
  LinearDraws(const MatrixView& coefficients, const MatrixView& x, const double* offset)
      : coefficients_(coefficients), x_(x), offset_(offset) {}
  Index rows() const override { return x_.rows; }
  Index draws() const override { return coefficients_.rows; }
  void fill(Index first_row, Index count, double* out) const override {
    simd::multiply(coefficients_, x_.row_block(first_row, count).transposed(), out, draws());
    for (Index i = 0; i < count; ++i) {
      const double offset = offset_[first_row + i];
      if (offset != 0.0) simd::affine(out + i * draws(), draws(), 1.0, offset, out + i * draws());
    }
  }

 private:
  MatrixView coefficients_;
  MatrixView x_;
  const double* offset_;
};

class StoredDraws final : public LinkDraws {
 public:
  // `eta` is column-major, draws by rows.
  explicit StoredDraws(const MatrixView& eta) : eta_(eta) {}
  Index rows() const override { return eta_.cols; }
  Index draws() const override { return eta_.rows; }
  void fill(Index first_row, Index count, double* out) const override {
    std::copy_n(eta_.column(first_row), count * draws(), out);
  }

 private:
  MatrixView eta_;
};

}  // namespace bayesift
