// The order in which a search adds units, and the rules on what may come next.
#pragma once

#include <algorithm>
#include <vector>

#include "core/projection/problem.h"

namespace bayesift::projection {

struct SearchRules {
  Index size;                      // how many units to add, the forced ones included
  Indices forced;                  // these come first
  std::vector<Indices> needs;      // by unit: the units that must be in before it
  std::vector<Indices> variables;  // by unit: positions in `costs`
  std::vector<double> costs;       // empty if cost plays no part
  double least_price;              // stands in for the price of a unit that is already paid for
};

class Path {
 public:
  explicit Path(const SearchRules& rules)
      : rules_(rules), entered_(rules.needs.size()), paid_(rules.costs.size()) {
    for (const Index unit : rules.forced) add(unit);
  }

  const Indices& order() const { return order_; }

  // The units that may come next. Empty once the path is complete.
  Indices eligible() const {
    Indices units;
    if (length(order_) >= rules_.size) return units;
    const auto is_in = [this](Index unit) { return entered_[unit]; };
    for (Index unit = 0; unit < length(entered_); ++unit) {
      const Indices& needs = rules_.needs[unit];
      if (!is_in(unit) && std::all_of(needs.begin(), needs.end(), is_in)) units.push_back(unit);
    }
    return units;
  }

  // What the unit's unmeasured variables cost.
  double price(Index unit) const {
    if (rules_.costs.empty()) return 1.0;
    double total = 0.0;
    for (const Index variable : rules_.variables[unit]) {
      if (!paid_[variable]) total += rules_.costs[variable];
    }
    return std::max(total, rules_.least_price);
  }

  void add(Index unit) {
    order_.push_back(unit);
    entered_[unit] = true;
    for (const Index variable : rules_.variables[unit]) paid_[variable] = true;
  }

 private:
  const SearchRules& rules_;
  Indices order_;
  std::vector<bool> entered_;
  std::vector<bool> paid_;
};

}  // namespace bayesift::projection
