#include "core/forest/pruning.h"

#include <cmath>

#include "core/forest/program.h"
#include "core/math/special.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift::forest {
namespace {

// One thread's predictions. A change to one group reads only the trees that split on it, so trying
// every group costs a few whole predictions, however many groups there are.
class Pruner {
 public:
  Pruner(const Forest& forest, const Sample& sample, const Groups& groups)
      : forest_(forest),
        sample_(sample),
        groups_(groups),
        group_of_(forest.treatments.size(), length(groups)),
        trees_of_(groups.size() + 1),
        treatments_(forest.treatments.size(), kAverage) {
    for (Index group = 0; group < length(groups); ++group) {
      for (const Index column : groups[group]) group_of_[column] = group;
    }
  }

  void predict_whole(Index draw, Buffer& out) { predict(draw, forest_.treatments, out); }

  // Predicts with all the groups kept, or with none.
  void start(Index draw, bool kept, Buffer& out) {
    draw_ = draw;
    for (Index group = 0; group < length(groups_); ++group) treat(group, kept);
    for (std::vector<Cursor>& trees : trees_of_) trees.clear();
    const Draw& trees = forest_.draws[draw];
    for (Cursor at; at.node < trees.nodes.size;) {
      const Cursor tree = at;
      skip_tree(trees, forest_.unordered, at);
      for (Index node = tree.node; node < at.node; ++node) {
        if (trees.nodes.data[node] == 0) continue;
        std::vector<Cursor>& users = trees_of_[group_of_[trees.nodes.data[node] - 1]];
        if (users.empty() || users.back().node != tree.node) users.push_back(tree);
      }
    }
    predict(draw, treatments_, out);
  }

  bool splits_on(Index group) const { return !trees_of_[group].empty(); }

  void treat(Index group, bool kept) {
    for (const Index column : groups_[group]) {
      treatments_[column] = kept ? forest_.treatments[column] : kAverage;
    }
  }

  // As treat(), and adds the difference that it makes to `prediction`.
  void change(Index group, bool kept, Buffer& prediction) {
    program_.reset(0.0);
    for (Cursor tree : trees_of_[group]) program_.read_tree(forest_, draw_, treatments_, tree, -1);
    treat(group, kept);
    for (Cursor tree : trees_of_[group]) program_.read_tree(forest_, draw_, treatments_, tree);
    program_.add_all(sample_.codes, prediction.data(), scratch_);
  }

 private:
  void predict(Index draw, const Treatments& treatments, Buffer& out) {
    out.assign(sample_.codes.words() * kWordRows, 0.0);
    program_.read_draw(forest_, draw, treatments);
    program_.add_all(sample_.codes, out.data(), scratch_);
  }

  const Forest& forest_;
  const Sample& sample_;
  const Groups& groups_;
  std::vector<Index> group_of_;  // columns in no group share one more
  std::vector<std::vector<Cursor>> trees_of_;
  Treatments treatments_;
  Index draw_ = 0;
  Program program_;
  std::vector<Word> scratch_;
};

// Weighted averages over a sample's rows.
class Moments {
 public:
  explicit Moments(const Sample& sample)
      : sample_(sample), rows_(sample.codes.rows()), work_(rows_) {}

  double mean(const Buffer& x) const { return simd::dot(sample_.shares, x.data(), rows_); }

  double mean_product(const Buffer& x, const Buffer& y) {
    for (Index i = 0; i < rows_; ++i) work_[i] = x[i] * y[i];
    return mean(work_);
  }

  double mean_exp(const Buffer& x) {
    simd::exp(x.data(), rows_, work_.data());
    return mean(work_);
  }

  // With the offset.
  double log_mean_exp(const Buffer& x) {
    for (Index i = 0; i < rows_; ++i) work_[i] = x[i] + sample_.offset[i];
    return std::log(mean_exp(work_));
  }

  // The centre is the first row's value and then the mean, so that a constant gives exact zeros.
  void centre(const Buffer& x, Buffer& out) const {
    out.resize(rows_);
    simd::affine(x.data(), rows_, 1.0, -x[0], out.data());
    simd::affine(out.data(), rows_, 1.0, -mean(out), out.data());
  }

