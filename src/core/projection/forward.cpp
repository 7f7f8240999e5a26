// The whole data's search projects onto every candidate. A fold's search first estimates each gain
// by one Newton step, scaled up by as much as that step fell short for the whole data, and projects
// only onto the candidates that could then win. For a quadratic family the estimate is exact.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/projection/cross_products.h"
#include "core/projection/projector.h"
#include "core/projection/search.h"
#include "core/simd/linear.h"

namespace bayesift::projection {
namespace {

constexpr double kTolerance = 1e-7;
constexpr double kSafetyFactor = 1.5;

// Favours earlier units by more than rounding error, so that the first copy of a column wins.
double seniority(Index unit) { return 1.0 - 1e-8 * static_cast<double>(unit); }

struct Candidate {
  Index unit;
  double estimate;  // of the gain for its price
};

// A submodel as it grows.
class Growth {
 public:
  Growth(const Problem& problem, const SearchRules& rules, const Expectation& target,
         Projector& projector)
      : problem_(problem), target_(target), projector_(projector), path_(rules) {
    const Indices columns = problem.columns(path_.order());
    fit_ = problem.start(length(columns), target.reference_aux());
    projector_.use(columns);
    projector_.project(target, fit_);
  }

  const Indices& order() const { return path_.order(); }

  // The eligible units, the most promising first, with each estimate times the unit's `scales`.
  std::vector<Candidate> screen(const std::vector<double>& scales) {
    std::vector<Candidate> candidates;
    const Indices eligible = path_.eligible();
    if (!eligible.empty()) expand();
    for (const Index unit : eligible) {
      const double estimate = estimate_gain(problem_.units()[unit]) / path_.price(unit);
      candidates.push_back(
          {unit, estimate > 0.0 ? estimate * scales[unit] * seniority(unit) : 0.0});
    }
    std::stable_sort(
        candidates.begin(), candidates.end(),
        [](const Candidate& a, const Candidate& b) { return a.estimate > b.estimate; });
    return candidates;
  }

  // The projection with `unit` added, from `start` or else from the present submodel.
  Fit attempt(Index unit, Projector& projector, const Fit* start = nullptr) const {
    Indices units = order();
    units.push_back(unit);
    const Indices columns = problem_.columns(units);
    Fit fit = start != nullptr ? *start : fit_;
    fit.coefficients.resize(columns.size());
    projector.use(columns);
    projector.project(target_, fit);
    return fit;
  }

  double gain(Index unit, const Fit& fit) const {
    return (fit.value - fit_.value) / path_.price(unit);
  }

  void add(Index unit, Fit fit) {
    path_.add(unit);
    fit_ = std::move(fit);
  }

 private:
  // Takes the derivatives that estimate_gain() needs, whitened by the present columns' Hessian.
  void expand() {
    projector_.use(problem_.columns(order()));
    projector_.evaluate(target_, fit_);
    const MatrixView all = problem_.x();
    const Index count = projector_.x().cols;
    gradients_.resize(all.cols);
    simd::multiply_transposed(all, projector_.slope(), gradients_.data());
    overlaps_.assign(count * all.cols, 0.0);
    if (count == 0 || !solver_.factor(projector_.information(count).data(), count, kDamping))
      return;
    cross_products(projector_.x(), projector_.curvature(), all, overlaps_.data(), count);
    Buffer unsettled = projector_.gradient();
    solver_.whiten(unsettled.data());
    for (Index j = 0; j < all.cols; ++j) {
      solver_.whiten(overlaps_.data() + j * count);
      gradients_[j] -= simd::dot(overlaps_.data() + j * count, unsettled.data(), count);
    }
  }

  // g' S^-1 g / 2, where S is the unit's information less what the present columns explain.
  double estimate_gain(const Unit& unit) {
    const Index count = length(fit_.coefficients);
    const Index size = unit.count;
    const double* overlaps = overlaps_.data() + unit.first * count;
    remainder_.resize(size * size);
    gram(problem_.x(unit), projector_.curvature(), remainder_.data(), size);
    for (Index j = 0; j < size; ++j) {
      double* column = remainder_.data() + j * size;
      column[j] += kDamping * column[j] + problem_.ridge(unit.first + j);
      for (Index i = j; i < size; ++i) {
        column[i] -= simd::dot(overlaps + i * count, overlaps + j * count, count);
      }
    }
    double* gradient = gradients_.data() + unit.first;
    if (size == 1) return 0.5 * gradient[0] * gradient[0] / remainder_[0];
    if (!solver_.factor(remainder_.data(), size, 0.0)) return 0.0;
    solver_.whiten(gradient);
    return 0.5 * simd::dot(gradient, gradient, size);
  }

