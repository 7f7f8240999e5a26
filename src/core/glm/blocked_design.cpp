#include "core/glm/blocked_design.h"

#include <algorithm>

#include "core/simd/array.h"

namespace bayesift {

BlockedDesign::BlockedDesign(const MatrixView& x, const Vector& centre)
    : rows_(x.rows), centre_(centre) {
  constexpr Index kSparseRatio = 16;  // what one scattered entry costs, in dense ones
  for (Index j = 0; j < x.cols; ++j) {
    const Index nonzero = x.rows - std::count(x.column(j), x.column(j) + x.rows, 0.0);
    (nonzero * kSparseRatio < x.rows ? sparse_ : dense_).push_back(j);
  }
  dense_width_ = length(dense_) + (sparse_.empty() ? 0 : 1);
  height_ = padded(std::min(x.rows, std::clamp<Index>(32768 / (dense_width_ + 1), 120, 504)));
  values_.assign(blocks() * height_ * dense_width_, 1.0);
  entries_.resize(blocks());
  for (Index b = 0; b < blocks(); ++b) {
    const MatrixView block = x.row_block(first_row(b), rows(b));
    for (Index k = 0; k < length(dense_); ++k) {
      simd::affine(block.column(dense_[k]), block.rows, 1.0, -centre[dense_[k]],
                   &values_[(b * dense_width_ + k) * height_]);
    }
    for (Index k = 0; k < length(sparse_); ++k) {
      for (std::int32_t row = 0; row < block.rows; ++row) {
        const double value = block(row, sparse_[k]);
        if (value != 0.0)
          entries_[b].push_back({row, static_cast<std::int32_t>(dense_width_ + k), value});
      }
    }
    // In order of row, neighbouring entries seldom add to the same gradient.
    std::stable_sort(entries_[b].begin(), entries_[b].end(),
                     [](const Entry& left, const Entry& right) { return left.row < right.row; });
  }
}

void BlockedDesign::arrange(const double* coefficients, double* arranged) const {
  for (Index k = 0; k < length(dense_); ++k) arranged[k] = coefficients[dense_[k]];
  if (sparse_.empty()) return;
  double shift = 0.0;
  for (Index k = 0; k < length(sparse_); ++k) {
    arranged[dense_width_ + k] = coefficients[sparse_[k]];
    shift -= centre_[sparse_[k]] * coefficients[sparse_[k]];
  }
  arranged[dense_width_ - 1] = shift;
}

void BlockedDesign::restore(const double* arranged, double* gradient) const {
  for (Index k = 0; k < length(dense_); ++k) gradient[dense_[k]] = arranged[k];
  for (Index k = 0; k < length(sparse_); ++k) {
    gradient[sparse_[k]] =
        arranged[dense_width_ + k] - centre_[sparse_[k]] * arranged[dense_width_ - 1];
  }
}

void BlockedDesign::add_product(Index block, const MatrixView& arranged, double* eta) const {
  if (arranged.cols == 1) {
    simd::multiply(dense_block(block), arranged.data, eta, simd::Into::add);
  } else {
    simd::multiply(dense_block(block), arranged.row_block(0, dense_width_), eta, height_,
                   simd::Into::add);
  }
  for (Index i = 0; i < arranged.cols; ++i, eta += height_) {
    const double* coefficients = arranged.column(i);
    for (const Entry& entry : entries_[block])
      eta[entry.row] += entry.value * coefficients[entry.position];
  }
}

void BlockedDesign::add_transposed_product(Index block, const double* slopes, double* arranged,
                                           double* scratch) const {
  simd::multiply_transposed(dense_block(block), slopes, scratch);
  simd::add_scaled(1.0, scratch, dense_width_, arranged);
  for (const Entry& entry : entries_[block])
    arranged[entry.position] += entry.value * slopes[entry.row];
}

}  // namespace bayesift
