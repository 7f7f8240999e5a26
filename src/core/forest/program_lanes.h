// The kernel of program.h.
#include "core/forest/mask_lanes.h"

// `lefts` has room for `Words` words a step.
template <Index Words>
BAYESIFT_KERNEL void run_steps(const std::vector<forest::Step>& steps, double constant,
                               const forest::CodeTable& codes, Index first_row, Word* lefts,
                               double* out) {
  std::array<std::array<Word, Words>, 2 * forest::kMaxDepth + 1> slots;
  slots[0].fill(~Word{0});
  Word* next = lefts;
  for (const forest::Step& step : steps) {
    divide_rows(step.rule, step.unordered, codes.column(step.column) + first_row,
                slots[step.parent].data(), Words, next, slots[step.left + 1].data());
    BAYESIFT_UNROLL
    for (Index w = 0; w < Words; ++w) slots[step.left][w] = *next++;
  }

  constexpr Index kRegisters = 8;
  BAYESIFT_UNROLL
  for (Index first = 0; first < Words * kWordRows / kLanes; first += kRegisters) {
    std::array<Doubles, kRegisters> sums;
    BAYESIFT_UNROLL
    for (Index v = 0; v < kRegisters; ++v) sums[v] = load(out + (first + v) * kLanes) + constant;
    const Word* rows = lefts;
    for (const forest::Step& step : steps) {
      const Doubles amount = broadcast(step.amount);
      BAYESIFT_UNROLL
      for (Index v = 0; v < kRegisters; ++v) sums[v] = add_where(rows, first + v, sums[v], amount);
      rows += Words;
    }
    BAYESIFT_UNROLL
    for (Index v = 0; v < kRegisters; ++v) store(out + (first + v) * kLanes, sums[v]);
  }
}
