#include "core/projection/score.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/predictive/loo.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift::projection {
namespace {

// A draw ends within a hundredth of a posterior standard deviation of its exact projection.
constexpr double kTolerance = 5e-4;
constexpr Index kTaskRows = 64;

struct RowScore {
  double elpd, mean;
};

// Few draws are projected, so a score has Monte Carlo error. The reference's error with the same
// draws is known, and a submodel shares it as far as its log densities move with the reference's.
class Scorer {
 public:
  Scorer(const HeldOut& held_out, const Executor& executor, double* reference_means)
      : held_out_(held_out),
        draws_(held_out.reference.link.draws()),
        weights_(draws_ * held_out.x.rows, 1.0 / static_cast<double>(draws_)),
        contrasts_(weights_.size()),
        errors_(held_out.x.rows) {
    const Predictive& reference = held_out.reference;
    std::vector<LeaveOneOut> scratch(executor.threads, LeaveOneOut(draws_, 1));
    for_each_row(reference.link, executor, [&](Index row, double* eta, Worker& worker) {
      double* contrast = contrasts_.data() + row * draws_;
      reference.family.log_density(reference.rows[row], eta, draws_, reference.aux, contrast);
      if (!held_out.seen_as.empty()) {
        LeaveOneOut& loo = scratch[worker.index()];
        loo.leave_out(contrast, reference.rows.weights[row]);
        std::copy_n(loo.weights().data(), draws_, weights_.data() + row * draws_);
      }
      reference_means[row] = average_mean(row, eta);
      std::copy_n(contrast, draws_, eta);
      errors_[row] = average_density(row, eta) - held_out.reference_elpd[row];
      const double centre = simd::sum(contrast, draws_) / static_cast<double>(draws_);
      const double scale = 1.0 / (simd::sum_squares(contrast, draws_, centre) + 1e-12);
      simd::affine(contrast, draws_, scale, -centre * scale, contrast);
    });
  }

  // `projected` and `left_out` are as DrawProjector gives them. `work` is scratch space.
  RowScore score(Index row, const Indices& columns, const Buffer& projected,
                 const LeftOut& left_out, Buffer& work) const {
    const Index count = length(columns);
    const Family& family = held_out_.reference.family;
    const MatrixView parameters =
        MatrixView::column_major(projected.data(), draws_, count + family.traits().aux_count);
    MatrixView aux = parameters.column_block(count, parameters.cols - count);
    work.resize(3 * draws_ + count);
    double* eta = work.data();
    double* densities = eta + draws_;
    double* sigma = densities + draws_;
    const std::vector<const NewLevels*> lacking = new_levels(row, columns);
    // A row that is alone in its level has no say in the other coefficients.
    if (held_out_.seen_as.empty() || !lacking.empty()) {
      double* x = sigma + draws_;
      for (Index j = 0; j < count; ++j) x[j] = held_out_.x(row, columns[j]);
      std::fill_n(eta, draws_, held_out_.offset[row]);
      simd::multiply(parameters.column_block(0, count), x, eta, simd::Into::add);
      for (const NewLevels* factor : lacking) borrow_level(row, *factor, columns, parameters, eta);
    } else {
      copy_draws(left_out.eta, row, eta);
    }
    if (!left_out.sigma.empty()) {
      copy_draws(left_out.sigma, row, sigma);
      aux = MatrixView::column_major(sigma, draws_, 1);
    }
    family.log_density(held_out_.reference.rows[row], eta, draws_, {aux}, densities);
    const double slope = simd::dot(densities, contrasts_.data() + row * draws_, draws_);
    const double shared = slope > 0.0 ? std::min(slope, 1.0) * errors_[row] : 0.0;
    return {average_density(row, densities) - shared, average_mean(row, eta)};
  }

 private:
  // The submodel's factors in which the row has a new level.
  std::vector<const NewLevels*> new_levels(Index row, const Indices& columns) const {
    std::vector<const NewLevels*> found;
    for (const NewLevels& factor : held_out_.new_levels) {
      if (std::binary_search(factor.rows.begin(), factor.rows.end(), row) &&
          std::includes(columns.begin(), columns.end(), factor.columns.begin(),
                        factor.columns.end())) {
        found.push_back(&factor);
      }
    }
    return found;
  }

