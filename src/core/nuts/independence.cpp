#include "core/nuts/independence.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/special.h"

namespace bayesift {
namespace {

constexpr Index kBatch = 64;
constexpr std::uint64_t kPilotStreams = std::uint64_t{1} << 40U;  // clear of the chains' streams

Matrix standard_normals(Index rows, Index cols, Rng& rng) {
  Matrix values(rows, cols);
  std::generate_n(values.data(), values.size(), [&] { return rng.normal(); });
  return values;
}

}  // namespace

IndependenceSampler::IndependenceSampler(const Target& target, Approximation mode,
                                         std::uint64_t seed, const Executor& executor)
    : proposal_(std::move(mode)) {
  // At the mean of a normal approximation the expected gradient is zero: take one Newton step
  // towards that, with the expectation over mirrored pairs of points.
  constexpr Index kPairs = 24;
  const Index size = proposal_.centre.size();
  Rng rng(seed, kPilotStreams);
  const Matrix offsets = proposal_.metric.expand(standard_normals(size, kPairs, rng));
  Matrix gradients(size, 2 * kPairs);
  parallel_for(executor, 2 * kPairs, [&](Index i, Worker& /*worker*/) {
    Vector gradient(size);
    const double sign = i % 2 == 0 ? 1.0 : -1.0;
    target.clone()->log_density(proposal_.centre + sign * offsets.col(i / 2), gradient);
    gradients.col(i) = gradient;
  });
  Vector shift;
  proposal_.metric.whiten_gradient(gradients.rowwise().mean(), shift);
  if (!(shift.squaredNorm() < static_cast<double>(size))) return;
  proposal_.centre += proposal_.metric.expand(shift);

  constexpr Index kPilotBatches = 4;
  Vector weights(kPilotBatches * kBatch);
  parallel_for(executor, kPilotBatches, [&](Index i, Worker& /*worker*/) {
    Rng own(seed, kPilotStreams + 1 + i);
    weights.segment(i * kBatch, kBatch) = propose(*target.clone(), kBatch, own).log_weights;
  });
  if (!weights.allFinite()) return;
  weights = (weights.array() - weights.maxCoeff()).exp();
  // The long-run acceptance rate is E min(w, w') / E w over independent pairs.
  std::sort(weights.data(), weights.data() + weights.size());
  const auto count = static_cast<double>(weights.size());
  const Vector larger = Vector::LinSpaced(weights.size(), count - 1.0, 0.0);
  acceptance_ = 2.0 * weights.dot(larger) / ((count - 1.0) * weights.sum());
  largest_weight_ = 1.0 / weights.mean();
}

Index IndependenceSampler::thinning() const {
  return acceptance_ > 0.88 ? 1 : static_cast<Index>(std::ceil(-2.1 / std::log1p(-acceptance_)));
}

IndependenceSampler::Batch IndependenceSampler::propose(Target& target, Index count,
                                                        Rng& rng) const {
  const auto size = static_cast<double>(proposal_.centre.size());
  const double df = 30.0 + 15.0 * size;
  Matrix whitened = standard_normals(proposal_.centre.size(), count, rng);
  Vector log_proposal(count);
  for (Index i = 0; i < count; ++i) {
    whitened.col(i) *= std::sqrt(0.5 * df / rng.gamma(0.5 * df));
    log_proposal[i] = -0.5 * (df + size) * std::log1p(whitened.col(i).squaredNorm() / df);
  }
  Batch batch;
  batch.positions = proposal_.metric.expand(whitened).colwise() + proposal_.centre;
  batch.log_weights = target.log_densities(batch.positions) - log_proposal;
  return batch;
}

void IndependenceSampler::run(Target& target, Index transitions, Rng& rng,
                              const std::function<void(const Vector&)>& visit) const {
  Vector position = proposal_.centre;
  double log_weight = -kInf;
  for (Index done = 0; done < transitions; done += kBatch) {
    const Batch batch = propose(target, std::min(kBatch, transitions - done), rng);
    for (Index i = 0; i < batch.log_weights.size(); ++i) {
      if (batch.log_weights[i] + rng.exponential() > log_weight) {
        position = batch.positions.col(i);
        log_weight = batch.log_weights[i];
      }
      visit(position);
    }
  }
}

}  // namespace bayesift
