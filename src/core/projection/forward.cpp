// A bid's gain is first estimated by one Newton step, which is exact for a quadratic family. The
// whole data's search then projects onto every eligible unit. A fold's search scales each estimate
// up by as much as it fell short for the whole data, and projects only bids that could then win.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/math/special.h"
#include "core/projection/cross_products.h"
#include "core/projection/projector.h"
#include "core/projection/search.h"
#include "core/simd/linear.h"

namespace bayesift::projection {
namespace {

constexpr double kTolerance = 1e-7;

// By how much a gain may exceed its estimate: in a fold, after the whole data's correction, and in
// the whole data, for a joint bid.
constexpr double kFoldSafety = 1.5;
constexpr double kJointSafety = 3.0;

// Favours earlier units by more than rounding error, so that the first copy of a column wins.
double seniority(Index unit) { return 1.0 - 1e-8 * static_cast<double>(unit); }

// A unit, with the units that it still needs.
struct Bid {
  Index unit;
  double estimate;  // of the rise in the fit's value
  double charge;
  double ceiling = kInf;  // on its worth
};

// A submodel as it grows.
class Growth {
 public:
  Growth(const Folds& folds, Index fold, const SearchRules& rules)
      : problem_(folds.problem(fold)),
        target_(folds.target(fold, problem_)),
        noise_(folds.noise()),
        projector_(problem_, kTolerance),
        path_(rules),
        informations_(noise_.size()) {
    const Indices columns = problem_.columns(path_.order());
    fit_ = problem_.start(length(columns), target_->reference_aux());
    projector_.use(columns);
    projector_.project(*target_, fit_);
  }

  const Problem& problem() const { return problem_; }
  const Path& path() const { return path_; }
  Projector& projector() { return projector_; }
  // Whether an estimate is the gain.
  bool is_exact() const { return problem_.family().traits().quadratic; }

  // The bids of the units that are not in, in the units' order.
  std::vector<Bid> screen() {
    std::vector<Bid> bids;
    const Indices waiting = path_.waiting();
    if (!waiting.empty()) expand();
    for (const Index unit : waiting) {
      const double estimate = estimate_gain(unit);
      const double usable = estimate > 0.0 ? estimate : 0.0;
      const double explained = charges_->explained_by_step(usable);
      bids.push_back({unit, usable, charges_->charge(path_, unit, explained)});
    }
    return bids;
  }

  // The net gain in ELPD for its price or, if that is a loss, for each step.
  double worth(const Bid& bid, double gain) const {
    const double net = charges_->elpd(gain) * seniority(bid.unit) - bid.charge;
    if (std::isnan(net)) return -kInf;
    return net / (net > 0.0 ? path_.price(bid.unit) : path_.steps(bid.unit));
  }

  // The projection with the unit's bid added, from `start` if it has one, else from this submodel.
  Fit attempt(Index unit, Projector& projector, const Fit* start = nullptr) const {
    Indices units = path_.order();
    units.insert(units.end(), path_.missing(unit).begin(), path_.missing(unit).end());
    units.push_back(unit);
    const Indices columns = problem_.columns(units);
    Fit fit = start != nullptr && !start->coefficients.empty() ? *start : fit_;
    fit.coefficients.resize(columns.size());
    projector.use(columns);
    projector.project(*target_, fit);
    return fit;
  }

  double gain(const Fit& fit) const { return fit.value - fit_.value; }

  void add(Index unit, Fit fit) {
    path_.add(unit);
    fit_ = std::move(fit);
  }

 private:
  // Takes the derivatives that estimate_gain() needs, whitened by the present columns' Hessian.
  void expand() {
    projector_.use(problem_.columns(path_.order()));
    projector_.evaluate(*target_, fit_);
    charges_.emplace(problem_, noise_, *target_, projector_);
    const MatrixView all = problem_.x();
    const Index count = projector_.x().cols;
    gradients_.resize(all.cols);
    simd::multiply_transposed(all, projector_.slope(), gradients_.data());
    overlaps_.assign(count * all.cols, 0.0);
    if (count == 0 || !solver_.factor(projector_.information(count).data(), count, kDamping))
      return;
    const Index known = is_exact() ? length(products_) / all.cols : 0;
    products_.resize(count * all.cols);
    cross_products(all, projector_.curvature(), projector_.x().column_block(known, count - known),
                   products_.data() + known * all.cols, all.cols);
    Buffer unsettled = projector_.gradient();
    solver_.whiten(unsettled.data());
    for (Index j = 0; j < all.cols; ++j) {
      for (Index k = 0; k < count; ++k) overlaps_[j * count + k] = products_[k * all.cols + j];
      solver_.whiten(overlaps_.data() + j * count);
      gradients_[j] -= simd::dot(overlaps_.data() + j * count, unsettled.data(), count);
    }
  }

