#include "core/forest/forest_draws.h"

#include <utility>

namespace bayesift::forest {

ForestDraws::ForestDraws(const Forest& forest, CodeTable codes, const double* offset)
    : codes_(std::move(codes)), offset_(offset), programs_(forest.draws.size()) {
  for (Index draw = 0; draw < length(programs_); ++draw) {
    programs_[draw].read_draw(forest, draw, forest.treatments);
  }
}

// Programs give a run of rows for one draw, so a few draws at a time are turned into columns.
void ForestDraws::fill(Index first_row, Index count, double* out) const {
  constexpr Index kTileDraws = 8;
  Buffer tile(kTileDraws * kRunRows);
  std::vector<Word> scratch;
  const Index end = first_row + count;
  for (Index run = first_row / kRunRows * kRunRows; run < end; run += kRunRows) {
    for (Index first = 0; first < draws(); first += kTileDraws) {
      const Index size = std::min(kTileDraws, draws() - first);
      std::fill(tile.begin(), tile.end(), 0.0);
      for (Index d = 0; d < size; ++d) {
        programs_[first + d].add_run(codes_, run, tile.data() + d * kRunRows, scratch);
      }
      for (Index row = std::max(run, first_row); row < std::min(run + kRunRows, end); ++row) {
        double* column = out + (row - first_row) * draws() + first;
        for (Index d = 0; d < size; ++d) column[d] = tile[d * kRunRows + row - run] + offset_[row];
      }
    }
  }
}

}  // namespace bayesift::forest
