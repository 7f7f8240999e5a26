// Link-scale draws of a sum of trees.
#pragma once

#include <vector>

#include "core/base/link_draws.h"
#include "core/forest/program.h"

namespace bayesift::forest {

class ForestDraws final : public LinkDraws {
 public:
  ForestDraws(const Forest& forest, CodeTable codes, const double* offset);
  Index rows() const override { return codes_.rows(); }
  Index draws() const override { return length(programs_); }
  Index block_rows() const override { return kRunRows; }
  void fill(Index first_row, Index count, double* out) const override;

 private:
  CodeTable codes_;
  const double* offset_;
  std::vector<Program> programs_;
};

}  // namespace bayesift::forest