  // The lower triangle of the information in the columns of `members_`.
  void fill_information(Index size, double* out) const {
    for (Index a = 0, left = 0; a < length(members_); left += members_[a++].count) {
      const MatrixView x = problem_.x(members_[a]);
      double* corner = out + left * size + left;
      gram(x, projector_.curvature(), corner, size);
      for (Index j = 0; j < x.cols; ++j) {
        double& diagonal = corner[j * size + j];
        diagonal += kDamping * diagonal + problem_.ridge(members_[a].first + j);
      }
      for (Index b = a + 1; b < length(members_); ++b) {
        corner += members_[b - 1].count;
        cross_products(problem_.x(members_[b]), projector_.curvature(), x, corner, size);
      }
    }
  }

  // g' S^-1 g / 2, where S is the bid's information less what the present columns explain.
  double estimate_gain(Index unit) {
    members_.clear();
    for (const Index need : path_.missing(unit)) members_.push_back(problem_.units()[need]);
    members_.push_back(problem_.units()[unit]);
    columns_.clear();
    for (const auto& [first, count] : members_) {
      for (Index j = first; j < first + count; ++j) columns_.push_back(j);
    }
    const Index size = length(columns_);
    Buffer& information = informations_[is_exact() ? unit : 0];
    if (!is_exact() || length(information) != size * size) {
      information.resize(size * size);
      fill_information(size, information.data());
    }
    remainder_ = information;
    gradient_.resize(size);
    const Index count = length(fit_.coefficients);
    for (Index j = 0; j < size; ++j) {
      gradient_[j] = gradients_[columns_[j]];
      for (Index i = j; i < size; ++i) {
        remainder_[j * size + i] -= simd::dot(overlaps_.data() + columns_[i] * count,
                                              overlaps_.data() + columns_[j] * count, count);
      }
    }
    if (size == 1) return 0.5 * gradient_[0] * gradient_[0] / remainder_[0];
    if (!solver_.factor(remainder_.data(), size, 0.0)) return 0.0;
    solver_.whiten(gradient_.data());
    return 0.5 * simd::dot(gradient_.data(), gradient_.data(), size);
  }

  Problem problem_;
  ExpectationPointer target_;
  const std::vector<UnitNoise>& noise_;
  Projector projector_;
  Path path_;
  Fit fit_;
  std::optional<Charges> charges_;
  CholeskySolver solver_;
  Buffer gradients_;
  Buffer overlaps_;
  // These two outlast a step in a quadratic family, whose curvature is constant.
  Buffer products_;                   // of all columns with the present ones
  std::vector<Buffer> informations_;  // by unit, of its bid
  // The rest are of one bid.
  std::vector<Unit> members_;
  Indices columns_;
  Buffer gradient_;
  Buffer remainder_;
};

// What the whole data's search learnt at one step, by unit.
struct Lesson {
  std::vector<Fit> fits;           // with no coefficients where there was no projection
  std::vector<double> shortfalls;  // the gain over its estimate, and at least 1
};

// Adds the unit that the best bid calls for. `project(bid)` gives its fit, and is called only for
// bids whose ceiling could beat the best so far.
template <class Project>
void add_best(Growth& growth, std::vector<Bid> bids, const Project& project) {
  const auto is_lower = [](const Bid& a, const Bid& b) {
    return a.ceiling < b.ceiling || (a.ceiling == b.ceiling && a.unit > b.unit);
  };
  std::make_heap(bids.begin(), bids.end(), is_lower);
  Index winner = -1;
  double best = -kInf;
  Fit fit;
  for (auto end = bids.end(); end != bids.begin(); std::pop_heap(bids.begin(), end--, is_lower)) {
    const Bid& bid = bids.front();
    if (winner >= 0 && (growth.is_exact() || bid.ceiling <= best)) break;
    Fit projected = project(bid);
    const double worth = growth.worth(bid, growth.gain(projected));
    if (winner >= 0 && !(worth > best)) continue;
    winner = bid.unit;
    best = worth;
    fit = std::move(projected);
  }
  const Indices openings = growth.path().openings(winner);
  if (openings[0] == winner) return growth.add(winner, std::move(fit));
  const auto is_closed = [&](const Bid& bid) {
    return std::find(openings.begin(), openings.end(), bid.unit) == openings.end();
  };
  bids.erase(std::remove_if(bids.begin(), bids.end(), is_closed), bids.end());
  add_best(growth, std::move(bids), project);
}

class ForwardSearch {
 public:
  ForwardSearch(const Folds& folds, const SearchRules& rules) : folds_(folds), rules_(rules) {}