  const Problem& problem_;
  const Expectation& target_;
  Projector& projector_;
  Path path_;
  Fit fit_;
  CholeskySolver solver_;
  Buffer gradients_;
  Buffer overlaps_;
  Buffer remainder_;
};

// What the whole data's search learnt at one step, by unit.
struct Lesson {
  std::vector<Fit> fits;
  std::vector<double> shortfalls;  // the gain over its estimate, and at least 1
};

// The best of the candidates offered.
struct Winner {
  Index unit = -1;
  double gain = 0.0;
  Fit fit;

  void offer(const Growth& growth, Index candidate, const Fit& projected) {
    const double offered = growth.gain(candidate, projected) * seniority(candidate);
    if (unit < 0 || offered > gain) *this = {candidate, offered, projected};
  }
};

class ForwardSearch {
 public:
  ForwardSearch(const Problem& problem, const SearchRules& rules, const Executor& executor)
      : problem_(problem),
        rules_(rules),
        projectors_(executor.threads, Projector(problem, kTolerance)),
        exact_(problem.family().traits().quadratic) {}

  Indices lead(const Expectation& target, const Executor& executor) {
    Growth growth(problem_, rules_, target, projectors_[0]);
    const std::vector<double> ones(problem_.units().size(), 1.0);
    for (auto candidates = growth.screen(ones); !candidates.empty();
         candidates = growth.screen(ones)) {
      if (executor.poll) executor.poll(0.0);
      if (exact_) candidates.resize(1);
      Lesson lesson{std::vector<Fit>(ones.size()),
                    lessons_.empty() ? ones : lessons_.back().shortfalls};
      parallel_for(executor, length(candidates), [&](Index task, Worker& worker) {
        const auto [unit, estimate] = candidates[task];
        lesson.fits[unit] = growth.attempt(unit, projectors_[worker.index()]);
        const double gain = growth.gain(unit, lesson.fits[unit]);
        lesson.shortfalls[unit] = !exact_ && gain > estimate ? std::min(gain / estimate, 1e6) : 1.0;
      });
      Winner winner;
      for (const Candidate& each : candidates)
        winner.offer(growth, each.unit, lesson.fits[each.unit]);
      growth.add(winner.unit, std::move(winner.fit));
      lessons_.push_back(std::move(lesson));
    }
    order_ = growth.order();
    return order_;
  }

  Indices follow(const Expectation& target, Worker& worker) {
    Projector& projector = projectors_[worker.index()];
    Growth growth(problem_, rules_, target, projector);
    for (const Lesson& lesson : lessons_) {
      const bool in_step = std::equal(growth.order().begin(), growth.order().end(), order_.begin());
      Winner winner;
      for (const auto& [unit, estimate] : growth.screen(lesson.shortfalls)) {
        if (winner.unit >= 0 && (exact_ || kSafetyFactor * estimate <= winner.gain)) break;
        const Fit* start = in_step && !exact_ ? &lesson.fits[unit] : nullptr;
        winner.offer(growth, unit, growth.attempt(unit, projector, start));
      }
      if (winner.unit >= 0) growth.add(winner.unit, std::move(winner.fit));
      worker.advance(1.0 / static_cast<double>(lessons_.size()));
    }
    return growth.order();
  }

 private:
  const Problem& problem_;
  const SearchRules& rules_;
  std::vector<Projector> projectors_;
  bool exact_;
  std::vector<Lesson> lessons_;
  Indices order_;
};

}  // namespace

std::vector<Indices> forward_search(const Problem& problem, const SearchRules& rules, Index count,
                                    const MakeTarget& make_target, const Executor& executor) {
  ForwardSearch search(problem, rules, executor);
  std::vector<Indices> orders(count);
  orders[0] = search.lead(*make_target(0), executor);
  parallel_for(executor, count - 1, [&](Index fold, Worker& worker) {
    orders[fold + 1] = search.follow(*make_target(fold + 1), worker);
  });
  return orders;
}

}  // namespace bayesift::projection
