#include "core/forest/program.h"

#define BAYESIFT_KERNEL_SOURCE "core/forest/program_lanes.h"
#include "core/simd/for_each_level.h"

namespace bayesift::forest {
namespace {

struct Reader {
  const Forest& forest;
  const Draw& draw;
  const Treatments& treatments;
  Cursor& at;
  std::vector<Step>& steps;

  // Reads a subtree that `count` training rows reach, whose rows are in `slot` and whose leaves
  // count `weight` times. Returns its value for a row that every step sends right.
  double subtree(double count, std::uint8_t slot, double weight) {
    const std::int32_t column = draw.nodes.data[at.node++] - 1;
    if (column < 0) return weight * draw.leaves.data[at.leaf++];
    return split(column, count, slot, weight);
  }

  double split(std::int32_t column, double count, std::uint8_t slot, double weight) {
    const bool unordered = forest.unordered[column] != 0;
    const std::uint8_t* rule = draw.rules.data + at.rule;
    at.rule += rule_bytes(unordered);
    const double left_count = draw.counts.data[at.split++];
    const int treatment = treatments[column];
    if (treatment == kFollow && weight != 0.0) {
      const auto left = static_cast<std::uint8_t>((slot + 1) / 2 * 2 + 1);
      const std::size_t step = steps.size();
      steps.push_back({0.0, rule, column, slot, left, unordered});
      const double left_value = subtree(left_count, left, weight);
      const double value = subtree(count - left_count, static_cast<std::uint8_t>(left + 1), weight);
      steps[step].amount = left_value - value;
      return value;
    }
    double share = count > 0.0 ? std::min(left_count / count, 1.0) : 0.5;
    if (treatment >= 0)
      share = goes_left(rule, unordered, static_cast<Code>(treatment)) ? 1.0 : 0.0;
    const double left_value = subtree(left_count, slot, weight * share);
    return left_value + subtree(count - left_count, slot, weight * (1.0 - share));
  }
};

}  // namespace

void Program::read_tree(const Forest& forest, Index draw, const Treatments& treatments, Cursor& at,
                        double sign) {
  Reader reader = {forest, forest.draws[draw], treatments, at, steps_};
  constant_ += reader.subtree(forest.total_count, 0, sign * forest.scale[draw]);
}

void Program::read_draw(const Forest& forest, Index draw, const Treatments& treatments) {
  reset(forest.shift[draw]);
  steps_.reserve(forest.draws[draw].counts.size);
  for (Cursor at; at.node < forest.draws[draw].nodes.size;) read_tree(forest, draw, treatments, at);
}

void Program::add_run(const CodeTable& codes, Index first_row, double* out,
                      std::vector<Word>& scratch) const {
  constexpr Index kRunWords = kRunRows / kWordRows;
  static_assert(kRunWords == 2 * kBlockWords);
  static const auto whole = BAYESIFT_SELECT(run_steps<kRunWords>);
  static const auto half = BAYESIFT_SELECT(run_steps<kBlockWords>);
  scratch.resize(std::max(scratch.size(), steps_.size() * kRunWords));
  const bool is_whole = first_row + kRunRows <= codes.words() * kWordRows;
  (is_whole ? whole : half)(steps_, constant_, codes, first_row, scratch.data(), out);
}

void Program::add_all(const CodeTable& codes, double* out, std::vector<Word>& scratch) const {
  for (Index first = 0; first < codes.rows(); first += kRunRows) {
    add_run(codes, first, out + first, scratch);
  }
}

}  // namespace bayesift::forest
