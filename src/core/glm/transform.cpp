#include "core/glm/transform.h"

#include <algorithm>
#include <cmath>

namespace bayesift {

Transform::Transform(double lower, double upper, const HeavyTail& tail)
    : lower_(lower), upper_(upper), tail_(tail) {
  if (lower > -kInf) {
    kind_ = upper < kInf ? Kind::between : Kind::above;
  } else if (upper < kInf) {
    kind_ = Kind::below;
  } else if (tail.scale > 0.0) {
    kind_ = Kind::sinh;
  }
}

Transform::Mapped Transform::map(double coordinate) const {
  if (kind_ == Kind::sinh) {
    const double cosh = std::cosh(coordinate);
    const double sinh = std::sinh(coordinate);
    return {tail_.location + tail_.scale * sinh, tail_.scale * cosh, {std::log(cosh), sinh / cosh}};
  }
  if (kind_ == Kind::between) {
    const double width = upper_ - lower_;
    const double near = inverse_logit(-std::abs(coordinate));
    const double value = coordinate < 0.0 ? lower_ + width * near : upper_ - width * near;
    const double spread = near * (1.0 - near);
    return {
        value, width * spread, {std::log(spread), std::copysign(1.0 - 2.0 * near, -coordinate)}};
  }
  const double gap = std::exp(coordinate);
  if (kind_ == Kind::above) return {lower_ + gap, gap, {coordinate, 1.0}};
  return {upper_ - gap, -gap, {coordinate, 1.0}};
}

double Transform::coordinate_near(double value, double margin) const {
  if (kind_ == Kind::identity) return value;
  if (kind_ == Kind::sinh) return std::asinh((value - tail_.location) / tail_.scale);
  margin = std::min(margin, 0.25 * (upper_ - lower_));
  const double above = std::log(std::max(std::min(value, upper_ - margin) - lower_, margin));
  const double below = std::log(std::max(upper_ - std::max(value, lower_ + margin), margin));
  if (kind_ == Kind::between) return above - below;
  return kind_ == Kind::above ? above : below;
}

}  // namespace bayesift