  void borrow_level(Index row, const NewLevels& factor, const Indices& columns,
                    const MatrixView& parameters, double* eta) const {
    const MatrixView& lenders = held_out_.training_x;
    const Index own = held_out_.seen_as.empty() ? -1 : held_out_.seen_as[row];
    for (const Index column : factor.columns) {
      const Index place =
          std::lower_bound(columns.begin(), columns.end(), column) - columns.begin();
      for (Index draw = 0; draw < draws_; ++draw) {
        Index lender = draw * lenders.rows / draws_;
        if (lender == own) lender = (lender + 1) % lenders.rows;
        eta[draw] += (lenders(lender, column) - held_out_.x(row, column)) * parameters(draw, place);
      }
    }
  }

  void copy_draws(const Buffer& table, Index row, double* out) const {
    const Index stride = length(table) / draws_;
    const double* first = table.data() + held_out_.seen_as[row];
    for (Index draw = 0; draw < draws_; ++draw) out[draw] = first[draw * stride];
  }

  double average(Index row, const double* values) const {
    return simd::dot(values, weights_.data() + row * draws_, draws_);
  }

  // These two overwrite their input.
  double average_mean(Index row, double* eta) const {
    held_out_.reference.family.mean(eta, draws_, eta);
    return average(row, eta);
  }

  double average_density(Index row, double* log_densities) const {
    const double log_total = log_sum_exp(log_densities, draws_, log_densities);
    return log_total + std::log(std::max(average(row, log_densities), 1e-300));
  }

  const HeldOut& held_out_;
  Index draws_;
  Buffer weights_;
  Buffer contrasts_;  // a dot product with these is a regression on the reference's log densities
  Buffer errors_;
};

Indices units_of(const Indices& entries, Index end) {
  Indices units;
  for (Index k = 0; k < end; ++k) {
    const auto place = std::lower_bound(units.begin(), units.end(), entries[k]);
    if (place != units.end() && *place == entries[k]) {
      units.erase(place);
    } else {
      units.insert(place, entries[k]);
    }
  }
  return units;
}

// The distinct submodels at one step of the paths. Folds that agree share a projection.
struct Step {
  std::vector<Indices> submodels;
  Indices submodel_of;  // by path

  Step(const std::vector<Indices>& paths, Index end) {
    std::map<Indices, Index> known;
    for (const Indices& entries : paths) {
      const auto [place, is_new] = known.emplace(units_of(entries, end), length(submodels));
      if (is_new) submodels.push_back(place->first);
      submodel_of.push_back(place->second);
    }
  }
};

// Reports progress as part `index` of `count` equal ones.
Executor part_of(const Executor& whole, Index index, Index count) {
  return {whole.threads, [&whole, index, count](double share) {
            if (!whole.poll) return;
            whole.poll((static_cast<double>(index) + share) / static_cast<double>(count));
          }};
}

}  // namespace

Index score_paths(const Predictive& reference, const Problem& problem, const Paths& paths,
                  const HeldOut& held_out, const Executor& executor, const ScoreTables& out) {
  const Index rows = held_out.x.rows;
  const Index steps = length(paths.ends);
  const Index parts = 2 * steps + 2;
  const DrawProjector projector(reference, problem, kTolerance, part_of(executor, 0, parts));
  const Scorer scorer(held_out, part_of(executor, 1, parts), out.mean + steps * rows);
  LeftOut left_out;
  Index failures = 0;
  for (Index k = 0; k < steps; ++k) {
    const Step step(paths.entries, paths.ends[k]);
    const Executor projecting = part_of(executor, 2 * k + 2, parts);
    projecting.poll(0.0);
    left_out.rows.assign(step.submodels.size(), {});
    for (Index row = 0; row < length(held_out.seen_as); ++row) {
      left_out.rows[step.submodel_of[held_out.path_of[row]]].push_back(held_out.seen_as[row]);
    }
    const Projections projected = projector.project(step.submodels, projecting,
                                                    held_out.seen_as.empty() ? nullptr : &left_out);
    failures += projected.failures;
    std::vector<Indices> columns;
    columns.reserve(step.submodels.size());
    for (const Indices& units : step.submodels) columns.push_back(problem.columns(units));
    parallel_for(part_of(executor, 2 * k + 3, parts), block_count(rows, kTaskRows),
                 [&](Index task, Worker& /*worker*/) {
                   Buffer work;
                   const Index last = std::min((task + 1) * kTaskRows, rows);
                   for (Index row = task * kTaskRows; row < last; ++row) {
                     const Index own = step.submodel_of[held_out.path_of[row]];
                     const RowScore score =
                         scorer.score(row, columns[own], projected.draws[own], left_out, work);
                     out.elpd[k * rows + row] = score.elpd;
                     out.mean[k * rows + row] = score.mean;
                   }
                 });
  }
  return failures;
}

}  // namespace bayesift::projection
