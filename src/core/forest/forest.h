// Posterior draws of a sum of trees, as a fit stores them.
#pragma once

#include <cstdint>
#include <vector>

#include "core/forest/rule.h"

namespace bayesift::forest {

template <class T>
struct Span {
  const T* data = nullptr;
  Index size = 0;
};

// One draw: its trees one after another, each in preorder (a node, its left subtree, its right).
template <template <class> class Array>
struct DrawLayout {
  Array<std::int32_t> nodes;   // 0 for a leaf, else the split's column, from 1
  Array<std::uint8_t> rules;   // each split's rule
  Array<double> counts;        // the weight of the training rows that each split sends left
  Array<std::int32_t> leaves;  // each leaf's value, in units
};

template <class T>
using Owned = std::vector<T>;
using StoredDraw = DrawLayout<Owned>;
using Draw = DrawLayout<Span>;

// What prediction does at a split on a column: follow the row's code, average both sides by their
// training counts, or (any value from 0) follow that code whatever the row.
constexpr int kFollow = -1;
constexpr int kAverage = -2;
using Treatments = std::vector<int>;

// Draw d predicts shift[d] + scale[d] * (its sum of leaves).
struct Forest {
  std::vector<Draw> draws;
  std::vector<int> unordered;  // a flag for each column
  Treatments treatments;
  double total_count = 0.0;
  const double* scale = nullptr;
  const double* shift = nullptr;
};

// Where a tree starts in each array of its draw.
struct Cursor {
  Index node = 0;
  Index rule = 0;
  Index split = 0;
  Index leaf = 0;
};

// Whether the arrays hold whole trees and nothing else. All other code assumes that they do.
bool is_sound(const Draw& draw, const std::vector<int>& unordered);

// Moves `at` past one tree.
void skip_tree(const Draw& draw, const std::vector<int>& unordered, Cursor& at);

// Adds to `uses`, for each column, the draw's splits that have training rows on both sides.
void count_splits(const Forest& forest, const Draw& draw, double* uses);

}  // namespace bayesift::forest
