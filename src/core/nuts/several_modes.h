// Finds the separate modes of a density, which no single chain would see.
#pragma once

#include <functional>
#include <vector>

#include "core/nuts/mode.h"

namespace bayesift {

// A mode, and the normal approximation there as a lower-triangular root of its covariance.
struct Mode {
  Approximation at;
  double height;  // the log density
  Matrix root;
  double log_volume;  // of the root
  double log_mass() const { return height + log_volume; }
};

struct ModeSearch {
  std::vector<Mode> modes;  // those with mass enough to matter, heaviest first
  bool complete;            // false if there were too many to follow
};

// Further starts that a newly found mode suggests.
using NearbyStarts = std::function<std::vector<Vector>(const Approximation&)>;

// Climbs from each of `starts`, and from those near each mode found. Peaks with no deep valley
// between them count as one, since a trajectory crosses it.
ModeSearch find_modes(const Target& target, const Approximation& first, std::vector<Vector> starts,
                      const NearbyStarts& nearby, const Executor& executor);

}  // namespace bayesift
