#include "core/forest/dependence.h"

#include "core/forest/program.h"
#include "core/simd/linear.h"

namespace bayesift::forest {
namespace {

// One thread's work. Trees that split on no held column are predicted once for all the points.
class Averager {
 public:
  Averager(const Forest& forest, const Sample& sample, const Grid& grid)
      : forest_(forest), sample_(sample), grid_(grid), held_(forest.treatments) {
    hold(0);
  }

  void start_draw(Index draw) {
    draw_ = draw;
    moving_.clear();
    program_.reset(forest_.shift[draw]);
    const Span<std::int32_t>& nodes = forest_.draws[draw].nodes;
    const auto is_held = [&](std::int32_t node) { return node > 0 && held_[node - 1] >= 0; };
    for (Cursor at; at.node < nodes.size;) {
      Cursor start = at;
      skip_tree(forest_.draws[draw], forest_.unordered, at);
      if (std::any_of(nodes.data + start.node, nodes.data + at.node, is_held)) {
        moving_.push_back(start);
      } else {
        program_.read_tree(forest_, draw, held_, start);
      }
    }
    base_.assign(sample_.offset, sample_.offset + sample_.codes.rows());
    base_.resize(sample_.codes.words() * kWordRows);
    program_.add_all(sample_.codes, base_.data(), scratch_);
  }

  double average(Index point, const Transform& transform) {
    hold(point);
    program_.reset(0.0);
    for (Cursor start : moving_) program_.read_tree(forest_, draw_, held_, start);
    eta_.resize(base_.size());
    std::copy_n(base_.data(), base_.size(), eta_.data());
    program_.add_all(sample_.codes, eta_.data(), scratch_);
    transform(eta_.data(), sample_.codes.rows());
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
  Treatments held_;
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
  std::vector<Averager> averagers(executor.threads, Averager(forest, sample, grid));
  parallel_for(executor, draws, [&](Index draw, Worker& worker) {
    Averager& averager = averagers[worker.index()];
    averager.start_draw(draw);
    for (Index point = 0; point < grid.points; ++point) {
      out[point * draws + draw] = averager.average(point, transform);
      if (point % 64 == 63) worker.advance(0.0);
    }
  });
}

}  // namespace bayesift::forest
