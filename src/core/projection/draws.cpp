#include "core/projection/draws.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <utility>

#include "core/math/special.h"
#include "core/projection/row_out.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift::projection {
namespace {

// Each draw in a run starts from the one before. The runs are fixed, so threads change nothing.
constexpr Index kRunDraws = 50;

// Leave-one-out gaps that lose less log density a row than this move a dispersion by under 0.2%.
constexpr double kNegligibleLoss = 1e-3;

// In log density. A dispersion then ends within about a tenth of its posterior standard deviation.
constexpr double kDispersionTolerance = 5e-3;

// A search over many equal effects calls for about 1.3, so more than this is noise.
constexpr double kMostWidening = 2.0;

// A projected auxiliary parameter follows the reference's as far as the two are alike.
Aux follow_aux(Aux projected, const Aux& from, const Aux& to) {
  for (Index j = 0; j < kMaxAux; ++j) {
    const double likeness = std::min(projected[j] / from[j], from[j] / projected[j]);
    projected[j] *= std::pow(to[j] / from[j], likeness);
  }
  return projected;
}

}  // namespace

// Consecutive draws, projected onto one set of columns.
class DrawProjector::Run {
 public:
  Run(const DrawProjector& owner, Projector& projector, const Indices& columns, bool leaves_out)
      : problem_(owner.problem_),
        projector_(projector),
        target_(owner.centre_.get()),
        fit_(problem_.start(length(columns), target_->reference_aux())),
        dispersed_(problem_.family().traits().aux_count > 0) {
    projector_.use(columns);
    projector_.project(*target_, fit_);
    if (!leaves_out && !dispersed_) return;
    projector_.evaluate(*target_, fit_);
    row_out_.emplace(problem_, columns, projector_);
    row_out_->read(projector_, fit_);
    if (dispersed_ && owner.validated_gap_ > 0.0) {
      const double own = mean_gap();
      if (own > 0.0) widening_ = std::clamp(owner.validated_gap_ / own, 1.0, kMostWidening);
    }
  }

  void project(const Expectation& target) {
    fit_.aux = follow_aux(fit_.aux, target_->reference_aux(), target.reference_aux());
    target_ = &target;
    projector_.project(target, fit_);
    aux_ = fit_.aux;
    if (!row_out_) return;
    projector_.settle();
    row_out_->read(projector_, fit_);
    if (problem_.family().traits().quadratic) {
      project_sigma();
    } else if (dispersed_) {
      project_aux();
    }
  }

  const Buffer& coefficients() const { return fit_.coefficients; }
  const Aux& aux() const { return aux_; }
  Index dispersion_failures() const { return dispersion_ ? dispersion_->failures() : 0; }

  void write_eta(const Indices& rows, double* out) const {
    for (const Index row : rows) out[row] = projector_.eta()[row] + row_out_->shift(row);
  }

  // For a quadratic family: sigma without the row's own gap.
  void write_sigma(const Indices& rows, double* out) const {
    const double* weights = problem_.rows().weights;
    const double variance = square(target_->reference_aux()[0]);
    for (const Index row : rows) {
      const double copy = std::min(weights[row], 1.0);
      const double others = std::max(squared_gaps_ - copy * square(row_out_->gap(row)), 0.0);
      out[row] = std::sqrt(variance + others / std::max(problem_.total() - copy, copy));
    }
  }

 private:
  // The reference's linear predictor less the one projected without the row.
  double link_gap(Index row) const {
    return problem_.family().link(target_->reference_mean(row)) - projector_.eta()[row] -
           row_out_->limited_shift(row);
  }

  double mean_gap() const {
    const Observations rows = problem_.rows();
    double total = 0.0;
    for (Index i = 0; i < rows.size; ++i) total += rows.weights[i] * std::abs(link_gap(i));
    return total / problem_.total();
  }

  void project_sigma() {
    squared_gaps_ = square(widening_) * row_out_->squared_gaps();
    aux_[0] = std::sqrt(square(target_->reference_aux()[0]) + squared_gaps_ / problem_.total());
  }

