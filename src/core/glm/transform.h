// Maps an unconstrained coordinate onto a parameter's support.
#pragma once

#include "core/prior/scalar_prior.h"

namespace bayesift {

// Where a heavy-tailed prior's tails begin. A scale of zero means that it has none.
struct HeavyTail {
  double location = 0.0;
  double scale = 0.0;
};

// A logarithm beside one bound and a logit between two. Under a heavy-tailed prior it is a sinh,
// which is linear in the bulk and turns polynomial tails into exponential ones.
class Transform {
 public:
  struct Mapped {
    double value;
    double derivative;
    LogDensity jacobian;  // log |derivative| and its slope
  };

  Transform(double lower, double upper, const HeavyTail& tail);
  bool identity() const { return kind_ == Kind::identity; }
  Mapped operator()(double coordinate) const {
    return identity() ? Mapped{coordinate, 1.0, {}} : map(coordinate);
  }
  // The coordinate of `value`, or of a point about `margin` inside the bounds if it is not there.
  double coordinate_near(double value, double margin) const;

 private:
  enum class Kind { identity, sinh, above, below, between };
  Mapped map(double coordinate) const;

  Kind kind_ = Kind::identity;
  double lower_;
  double upper_;
  HeavyTail tail_;
};

}  // namespace bayesift
