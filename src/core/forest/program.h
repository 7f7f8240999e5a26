// Trees rewritten for prediction: a constant, and for each split an amount that is added to the
// rows which it sends left. Pruned and fixed columns are resolved as the trees are read.
#pragma once

#include <vector>

#include "core/forest/forest.h"

namespace bayesift::forest {

// Sets of rows live in slots. Slot 0 holds every row.
struct Step {
  double amount;
  const std::uint8_t* rule;
  std::int32_t column;
  std::uint8_t parent;  // the slot of the rows to divide
  std::uint8_t left;    // the slot for those that go left; the others take the next
  bool unordered;
};

// Rows are predicted this many at a time.
constexpr Index kRunRows = 256;

// It borrows the draw's rules.
class Program {
 public:
  // Replaces the program by all of a draw's trees, with its shift.
  void read_draw(const Forest& forest, Index draw, const Treatments& treatments);
  // Adds `sign` times the tree at `at`, and moves `at` past it.
  void read_tree(const Forest& forest, Index draw, const Treatments& treatments, Cursor& at,
                 double sign = 1.0);
  void reset(double constant) {
    constant_ = constant;
    steps_.clear();
  }

  // Adds the predictions of up to kRunRows rows, from a multiple of that number, to `out`, which
  // must have room for whole blocks.
  void add_run(const CodeTable& codes, Index first_row, double* out,
               std::vector<Word>& scratch) const;
  // The same for all the rows.
  void add_all(const CodeTable& codes, double* out, std::vector<Word>& scratch) const;

 private:
  double constant_ = 0.0;
  std::vector<Step> steps_;
};

}  // namespace bayesift::forest
