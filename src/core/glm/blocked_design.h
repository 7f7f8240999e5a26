// A centred design, stored for repeated products with coefficients.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/math/matrix.h"

namespace bayesift {

// Rows come in blocks, each of which stays in cache between the product that gives eta and the one
// that gives the gradient. Columns that are mostly zero, as a factor's are, keep only their other
// entries; their centring goes through one further column of ones.
//
// Products work on `width()` arranged coefficients: dense columns, that constant, sparse columns.
class BlockedDesign {
 public:
  BlockedDesign(const MatrixView& x, const Vector& centre);

  Index width() const { return dense_width_ + length(sparse_); }
  Index height() const { return height_; }
  Index blocks() const { return rows_ == 0 ? 0 : block_count(rows_, height_); }
  Index first_row(Index block) const { return block * height_; }
  Index rows(Index block) const { return std::min(height_, rows_ - first_row(block)); }

  void arrange(const double* coefficients, double* arranged) const;
  // The transpose of arrange(), for gradients.
  void restore(const double* arranged, double* gradient) const;

  // eta += x * arranged, for each column of `arranged`; those of `eta` are height() apart.
  void add_product(Index block, const MatrixView& arranged, double* eta) const;
  // arranged += x' * slopes. `scratch` has room for width() values.
  void add_transposed_product(Index block, const double* slopes, double* arranged,
                              double* scratch) const;

 private:
  struct Entry {
    std::int32_t row;
    std::int32_t position;  // among the arranged coefficients
    double value;
  };
  MatrixView dense_block(Index block) const {
    return {values_.data() + block * height_ * dense_width_, rows(block), dense_width_, 1, height_};
  }

  Index rows_;
  Vector centre_;
  std::vector<Index> dense_;
  std::vector<Index> sparse_;
  Index dense_width_ = 0;
  Index height_ = 0;
  Buffer values_;
  std::vector<std::vector<Entry>> entries_;  // for each block
};

}  // namespace bayesift
