#include "core/nuts/several_modes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/decompose.h"
#include "core/math/special.h"

namespace bayesift {
namespace {

// In log density below the lower peak. A trajectory has the energy for it every few transitions.
constexpr double kDeepValley = 2.0;
// A climb can stall on a heavy tail, where even a dip this shallow may lead to another mode.
constexpr double kAnyValley = 0.01;
// A mode lighter than the heaviest by this much would not get one draw in a run.
constexpr double kNegligibleLogMass = 10.0;
// A low peak may be a heavy one if it is wider, by up to this much in the log of each scale.
constexpr double kWiderBy = 3.0;
// Every chain tunes itself to each mode that matters.
constexpr Index kMostModes = 12;
constexpr Index kMostPeaks = 4 * kMostModes;

struct Peak {
  Vector position;
  double height;
};

Mode describe(Target& target, Approximation at) {
  const Index size = at.centre.size();
  const Matrix map = at.metric.expand(Matrix::Identity(size, size));
  Matrix root = cholesky(product(view(map), view(map).transposed()))
                    .value_or(Matrix(map.rowwise().norm().asDiagonal()));
  const double height = target.log_densities(at.centre)[0];
  const double log_volume = root.diagonal().array().log().sum();
  return {std::move(at), height, std::move(root), log_volume};
}

// The known mode that no valley of this `depth` parts from `peak`, or null.
Mode* joined_mode(Target& target, std::vector<Mode>& modes, const Peak& peak, double depth) {
  constexpr Index kSteps = 16;
  Matrix path(peak.position.size(), kSteps - 1);
  for (Mode& mode : modes) {
    for (Index i = 1; i < kSteps; ++i) {
      const double share = static_cast<double>(i) / kSteps;
      path.col(i - 1) = (1.0 - share) * mode.at.centre + share * peak.position;
    }
    const double floor = std::min(mode.height, peak.height) - depth;
    if ((target.log_densities(path).array() > floor).all()) return &mode;
  }
  return nullptr;
}

// Highest first.
std::vector<Peak> climb_from(const Target& target, const std::vector<Vector>& starts,
                             const Metric& metric, const Executor& executor) {
  std::vector<Peak> peaks(starts.size());
  parallel_for(executor, length(starts), [&](Index i, Worker& worker) {
    const std::unique_ptr<Target> own = target.clone();
    Approximation at{starts[i], metric};
    climb(*own, at, 1e-3, worker);
    const double height = own->log_densities(at.centre)[0];
    peaks[i] = {std::move(at.centre), std::isfinite(height) ? height : -kInf};
  });
  std::stable_sort(peaks.begin(), peaks.end(),
                   [](const Peak& a, const Peak& b) { return a.height > b.height; });
  return peaks;
}

const Mode& heaviest(const std::vector<Mode>& modes) {
  return *std::max_element(modes.begin(), modes.end(), [](const Mode& a, const Mode& b) {
    return a.log_mass() < b.log_mass();
  });
}

bool matters(const Mode& mode, const std::vector<Mode>& modes) {
  return mode.log_mass() >= heaviest(modes).log_mass() - kNegligibleLogMass;
}

// Records the mode above `peak` if it is new, or well above the known one that it is joined to.
const Mode* admit(Target& target, std::vector<Mode>& modes, const Peak& peak,
                  const Executor& executor) {
  const auto is_known = [](const Mode* joined, double height) {
    return joined != nullptr && height < joined->height + 1.0;
  };
  const double lowest = heaviest(modes).height - kNegligibleLogMass -
                        kWiderBy * static_cast<double>(peak.position.size());
  if (peak.height < lowest || is_known(joined_mode(target, modes, peak, kAnyValley), peak.height)) {
    return nullptr;
  }
  Mode mode =
      describe(target, find_mode(target, {peak.position, heaviest(modes).at.metric}, executor));
  Mode* joined = joined_mode(target, modes, {mode.at.centre, mode.height}, kDeepValley);
  if (!std::isfinite(mode.log_mass()) || is_known(joined, mode.height)) return nullptr;
  return joined != nullptr ? &(*joined = std::move(mode)) : &modes.emplace_back(std::move(mode));
}

}  // namespace

ModeSearch find_modes(const Target& target, const Approximation& first, std::vector<Vector> starts,
                      const NearbyStarts& nearby, const Executor& executor) {
  const std::unique_ptr<Target> own = target.clone();
  std::vector<Mode> modes = {describe(*own, first)};
  const auto look_near = [&](const Approximation& mode) {
    for (Vector& start : nearby(mode)) starts.push_back(std::move(start));
  };
  look_near(first);
  Index found = 1;
  while (!starts.empty() && found < kMostPeaks) {
    const std::vector<Peak> peaks =
        climb_from(target, std::exchange(starts, {}), heaviest(modes).at.metric, executor);
    for (Index i = 0; i < length(peaks) && found < kMostPeaks; ++i) {
      const Mode* mode = admit(*own, modes, peaks[i], executor);
      if (mode == nullptr) continue;
      ++found;
      if (matters(*mode, modes)) look_near(mode->at);
    }
  }

  std::stable_sort(modes.begin(), modes.end(),
                   [](const Mode& a, const Mode& b) { return a.log_mass() > b.log_mass(); });
  while (length(modes) > 1 && !matters(modes.back(), modes)) modes.pop_back();
  const bool complete = length(modes) <= kMostModes && (found < kMostPeaks || starts.empty());
  while (length(modes) > kMostModes) modes.pop_back();
  return {std::move(modes), complete};
}

}  // namespace bayesift