  // Projects onto no columns, with the leave-one-out linear predictor as the offset.
  void project_aux() {
    const Index size = problem_.rows().size;
    eta_.assign(size, 0.0);
    row_out_->add_limited_shifts(eta_.data());
    if (widening_ > 1.0) {
      for (Index i = 0; i < size; ++i) eta_[i] -= (widening_ - 1.0) * link_gap(i);
    }
    const double loss = -simd::dot(eta_.data(), projector_.slope(), size);
    if (!(loss > kNegligibleLoss * problem_.total())) return;
    simd::add_scaled(1.0, projector_.eta(), size, eta_.data());
    if (!dispersion_) {
      dispersion_.emplace(problem_, kDispersionTolerance);
      dispersion_->use({});
    }
    dispersion_->use_offset(eta_.data());
    Fit alone{{}, aux_};
    alone.aux[0] *= last_ratio_;
    dispersion_->project(*target_, alone);
    last_ratio_ = std::clamp(alone.aux[0] / aux_[0], 0.5, 2.0);
    aux_ = alone.aux;
  }

  const Problem& problem_;
  Projector& projector_;
  const Expectation* target_;
  Fit fit_;
  bool dispersed_;
  Aux aux_{};
  std::optional<RowOut> row_out_;
  std::optional<Projector> dispersion_;
  double last_ratio_ = 1.0;  // of the dispersion to the fitted one
  double widening_ = 1.0;
  Buffer eta_;  // by row, with the row left out
  double squared_gaps_ = 0.0;
};

DrawProjector::DrawProjector(const Predictive& reference, const Problem& problem, double tolerance,
                             const Executor& executor, double validated_gap)
    : problem_(problem),
      tolerance_(tolerance),
      validated_gap_(validated_gap),
      targets_(reference.link.draws()) {
  const Index draws = length(targets_);
  std::vector<Buffer> means(draws, Buffer(reference.link.rows()));
  Buffer centre(reference.link.rows());
  for_each_row(reference.link, executor, [&](Index row, double* eta, Worker& /*worker*/) {
    reference.family.mean(eta, draws, eta);
    for (Index draw = 0; draw < draws; ++draw) means[draw][row] = eta[draw];
    centre[row] = simd::sum(eta, draws) / static_cast<double>(draws);
  });
  centre_ = reference.family.expect(reference.rows, std::move(centre), typical_aux(reference.aux));
  parallel_for(executor, draws, [&](Index draw, Worker& /*worker*/) {
    targets_[draw] =
        reference.family.expect(reference.rows, std::move(means[draw]), reference.aux[draw]);
  });
}

Projections DrawProjector::project(const std::vector<Indices>& submodels, const Executor& executor,
                                   LeftOut* left_out) const {
  const Index draws = length(targets_);
  const Index rows = problem_.rows().size;
  const Index runs = block_count(draws, kRunDraws);
  const FamilyTraits& traits = problem_.family().traits();
  Projections result;
  for (const Indices& units : submodels) {
    result.draws.emplace_back(draws * (length(problem_.columns(units)) + traits.aux_count));
  }
  if (left_out != nullptr) {
    left_out->eta.resize(rows * draws);
    left_out->sigma.resize(traits.quadratic ? rows * draws : 0);
  }
  std::atomic<Index> failures = 0;
  std::vector<Projector> projectors(executor.threads, Projector(problem_, tolerance_));
  parallel_for(executor, length(submodels) * runs, [&](Index task, Worker& worker) {
    const Index submodel = task / runs;
    const Indices columns = problem_.columns(submodels[submodel]);
    const Index first = task % runs * draws / runs;
    const Index last = (task % runs + 1) * draws / runs;
    Run run(*this, projectors[worker.index()], columns, left_out != nullptr);
    for (Index draw = first; draw < last; ++draw) {
      run.project(*targets_[draw]);
      Buffer values = problem_.unscale(columns, run.coefficients());
      values.insert(values.end(), run.aux().begin(), run.aux().begin() + traits.aux_count);
      for (Index j = 0; j < length(values); ++j)
        result.draws[submodel][j * draws + draw] = values[j];
      if (left_out != nullptr) {
        const Indices& own = left_out->rows[submodel];
        run.write_eta(own, left_out->eta.data() + draw * rows);
        if (traits.quadratic) run.write_sigma(own, left_out->sigma.data() + draw * rows);
      }
      worker.advance(1.0 / static_cast<double>(last - first));
    }
    failures += run.dispersion_failures();
  });
  result.failures = failures;
  for (const Projector& projector : projectors) result.failures += projector.failures();
  return result;
}

}  // namespace bayesift::projection
