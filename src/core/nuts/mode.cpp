#include "core/nuts/mode.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/math/decompose.h"
#include "core/math/special.h"

namespace bayesift {
namespace {

// Limited-memory BFGS: the gradient times the inverse curvature that past steps suggest.
class QuasiNewton {
 public:
  void remember(const Vector& step, const Vector& fall) {
    if (step.dot(fall) > 1e-10 * step.norm() * fall.norm()) pairs_.push_back({step, fall, 0.0});
  }
  Vector direction(Vector gradient) {
    if (pairs_.empty()) return gradient / std::max(1.0, 0.1 * gradient.norm());
    for (auto pair = pairs_.rbegin(); pair != pairs_.rend(); ++pair) {
      pair->share = pair->step.dot(gradient) / pair->step.dot(pair->fall);
      gradient -= pair->share * pair->fall;
    }
    gradient *= pairs_.back().step.dot(pairs_.back().fall) / pairs_.back().fall.squaredNorm();
    for (const Pair& pair : pairs_) {
      gradient += (pair.share - pair.fall.dot(gradient) / pair.step.dot(pair.fall)) * pair.step;
    }
    return gradient;
  }

 private:
  struct Pair {
    Vector step, fall;
    double share;
  };
  std::vector<Pair> pairs_;
};

// Central differences of the gradient, one whitened unit each way. So wide a step sees the spread
// of a skewed or kinked density, not only its peak.
Spectrum measure_curvature(const Target& target, const Approximation& at,
                           const Executor& executor) {
  const Index size = at.centre.size();
  const Matrix steps = at.metric.expand(Matrix::Identity(size, size));
  Matrix curvature = Matrix::Identity(size, size);
  parallel_for(executor, size, [&](Index axis, Worker& /*worker*/) {
    const std::unique_ptr<Target> own = target.clone();
    Vector ahead(size);
    Vector behind(size);
    Vector column;
    for (int shrinks = 0; shrinks < 12; ++shrinks) {
      const double reach = std::pow(0.1, shrinks);
      const double sum = own->log_density(at.centre + reach * steps.col(axis), ahead) +
                         own->log_density(at.centre - reach * steps.col(axis), behind);
      at.metric.whiten_gradient((behind - ahead) / (2.0 * reach), column);
      if (std::isfinite(sum) && column.allFinite() && column[axis] * square(reach) < 100.0) {
        curvature.col(axis) = column;
        break;
      }
    }
  });
  return symmetric_spectrum(0.5 * (curvature + curvature.transpose()));
}

Vector climb_alone(const Target& target, Approximation& at, double tolerance,
                   const Executor& executor) {
  Vector gradient;
  parallel_for(executor, 1, [&](Index /*task*/, Worker& worker) {
    gradient = climb(*target.clone(), at, tolerance, worker);
  });
  return gradient;
}

}  // namespace

Vector climb(Target& target, Approximation& at, double tolerance, Worker& worker) {
  constexpr int kMaxSteps = 60;
  Vector raw(at.centre.size());
  Vector gradient;
  Vector next_gradient;
  Vector scratch;
  double value = target.log_density(at.centre, raw);
  at.metric.whiten_gradient(raw, gradient);
  QuasiNewton curvature;
  double stretch = 1.0;  // grows while the density is too straight to learn a curvature from
  for (int step = 0; step < kMaxSteps && gradient.norm() > tolerance; ++step) {
    Vector direction = stretch * curvature.direction(gradient);
    bool rose = false;
    for (int halving = 0; halving < 40 && !rose; ++halving) {
      Vector next = at.centre;
      at.metric.move(next, 1.0, direction, scratch);
      const double next_value = target.log_density(next, raw);
      rose = std::isfinite(next_value) && raw.allFinite() &&
             next_value >= value + 1e-4 * direction.dot(gradient) - 1e-14 * std::abs(value);
      if (rose) {
        at.centre = next;
        value = next_value;
      } else {
        direction *= 0.3;
      }
    }
    if (!rose) break;
    at.metric.whiten_gradient(raw, next_gradient);
    stretch = direction.dot(next_gradient) > 0.9 * direction.dot(gradient) ? 3.0 * stretch : 1.0;
    curvature.remember(direction, gradient - next_gradient);
    gradient = next_gradient;
    worker.advance(0.0);
  }
  return gradient;
}

Approximation find_mode(const Target& target, Approximation start, const Executor& executor) {
  constexpr int kMaxRounds = 12;
  for (int round = 0; round < kMaxRounds && !start.converged; ++round) {
    const Vector gradient = climb_alone(target, start, 1e-3, executor);
    const Spectrum curvature = measure_curvature(target, start, executor);
    if (!curvature.vectors.allFinite()) break;
    const double largest = curvature.values.cwiseAbs().maxCoeff();
    const double floor = std::max(1e-4, 1e-12 * largest);
    start.metric.compose(curvature.vectors,
                         curvature.values.cwiseAbs().cwiseMax(floor).cwiseSqrt().cwiseInverse());
    const double smallest = curvature.values.minCoeff();
    start.converged = smallest > 1e-3 && largest < 4.0 && gradient.squaredNorm() < 0.01 * smallest;
  }
  climb_alone(target, start, 1e-7, executor);
  return start;
}

void polish_mode(Target& target, Approximation& mode, Worker& worker) {
  constexpr int kMaxSweeps = 500;
  const Index size = mode.centre.size();
  const Vector scales = mode.metric.expand(Matrix::Identity(size, size)).rowwise().norm();
  Vector gradient(size);
  double moved = kInf;
  for (int sweep = 0; sweep < kMaxSweeps && moved > 1e-7; ++sweep) {
    moved = 0.0;
    for (Index axis = 0; axis < size; ++axis) {
      // Step uphill, doubling until the slope turns and halving from then on.
      const double from = mode.centre[axis];
      target.log_density(mode.centre, gradient);
      double step = std::copysign(1e-8 * scales[axis], gradient[axis]);
      bool turned = false;
      for (int tries = 0; tries < 100 && std::abs(step) >= 1e-8 * scales[axis]; ++tries) {
        mode.centre[axis] += step;
        const bool finite = std::isfinite(target.log_density(mode.centre, gradient));
        if (!finite || !(gradient[axis] * step > 0.0)) {
          mode.centre[axis] -= step;
          turned = true;
        }
        step *= turned ? 0.5 : 4.0;
      }
      worker.advance(0.0);
      moved = std::max(moved, std::abs(mode.centre[axis] - from) / scales[axis]);
    }
  }
  mode.converged = moved < 1e-4;
}

}  // namespace bayesift
