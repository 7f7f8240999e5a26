#include "core/conjugate/freeing.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/conjugate/householder.h"
#include "core/math/special.h"

namespace bayesift {
namespace {

// A column is a near-copy if less than this share of its variance is its own. Above it, no
// standardised coefficient can be far outside the default prior.
constexpr double kOwnShare = 0.1;
// With few rows, unrelated columns look alike. A likeness must be less probable than this.
constexpr double kChance = 0.01;
// Each near-copy that is freed takes a wide prior, which the rows must pay for: one for every four
// rows adds a third to the variance of a prediction. Among more, as in a spectrum, the likeness is
// the data's nature, and freeing them would overfit. Stored powers and products are seldom over 20.
constexpr double kRowsForEachCopy = 4.0;
constexpr double kAlwaysFreedCopies = 20.0;
// A part of a column below this share of its length is left by rounding, or by a balanced design.
constexpr double kTrace = 1e-12;
constexpr double kInvolved = 1e-6;

// Columns are numbered here by their place in the steps, and are as long as the root is tall.
class Freer {
 public:
  Freer(Matrix raw, Vector negligible, double dimensions, double most_copies)
      : raw_(std::move(raw)),
        negligible_(std::move(negligible)),
        dimensions_(dimensions),
        copies_left_(most_copies),
        kept_(eliminate_independent(raw_, negligible_)),
        freed_(raw_),
        squares_(Vector::Zero(raw_.cols())),
        taken_(squares_),
        links_(raw_.cols()) {}

  // Frees `count` columns from `first`. Writes the lengths that their lower-order columns leave.
  void run(Index first, Index count, const std::vector<Index>& lower, Vector& lengths) {
    Matrix block(raw_.rows(), length(lower) + count);
    Vector negligible(length(lower));
    for (Index k = 0; k < length(lower); ++k) {
      block.col(k) = raw_.col(lower[k]);
      negligible[k] = negligible_[lower[k]];
    }
    block.rightCols(count) = raw_.middleCols(first, count);
    const std::vector<Index> usable = eliminate_independent(block, negligible);
    for (Index j = first; j < first + count; ++j) {
      const Vector slopes = back_substitute(block, usable, length(lower) + j - first);
      for (Index k = 0; k < slopes.size(); ++k) take_raw(j, lower[usable[k]], slopes[k]);
      if (freed_.col(j).norm() <= negligible_[j]) freed_.col(j).setZero();
      lengths[j] = freed_.col(j).norm();
      if (lengths[j] > 0.0 && !has_too_many_copies()) take_near_copies(j);
      if (freed_.col(j).norm() < lengths[j]) copies_left_ -= 1.0;
      finish(j);
    }
  }

  bool has_too_many_copies() const { return copies_left_ < 0.0; }
  double freed_length(Index j) const { return std::sqrt(squares_[j]); }
  const std::vector<FreeingLink>& links(Index j) const { return links_[j]; }

  std::vector<bool> confounded() const {
    const Vector lengths = raw_.colwise().norm();
    std::vector<bool> result(raw_.cols());
    for (Index j = 0; j < raw_.cols(); ++j) {
      if (is_kept(j)) continue;
      result[j] = true;
      const Vector slopes = back_substitute(raw_, kept_before(j), j);
      for (Index k = 0; k < slopes.size(); ++k) {
        const double part = std::abs(slopes[k]) * lengths[kept_[k]];
        if (part > std::max(kInvolved * lengths[j], negligible_[j])) result[kept_[k]] = true;
      }
    }
    return result;
  }

 private:
  bool is_kept(Index j) const { return std::binary_search(kept_.begin(), kept_.end(), j); }
  std::vector<Index> kept_before(Index j) const {
    return {kept_.begin(), std::lower_bound(kept_.begin(), kept_.end(), j)};
  }

  // A raw column is its freed self plus what was taken from it.
  void take_raw(Index j, Index parent, double multiple) {
    simd::add_scaled(-multiple, view(raw_).column(parent), raw_.rows(), freed_.col(j).data());
    taken_[parent] += multiple;
    for (const FreeingLink& link : links_[parent]) taken_[link.parent] += multiple * link.multiple;
  }

  void take_near_copies(Index j) {
    const std::vector<Index> earlier = kept_before(j);
    // What no combination of earlier columns explains.
    const double own = is_kept(j) ? square(raw_(length(earlier), j)) : 0.0;
    const auto own_share = [&] { return own / freed_.col(j).squaredNorm(); };
    while (own_share() < kOwnShare && take_nearest_copy(j)) {
    }
    const double spare = dimensions_ - static_cast<double>(length(earlier));
    if (own == 0.0 || 2.0 * spare < dimensions_ || own_share() * dimensions_ >= kOwnShare * spare ||
        std::pow(own_share(), 0.5 * spare) > kChance) {
      return;
    }
    freed_.col(j) = raw_.col(j);
    taken_.setZero();
    const Vector slopes = back_substitute(raw_, earlier, j);
    for (Index k = 0; k < slopes.size(); ++k) take_raw(j, earlier[k], slopes[k]);
  }