 private:
  const Sample& sample_;
  Index rows_;
  Buffer work_;
};

// The squared correlation of predictions with a target. It is zero if either is constant.
class Correlation {
 public:
  Correlation(const Sample& sample, const Buffer& target) : moments_(sample) {
    moments_.centre(target, target_);
    target_variance_ = moments_.mean_product(target_, target_);
  }

  double r_squared(const Buffer& prediction) {
    // Taking away all of a prediction's splits leaves rounding errors far below this.
    constexpr double kLeastVarianceRatio = 1e-14;
    moments_.centre(prediction, centred_);
    const double variance = moments_.mean_product(centred_, centred_);
    if (target_variance_ <= 0.0 || variance <= kLeastVarianceRatio * target_variance_) return 0.0;
    const double covariance = moments_.mean_product(centred_, target_);
    return std::min((covariance / variance) * (covariance / target_variance_), 1.0);
  }

 private:
  Moments moments_;
  Buffer target_, centred_;
  double target_variance_;
};

template <class Visit>
void for_each_draw(const Forest& forest, const Sample& sample, const Groups& groups,
                   const Executor& executor, const Visit& visit) {
  std::vector<Pruner> pruners(executor.threads, Pruner(forest, sample, groups));
  parallel_for(executor, length(forest.draws),
               [&](Index draw, Worker& worker) { visit(draw, pruners[worker.index()]); });
}

Correlation with_distant_draw(const Sample& sample, Index draw, Index draws, Pruner& pruner) {
  Buffer whole;
  pruner.predict_whole((draw + draws / 2) % draws, whole);
  return {sample, whole};
}

}  // namespace

void r_squared_along(const Forest& forest, const Sample& sample, const Groups& groups,
                     const Executor& executor, double* out) {
  const Index draws = length(forest.draws);
  for_each_draw(forest, sample, groups, executor, [&](Index draw, Pruner& pruner) {
    Correlation correlation = with_distant_draw(sample, draw, draws, pruner);
    Buffer pruned;
    pruner.start(draw, false, pruned);
    double r_squared = 0.0;
    for (Index group = 0; group < length(groups); ++group) {
      if (pruner.splits_on(group)) {
        pruner.change(group, true, pruned);
        r_squared = correlation.r_squared(pruned);
      }
      out[group * draws + draw] = r_squared;
    }
  });
}

void r_squared_without(const Forest& forest, const Sample& sample, const Groups& groups,
                       const Executor& executor, double* out) {
  const Index draws = length(forest.draws);
  for_each_draw(forest, sample, groups, executor, [&](Index draw, Pruner& pruner) {
    Correlation correlation = with_distant_draw(sample, draw, draws, pruner);
    Buffer with_all;
    pruner.start(draw, true, with_all);
    const double unchanged = correlation.r_squared(with_all);
    Buffer pruned(with_all.size());
    for (Index group = 0; group < length(groups); ++group) {
      out[group * draws + draw] = unchanged;
      if (!pruner.splits_on(group)) continue;
      std::copy_n(with_all.data(), with_all.size(), pruned.data());
      pruner.change(group, false, pruned);
      pruner.treat(group, true);
      out[group * draws + draw] = correlation.r_squared(pruned);
    }
  });
}

std::vector<PruningGap> gaps_along(const Forest& forest, const Sample& sample, const Groups& groups,
                                   bool log_link, const Executor& executor) {
  const Index draws = length(forest.draws);
  std::vector<PruningGap> gaps(draws * groups.size());
  for_each_draw(forest, sample, groups, executor, [&](Index draw, Pruner& pruner) {
    Moments moments(sample);
    Buffer whole;
    Buffer pruned;
    pruner.predict_whole(draw, whole);
    pruner.start(draw, false, pruned);
    const double log_total = log_link ? moments.log_mean_exp(whole) : 0.0;
    Buffer gap(whole.size());
    for (Index group = 0; group < length(groups); ++group) {
      pruner.change(group, true, pruned);
      std::copy_n(whole.data(), whole.size(), gap.data());
      simd::add_scaled(-1.0, pruned.data(), length(gap), gap.data());
      PruningGap& result = gaps[group * draws + draw];
      result.mean_square = moments.mean_product(gap, gap);
      if (!log_link) continue;
      result.mean = moments.mean(gap);
      result.mean_exp = moments.mean_exp(gap);
      result.log_ratio = log_total - moments.log_mean_exp(pruned);
    }
  });
  return gaps;
}

}  // namespace bayesift::forest
