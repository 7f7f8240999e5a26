// Where most of the data lie: scales and row weights that outliers and long tails do not move.
#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/base/views.h"

namespace bayesift {

struct Spread {
  double median = 0.0;
  // The smaller of the sd and the sd of a normal with the same quartiles. For two values it is the
  // gap between them, and if the quartiles tie it is the median distance of the other values.
  double scale = 0.0;
  bool two_valued = false;
};

struct Bulk {
  std::vector<Spread> columns;
  Buffer weights;  // the rows' own, cut down for rows that lie far out in any column
};

// Each column has `rows` > 0 values. With `about_zero`, every value counts with both signs.
Bulk find_bulk(const std::vector<const double*>& columns, const double* weights, Index rows,
               bool about_zero);

}  // namespace bayesift
