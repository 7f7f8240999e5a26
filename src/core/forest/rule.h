// Predictors as trees see them, and the rules that split rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/base/buffer.h"

namespace bayesift::forest {

// A predictor's value: 0 if missing, else its bin or level, from 1.
using Code = std::uint8_t;

// A set of rows holds one bit a row. Rows are padded to whole blocks.
using Word = std::uint64_t;
constexpr Index kWordRows = 64;
constexpr Index kBlockWords = 2;
constexpr Index words_for(Index rows) {
  return block_count(rows, kBlockWords * kWordRows) * kBlockWords;
}

// A rule is a run of bytes that says which codes go left. On an ordered column it is the lowest and
// the highest such code; on an unordered one it has a bit for each code.
constexpr Index kRangeBytes = 2;
constexpr Index kSubsetBytes = 32;
constexpr Index rule_bytes(bool unordered) { return unordered ? kSubsetBytes : kRangeBytes; }

inline bool goes_left(const std::uint8_t* rule, bool unordered, Code code) {
  return unordered ? (rule[code / 8] >> (code % 8) & 1) != 0 : rule[0] <= code && code <= rule[1];
}

// No split lies at this depth or below; the root has depth 0.
constexpr int kMaxDepth = 24;

// Columns of codes, each padded to whole blocks.
class CodeTable {
 public:
  // A column that nothing will read may be null.
  CodeTable(const std::vector<const Code*>& columns, Index rows)
      : rows_(rows), columns_(columns.size()) {
    for (Index j = 0; j < length(columns); ++j) {
      if (columns[j] == nullptr) continue;
      columns_[j].resize(words() * kWordRows);
      std::copy_n(columns[j], rows, columns_[j].data());
    }
  }
  Index rows() const { return rows_; }
  Index words() const { return words_for(rows_); }
  const Code* column(Index j) const { return columns_[j].data(); }

 private:
  Index rows_;
  std::vector<Aligned<Code>> columns_;
};

}  // namespace bayesift::forest
