#include "core/forest/pruning.h"

#include <cmath>

#include "core/forest/program.h"
#include "core/math/special.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift::forest {
namespace {

// Among many columns, most make no difference to any one draw.
bool prune_alike(const Draw& draw, const Treatments& a, const Treatments& b) {
  return std::all_of(draw.nodes.data, draw.nodes.data + draw.nodes.size,
                     [&](std::int32_t node) { return node == 0 || a[node - 1] == b[node - 1]; });
}

// One thread's predictions of a whole draw and a pruned one.
class Comparison {
 public:
  Comparison(const Forest& forest, const Sample& sample)
      : forest_(forest), sample_(sample), rows_(sample.codes.rows()) {}

  void set_whole(Index draw) { predict(draw, forest_.treatments, whole_); }
  void set_pruned(Index draw, const Treatments& pruning) { predict(draw, pruning, pruned_); }

  // Zero if either is constant.
  double r_squared() const {
    double x = 0.0;
    double y = 0.0;
    double xx = 0.0;
    double yy = 0.0;
    double xy = 0.0;
    for (Index i = 0; i < rows_; ++i) {
      const double dx = pruned_[i] - pruned_[0];
      const double dy = whole_[i] - whole_[0];
      const double share = sample_.shares[i];
      x += share * dx;
      y += share * dy;
      xx += share * dx * dx;
      yy += share * dy * dy;
      xy += share * dx * dy;
    }
    const double variances = (xx - x * x) * (yy - y * y);
    return variances > 0.0 ? std::min(square(xy - x * y) / variances, 1.0) : 0.0;
  }

  // Overwrites both predictions.
  PruningGap gap() {
    gap_.assign(whole_.begin(), whole_.end());
    simd::add_scaled(-1.0, pruned_.data(), rows_, gap_.data());
    PruningGap result = {average(gap_), 0.0, 0.0, log_total(whole_) - log_total(pruned_)};
    for (Index i = 0; i < rows_; ++i) result.mean_square += sample_.shares[i] * square(gap_[i]);
    simd::exp(gap_.data(), rows_, gap_.data());
    result.mean_exp = average(gap_);
    return result;
  }

 private:
  void predict(Index draw, const Treatments& treatments, Buffer& out) {
    out.assign(sample_.codes.words() * kWordRows, 0.0);
    program_.read_draw(forest_, draw, treatments);
    program_.add_all(sample_.codes, out.data(), scratch_);
  }
  double average(const Buffer& x) const { return simd::dot(sample_.shares, x.data(), rows_); }
  double log_total(Buffer& x) const {
    simd::add_scaled(1.0, sample_.offset, rows_, x.data());
    simd::exp(x.data(), rows_, x.data());
    return std::log(average(x));
  }

  const Forest& forest_;
  const Sample& sample_;
  Index rows_;
  Program program_;
  std::vector<Word> scratch_;
  Buffer whole_, pruned_, gap_;
};

}  // namespace

void pruned_r_squared(const Forest& forest, const Sample& sample,
                      const std::vector<Treatments>& prunings, const Executor& executor,
                      double* out) {
  const Index draws = length(forest.draws);
  std::vector<Comparison> comparisons(executor.threads, Comparison(forest, sample));
  parallel_for(executor, draws, [&](Index draw, Worker& worker) {
    Comparison& comparison = comparisons[worker.index()];
    comparison.set_whole((draw + draws / 2) % draws);
    for (Index k = 0; k < length(prunings); ++k) {
      double* result = out + k * draws + draw;
      if (k > 0 && prune_alike(forest.draws[draw], prunings[k - 1], prunings[k])) {
        *result = result[-draws];
        continue;
      }
      comparison.set_pruned(draw, prunings[k]);
      *result = comparison.r_squared();
    }
  });
}

std::vector<PruningGap> pruning_gaps(const Forest& forest, const Sample& sample,
                                     const Treatments& pruning, const Executor& executor) {
  std::vector<PruningGap> gaps(forest.draws.size());
  std::vector<Comparison> comparisons(executor.threads, Comparison(forest, sample));
  parallel_for(executor, length(gaps), [&](Index draw, Worker& worker) {
    Comparison& comparison = comparisons[worker.index()];
    comparison.set_whole(draw);
    comparison.set_pruned(draw, pruning);
    gaps[draw] = comparison.gap();
  });
  return gaps;
}

}  // namespace bayesift::forest
