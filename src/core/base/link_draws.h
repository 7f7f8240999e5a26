// What every model is to the code that predicts, scores or projects it.
#pragma once

#include <algorithm>

#include "core/base/buffer.h"
#include "core/base/parallel.h"
#include "core/base/views.h"

namespace bayesift {

// Posterior draws of the linear predictor, offset included, produced a block of rows at a time so
// that the whole draws-by-rows matrix never exists. Threads may share one.
class LinkDraws {
 public:
  virtual ~LinkDraws() = default;
  virtual Index rows() const = 0;
  virtual Index draws() const = 0;
  // The block size that fill() handles best.
  virtual Index block_rows() const { return 32; }
  // Writes a column-major draws() by `count` matrix.
  virtual void fill(Index first_row, Index count, double* out) const = 0;
};

// Calls visit(row, eta, worker) for every row. `eta` holds the row's draws and may be overwritten.
template <class Visit>
void for_each_row(const LinkDraws& link, const Executor& executor, const Visit& visit) {
  const Index block = link.block_rows();
  std::vector<Buffer> blocks(executor.threads);
  parallel_for(executor, block_count(link.rows(), block), [&](Index task, Worker& worker) {
    const Index first = task * block;
    const Index count = std::min(block, link.rows() - first);
    Buffer& eta = blocks[worker.index()];
    eta.resize(count * link.draws());
    link.fill(first, count, eta.data());
    for (Index i = 0; i < count; ++i) visit(first + i, eta.data() + i * link.draws(), worker);
  });
}

}  // namespace bayesift
