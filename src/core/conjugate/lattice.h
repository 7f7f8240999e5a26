// A density on the line, known up to a constant, tabulated finely enough that sums over the table
// are integrals to about twelve digits: for smooth densities the trapezoid rule converges
// geometrically.
#pragma once

#include <functional>
#include <vector>

#include "core/base/views.h"

namespace bayesift {

class Lattice {
 public:
  using Function = std::function<double(double)>;
  struct Node {
    double at;
    double height;  // the log density
    double tilted;  // that of the integrand whose tail is heaviest
  };

  // Searches `centre` +- 60. The table also covers the mass of exp(log_density + log_tilt).
  Lattice(Function log_density, const Function& log_tilt, double centre);

  // Rising, evenly spaced but for gaps of no mass. Empty if the density is zero everywhere.
  const std::vector<Node>& nodes() const { return nodes_; }
  double weight(const Node& node) const;
  double log_integral() const { return log_integral_; }
  // Whether mass remains at an end of the search.
  bool open_below() const;
  bool open_above() const;

  // Where the highest node is.
  double peak() const;
  // In place, from probabilities.
  void quantiles(std::vector<double>& values) const;

 private:
  Function log_density_;
  double centre_;
  double step_ = 0.5;
  double log_integral_ = 0.0;
  std::vector<Node> nodes_;
};

}  // namespace bayesift
