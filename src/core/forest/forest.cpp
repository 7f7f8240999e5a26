#include "core/forest/forest.h"

#include <array>
#include <cmath>

namespace bayesift::forest {

bool is_sound(const Draw& draw, const std::vector<int>& unordered) {
  // The depths of the nodes still to come in this tree. The root's is never popped.
  std::array<int, kMaxDepth + 3> depths = {};
  Index open = 0;
  Index splits = 0;
  Index bytes = 0;
  for (Index i = 0; i < draw.nodes.size; ++i) {
    const std::int32_t column = draw.nodes.data[i];
    const int depth = depths[open];
    if (column < 0 || column > length(unordered) || depth > kMaxDepth) return false;
    const Index split = column > 0 ? 1 : 0;
    open = std::max<Index>(open - 1, 0) + 2 * split;
    depths[open] = split != 0 ? depth + 1 : depths[open];
    depths[open - split] = depths[open];
    splits += split;
    bytes += split * rule_bytes(!unordered.empty() && unordered[column - split] != 0);
  }
  return open == 0 && bytes == draw.rules.size && splits == draw.counts.size &&
         draw.nodes.size - splits == draw.leaves.size &&
         std::all_of(draw.counts.data, draw.counts.data + splits,
                     [](double count) { return count >= 0.0 && std::isfinite(count); });
}

void skip_tree(const Draw& draw, const std::vector<int>& unordered, Cursor& at) {
  for (Index open = 1; open > 0; --open) {
    while (const std::int32_t column = draw.nodes.data[at.node++]) {
      at.rule += rule_bytes(unordered[column - 1] != 0);
      ++at.split;
      ++open;
    }
    ++at.leaf;
  }
}

void count_splits(const Forest& forest, const Draw& draw, double* uses) {
  std::vector<double> open;  // the counts of the nodes still to come in this tree
  const double* left = draw.counts.data;
  for (Index i = 0; i < draw.nodes.size; ++i) {
    const double count = open.empty() ? forest.total_count : open.back();
    if (!open.empty()) open.pop_back();
    if (draw.nodes.data[i] == 0) continue;
    if (*left > 0.0 && *left < count) uses[draw.nodes.data[i] - 1] += 1.0;
    open.push_back(count - *left);
    open.push_back(*left++);
  }
}

}  // namespace bayesift::forest
