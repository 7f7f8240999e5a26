#include "core/forest/dependence.h"

#include "core/forest/program.h"
#include "core/simd/linear.h"

namespace bayesift::forest {
namespace {

// One thread's work. Trees that split on no held column are predicted once for all the points. With
// no transform only their means matter, and their training counts give those.
class Averager {
 public:
  Averager(const Forest& forest, const Sample& sample, const Grid& grid, const Transform& transform)
      : forest_(forest),
        sample_(sample),
        grid_(grid),
        transform_(transform),
        held_(forest.treatments),
        averaged_(held_.size(), kAverage) {
    hold(0);
  }

  void start_draw(Index draw) {
    draw_ = draw;
    moving_.clear();
    program_.reset(forest_.shift[draw]);
    const Span<std::int32_t>& nodes = forest_.draws[draw].nodes;
    const auto is_held = [&](std::int32_t node) { return node > 0 && held_[node - 1] >= 0; };
    const auto is_followed = [&](std::int32_t node) {
      return node == 0 || held_[node - 1] == kFollow;
    };
    for (Cursor at; at.node < nodes.size;) {
      Cursor start = at;
      skip_tree(forest_.draws[draw], forest_.unordered, at);
      const std::int32_t* first = nodes.data + start.node;
      const std::int32_t* last = nodes.data + at.node;
      if (std::any_of(first, last, is_held)) {
        moving_.push_back(start);
      } else {
        const bool by_counts = !transform_ && std::all_of(first, last, is_followed);
        program_.read_tree(forest_, draw, by_counts ? averaged_ : held_, start);
      }
    }
    base_.assign(sample_.offset, sample_.offset + sample_.codes.rows());
    base_.resize(sample_.codes.words() * kWordRows);
    program_.add_all(sample_.codes, base_.data(), scratch_);
  }

  double average(Index point) {
    hold(point);
    program_.reset(0.0);
    for (Cursor start : moving_) program_.read_tree(forest_, draw_, held_, start);
    eta_.resize(base_.size());
    std::copy_n(base_.data(), base_.size(), eta_.data());
    program_.add_all(sample_.codes, eta_.data(), scratch_);
    if (transform_) transform_(eta_.data(), sample_.codes.rows());
    return simd::dot(sample_.shares, eta_.data(), sample_.codes.rows());
  }

 private:
  void hold(Index point) {
    for (Index k = 0; k < length(grid_.columns); ++k) {
      held_[grid_.columns[k]] = grid_.codes[k * grid_.points + point];
    }
  }

  const Forest& forest_;
  const Sample& sample_;
  const Grid& grid_;
  const Transform& transform_;
  Treatments held_;
  Treatments averaged_;
  Index draw_ = 0;
  std::vector<Cursor> moving_;
  Program program_;
  std::vector<Word> scratch_;
  Buffer base_, eta_;
};

}  // namespace

void partial_dependence(const Forest& forest, const Sample& sample, const Grid& grid,
                        const Transform& transform, const Executor& executor, double* out) {
  const Index draws = length(forest.draws);
  std::vector<Averager> averagers(executor.threads, Averager(forest, sample, grid, transform));
  parallel_for(executor, draws, [&](Index draw, Worker& worker) {
    Averager& averager = averagers[worker.index()];
    averager.start_draw(draw);
    for (Index point = 0; point < grid.points; ++point) {
      out[point * draws + draw] = averager.average(point);
      if (point % 64 == 63) worker.advance(0.0);
    }
  });
}

}  // namespace bayesift::forest