  // An exact copy stays whole, and shares its effect evenly with the original.
  bool take_nearest_copy(Index j) {
    if (j == 0) return false;
    Vector dots(j);
    simd::multiply_transposed(view(freed_).column_block(0, j), view(freed_).column(j), dots.data());
    Index nearest = 0;
    double explained = 0.0;
    for (Index k = 0; k < j; ++k) {
      // The margin gives a tie to the first, whatever the rounding.
      if (square(dots[k]) > (1.0 + kTrace) * explained * squares_[k] && squares_[k] > 0.0) {
        explained = square(dots[k]) / squares_[k];
        nearest = k;
      }
    }
    if (explained == 0.0) return false;
    const double multiple = dots[nearest] / squares_[nearest];
    const Vector rest = freed_.col(j) - multiple * freed_.col(nearest);
    const double share = rest.squaredNorm() / freed_.col(j).squaredNorm();
    const double chance = static_cast<double>(j) * std::pow(share, 0.5 * (dimensions_ - 1.0));
    const double rounding = negligible_[j] + std::abs(multiple) * negligible_[nearest];
    if (!(share < kOwnShare && chance < kChance && rest.norm() > rounding)) return false;
    freed_.col(j) = rest;
    taken_[nearest] += multiple;
    return true;
  }

  void finish(Index j) {
    squares_[j] = freed_.col(j).squaredNorm();
    for (Index k = 0; k < j; ++k) {
      if (taken_[k] == 0.0) continue;
      if (squares_[k] == 0.0 || square(taken_[k]) * squares_[k] > square(kTrace) * squares_[j]) {
        links_[j].push_back({j, k, taken_[k]});
      }
      taken_[k] = 0.0;
    }
  }

  Matrix raw_;  // in echelon form
  Vector negligible_;
  double dimensions_;  // the observations, less one for an intercept
  double copies_left_;
  std::vector<Index> kept_;  // the columns that earlier ones do not determine
  Matrix freed_;
  Vector squares_;  // of the freed columns
  Vector taken_;    // from the column in hand, of each freed column
  std::vector<std::vector<FreeingLink>> links_;
};

}  // namespace

FreedColumns free_columns(const Statistics& statistics, bool intercept,
                          const std::vector<FreeingStep>& steps, double observations) {
  const Statistics regression = as_regression(statistics, intercept);
  const Index size = regression.root.cols() - 1;
  std::vector<Index> order;
  std::vector<Index> place(size);
  for (const FreeingStep& step : steps) {
    order.insert(order.end(), step.columns.begin(), step.columns.end());
  }
  // Below its first row, the root is that of the centred columns.
  const Index height = regression.root.rows() - (intercept ? 1 : 0);
  const Vector rounding = negligible_remainders(regression, intercept);
  Matrix raw(height, length(order));
  Vector negligible(length(order));
  for (Index j = 0; j < length(order); ++j) {
    place[order[j]] = j;
    raw.col(j) = regression.root.col(order[j]).tail(height);
    negligible[j] = rounding[order[j]];
  }

  Vector lengths(length(order));
  const auto free_all = [&](double most_copies) {
    Freer freer(raw, negligible, observations - (intercept ? 1.0 : 0.0), most_copies);
    for (const FreeingStep& step : steps) {
      std::vector<Index> lower = step.lower;
      for (Index& column : lower) column = place[column];
      freer.run(place[step.columns.front()], length(step.columns), lower, lengths);
    }
    return freer;
  };
  Freer freer = free_all(std::max(kAlwaysFreedCopies, observations / kRowsForEachCopy));
  if (freer.has_too_many_copies()) freer = free_all(-1.0);

  FreedColumns result{{}, Vector::Zero(size), Vector::Ones(size), std::vector<bool>(size)};
  const std::vector<bool> confounded = static_cast<double>(size) <= observations
                                           ? freer.confounded()
                                           : std::vector<bool>(order.size());
  for (Index j = 0; j < length(order); ++j) {
    result.sd[order[j]] = freer.freed_length(j) / std::sqrt(regression.weight);
    if (lengths[j] > 0.0) result.copy_share[order[j]] = freer.freed_length(j) / lengths[j];
    result.confounded[order[j]] = confounded[j];
    for (const FreeingLink& link : freer.links(j)) {
      result.links.push_back({order[j], order[link.parent], link.multiple});
    }
  }
  return result;
}

}  // namespace bayesift
