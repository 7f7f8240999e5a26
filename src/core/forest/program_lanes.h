// The kernel of program.h.
#include "core/forest/mask_lanes.h"

// `lefts` has room for `Words` words a step.
template <Index Words>
BAYESIFT_KERNEL void run_steps(const std::vector<forest::Step>& steps, double constant,
                               const forest::CodeTable& codes, Index first_row, Word* lefts,
                               double* out) {
  std::array<Word, (2 * forest::kMaxDepth + 1) * Words> slots;
  std::fill_n(slots.data(), Words, ~Word{0});
  Word* next = lefts;
  for (const forest::Step& step : steps) {
    Word* children = slots.data() + step.left * Words;
    divide_rows(step.rule, step.unordered, codes.column(step.column) + first_row,
                slots.data() + step.parent * Words, Words, [=](Index w, Word left, Word right) {
                  next[w] = children[w] = left;
                  children[Words + w] = right;
                });
    next += Words;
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
