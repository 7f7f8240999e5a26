#include "core/nuts/trajectory.h"

#include <algorithm>
#include <cmath>

#include "core/math/special.h"

namespace bayesift {
namespace {

constexpr double kDivergentEnergy = 1000.0;

double dot(const Vector& a, const Vector& b) { return simd::dot(a.data(), b.data(), a.size()); }

void add_scaled(double scale, const Vector& x, Vector& y) {
  simd::add_scaled(scale, x.data(), x.size(), y.data());
}

// Whether both ends still move apart, over the steps whose momenta sum to total + extra.
bool spreading(const Vector& total, const Vector& inner_end, const Vector& extra) {
  return dot(total, inner_end) + dot(extra, inner_end) > 0.0 &&
         dot(total, extra) + dot(extra, extra) > 0.0;
}

}  // namespace

Trajectory::Trajectory(Target& target, const Metric& metric, Rng& rng)
    : target_(target), metric_(metric), rng_(rng), scratch_(metric.dimension()) {}

void Trajectory::evaluate(Point& point) {
  point.log_density = target_.log_density(point.position, scratch_);
  metric_.whiten_gradient(scratch_, point.gradient);
}

// Makes `earlier` the union of the two; false if it makes a U-turn. Each part is also tested with
// the nearest step of the other, which catches a turn that falls at the seam.
bool Trajectory::join(Stretch& earlier, Stretch& later) {
  const bool seam = spreading(earlier.total, earlier.first, later.first) &&
                    spreading(later.total, later.last, earlier.last);
  add_scaled(1.0, later.total, earlier.total);
  earlier.last.swap(later.last);
  return seam && dot(earlier.total, earlier.first) > 0.0 && dot(earlier.total, earlier.last) > 0.0;
}

// False if the step diverges.
bool Trajectory::leapfrog(End& end, double step_size) {
  add_scaled(0.5 * step_size, end.point.gradient, end.momentum);
  metric_.move(end.point.position, step_size, end.momentum, scratch_);
  evaluate(end.point);
  add_scaled(0.5 * step_size, end.point.gradient, end.momentum);
  ++transition_.steps;

  const double log_weight =
      transition_.energy + end.point.log_density - 0.5 * dot(end.momentum, end.momentum);
  if (!(std::abs(log_weight) < kInf && log_weight > -kDivergentEnergy)) {
    transition_.divergent = true;
    return false;
  }
  transition_.acceptance += log_weight < 0.0 ? std::exp(log_weight) : 1.0;
  log_extension_weight_ = log_add_exp(log_extension_weight_, log_weight);
  if (rng_.uniform() < std::exp(log_weight - log_extension_weight_)) candidate_ = end.point;
  return true;
}

// Takes 2^depth steps; false if they diverge or turn.
// NOLINTNEXTLINE(misc-no-recursion): the depth is at most max_depth
bool Trajectory::extend(End& end, double step_size, int depth, Stretch& stretch) {
  if (depth == 0) {
    if (!leapfrog(end, step_size)) return false;
    stretch.first = stretch.last = stretch.total = end.momentum;
    return true;
  }
  Stretch& later = stretches_[depth - 1];
  return extend(end, step_size, depth - 1, stretch) && extend(end, step_size, depth - 1, later) &&
         join(stretch, later);
}

Transition Trajectory::advance(Point& point, double step_size, int max_depth) {
  stretches_.resize(max_depth);
  End& start = ends_[0];
  start.point = point;
  start.momentum.resize(metric_.dimension());
  for (Index i = 0; i < start.momentum.size(); ++i) start.momentum[i] = rng_.normal();
  ends_[1] = start;
  whole_.first = whole_.last = whole_.total = start.momentum;
  transition_ = {};
  transition_.energy = 0.5 * dot(start.momentum, start.momentum) - point.log_density;

  double log_weight = 0.0;
  bool was_forward = true;
  for (int depth = 0; depth < max_depth; ++depth) {
    const bool forward = rng_.uniform() < 0.5;
    if (forward != was_forward) whole_.first.swap(whole_.last);
    was_forward = forward;
    log_extension_weight_ = -kInf;
    Stretch& extension = stretches_[depth];
    if (!extend(ends_[forward ? 1 : 0], forward ? step_size : -step_size, depth, extension)) break;
    // Favouring the new half moves further, and keeps the posterior invariant.
    if (rng_.uniform() < std::exp(log_extension_weight_ - log_weight)) std::swap(point, candidate_);
    log_weight = log_add_exp(log_weight, log_extension_weight_);
    if (!join(whole_, extension)) break;
    transition_.saturated = depth + 1 == max_depth;
  }
  transition_.acceptance /= static_cast<double>(transition_.steps);
  return transition_;
}

}  // namespace bayesift
