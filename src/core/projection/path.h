// The order in which a search adds units, and the rules on what may come next.
#pragma once

#include <algorithm>
#include <vector>

#include "core/projection/problem.h"

namespace bayesift::projection {

struct SearchRules {
  Index size;                      // how many units to add, the forced ones included
  Indices forced;                  // these come first
  std::vector<Indices> needs;      // by unit: all that must be in before it, and all they need
  std::vector<Indices> variables;  // by unit: positions in `costs`
  std::vector<double> costs;       // empty if cost plays no part
  double least_price;              // stands in for the price of a unit that is already paid for
};

// A unit bids together with the units that it still needs. When it wins, one of those enters.
class Path {
 public:
  explicit Path(const SearchRules& rules)
      : rules_(rules),
        missing_(rules.needs),
        entered_(rules.needs.size()),
        paid_(rules.costs.size()) {
    for (const Index unit : rules.forced) add(unit);
  }

  const Indices& order() const { return order_; }

  // The units that are not in. Empty once the path is complete.
  Indices waiting() const {
    Indices units;
    if (length(order_) >= rules_.size) return units;
    for (Index unit = 0; unit < length(entered_); ++unit) {
      if (!entered_[unit]) units.push_back(unit);
    }
    return units;
  }

  const Indices& missing(Index unit) const { return missing_[unit]; }
  double steps(Index unit) const { return 1.0 + static_cast<double>(missing_[unit].size()); }

  // The units of a bid that may enter now.
  Indices openings(Index unit) const {
    Indices units;
    for (const Index need : missing_[unit]) {
      if (missing_[need].empty()) units.push_back(need);
    }
    return units.empty() ? Indices{unit} : units;
  }

  bool has_costs() const { return !rules_.costs.empty(); }

  // What the unmeasured variables of the unit's bid cost. With no costs, a step costs 1.
  double price(Index unit) const {
    if (!has_costs()) return steps(unit);
    Indices variables = rules_.variables[unit];
    for (const Index need : missing_[unit]) {
      variables.insert(variables.end(), rules_.variables[need].begin(),
                       rules_.variables[need].end());
    }
    std::sort(variables.begin(), variables.end());
    variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
    double total = 0.0;
    for (const Index variable : variables) {
      if (!paid_[variable]) total += rules_.costs[variable];
    }
    return std::max(total, rules_.least_price);
  }

  void add(Index unit) {
    order_.push_back(unit);
    entered_[unit] = true;
    for (const Index variable : rules_.variables[unit]) paid_[variable] = true;
    for (Indices& needs : missing_) {
      needs.erase(std::remove(needs.begin(), needs.end(), unit), needs.end());
    }
  }

 private:
  const SearchRules& rules_;
  Indices order_;
  std::vector<Indices> missing_;
  std::vector<bool> entered_;
  std::vector<bool> paid_;
};

}  // namespace bayesift::projection