  Found lead(const Executor& executor) {
    Growth growth(folds_, 0, rules_);
    std::vector<Projector> projectors(executor.threads, Projector(growth.problem(), kTolerance));
    const std::vector<double> ones(rules_.needs.size(), 1.0);
    for (std::vector<Bid> bids = growth.screen(); !bids.empty(); bids = growth.screen()) {
      if (executor.poll) executor.poll(0.0);
      Lesson lesson{std::vector<Fit>(ones.size()), ones};
      const auto learn = [&](const Bid& bid, Projector& projector) {
        lesson.fits[bid.unit] = growth.attempt(bid.unit, projector);
        const double gain = growth.gain(lesson.fits[bid.unit]);
        if (!growth.is_exact() && gain > bid.estimate) {
          lesson.shortfalls[bid.unit] = std::min(gain / bid.estimate, 1e6);
        }
      };
      parallel_for(executor, length(bids), [&](Index task, Worker& worker) {
        Bid& bid = bids[task];
        double most = growth.is_exact() ? bid.estimate : kJointSafety * bid.estimate;
        if (!growth.is_exact() && growth.path().missing(bid.unit).empty()) {
          learn(bid, projectors[worker.index()]);
          most = growth.gain(lesson.fits[bid.unit]);
        }
        bid.ceiling = growth.worth(bid, most);
      });
      add_best(growth, std::move(bids), [&](const Bid& bid) {
        if (lesson.fits[bid.unit].coefficients.empty()) learn(bid, growth.projector());
        return lesson.fits[bid.unit];
      });
      lessons_.push_back(std::move(lesson));
    }
    order_ = growth.path().order();
    Index failures = growth.projector().failures();
    for (const Projector& projector : projectors) failures += projector.failures();
    return {order_, failures};
  }

  Found follow(Index fold, Worker& worker) const {
    Growth growth(folds_, fold, rules_);
    const double safety = growth.is_exact() ? 1.0 : kFoldSafety;
    for (const Lesson& lesson : lessons_) {
      const Indices& order = growth.path().order();
      const bool warm =
          !growth.is_exact() && std::equal(order.begin(), order.end(), order_.begin());
      std::vector<Bid> bids = growth.screen();
      for (Bid& bid : bids) {
        bid.ceiling = growth.worth(bid, safety * lesson.shortfalls[bid.unit] * bid.estimate);
      }
      add_best(growth, std::move(bids), [&](const Bid& bid) {
        return growth.attempt(bid.unit, growth.projector(),
                              warm ? &lesson.fits[bid.unit] : nullptr);
      });
      worker.advance(1.0 / static_cast<double>(lessons_.size()));
    }
    return {growth.path().order(), growth.projector().failures()};
  }

 private:
  const Folds& folds_;
  const SearchRules& rules_;
  std::vector<Lesson> lessons_;
  Indices order_;
};

}  // namespace

std::vector<Found> forward_search(const Folds& folds, const SearchRules& rules,
                                  const Executor& executor) {
  ForwardSearch search(folds, rules);
  std::vector<Found> found(folds.count());
  found[0] = search.lead(executor);
  parallel_for(executor, folds.count() - 1, [&](Index task, Worker& worker) {
    found[task + 1] = search.follow(task + 1, worker);
  });
  return found;
}

}  // namespace bayesift::projection
