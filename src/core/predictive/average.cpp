#include "core/predictive/average.h"

#include "core/simd/linear.h"

namespace bayesift {

// Blocks are dealt to a fixed number of subtotals, so that threads cannot change the rounding.
std::vector<double> average_rows(const Predictive& model, bool of_mean, const Executor& executor) {
  constexpr Index kSubtotals = 8;
  const Index draws = model.link.draws();
  const Index block = model.link.block_rows();
  std::vector<Buffer> subtotals(kSubtotals, Buffer(draws));
  std::vector<Buffer> blocks(executor.threads);
  parallel_for(executor, kSubtotals, [&](Index task, Worker& worker) {
    Buffer& eta = blocks[worker.index()];
    for (Index first = task * block; first < model.rows.size; first += kSubtotals * block) {
      const Index count = std::min(block, model.rows.size - first);
      eta.resize(count * draws);
      model.link.fill(first, count, eta.data());
      if (of_mean) model.family.mean(eta.data(), count * draws, eta.data());
      for (Index i = 0; i < count; ++i) {
        simd::add_scaled(model.rows.weights[first + i], eta.data() + i * draws, draws,
                         subtotals[task].data());
      }
      worker.advance(0.0);
    }
  });
  std::vector<double> totals(draws);
  for (const Buffer& subtotal : subtotals)
    simd::add_scaled(1.0, subtotal.data(), draws, totals.data());
  return totals;
}

}  // namespace bayesift
