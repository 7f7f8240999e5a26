// Lowers the group lasso's penalty step by step, and records the order in which units enter. Each
// unit is orthonormal. Its penalty grows with the root of its price, and with the share of its gain
// that is charged as noise, up to the root of its width. The auxiliary parameters stay as they are
// for the forced units alone.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/math/special.h"
#include "core/projection/projector.h"
#include "core/projection/search.h"
#include "core/simd/array.h"
#include "core/simd/linear.h"

namespace bayesift::projection {
namespace {

constexpr double kPenaltyRatio = 0.9;
constexpr int kMaxPenalties = 150;

double norm(const double* x, Index count) { return std::sqrt(simd::dot(x, x, count)); }

// Adjacent coefficients whose norm is penalised `weight` times.
struct Block {
  Index first, count;
  double weight;
};

class Lasso {
 public:
  Lasso(const Problem& problem, const SearchRules& rules, const std::vector<UnitNoise>& noise,
        const Expectation& target)
      : problem_(problem),
        noise_(noise),
        target_(target),
        projector_(problem, 1e-9),
        path_(rules),
        weights_(noise.size()) {
    for (const Index unit : path_.waiting()) {
      highest_price_ = std::max(highest_price_, path_.price(unit) / path_.steps(unit));
    }
    const Indices columns = problem.columns(path_.order());
    fit_ = problem.start(length(columns), target.reference_aux());
    projector_.use(columns);
    projector_.project(target, fit_);
    projector_.evaluate(target, fit_);
    for (Index j = 0; j < length(columns); ++j) blocks_.push_back({j, 1, 0.0});
  }

  Indices run(Worker& worker) {
    std::vector<double> slack(problem_.units().size());
    std::vector<double> pulls = measure_pulls();
    penalty_ = pulls.empty() ? 0.0 : *std::max_element(pulls.begin(), pulls.end());
    for (int step = 0; step < kMaxPenalties && !path_.waiting().empty(); ++step) {
      for (Index unit = 0; unit < length(pulls); ++unit) slack[unit] = penalty_ - pulls[unit];
      penalty_ *= kPenaltyRatio;
      Index entering = -1;
      do {
        if (entering >= 0) enter(strongest(path_.openings(entering), pulls));
        solve();
        pulls = measure_pulls();
        entering = first_to_cross(pulls, slack);
        worker.advance(0.0);
      } while (entering >= 0);
    }
    while (!path_.waiting().empty()) path_.add(path_.openings(path_.waiting()[0])[0]);
    return path_.order();
  }

  Index failures() const { return projector_.failures(); }

 private:
  static Index strongest(const Indices& units, const std::vector<double>& pulls) {
    return *std::max_element(units.begin(), units.end(),
                             [&](Index a, Index b) { return pulls[a] < pulls[b]; });
  }

  // By unit: the penalty below which its bid would leave zero, or 0 if it is in. Sets the weights.
  std::vector<double> measure_pulls() {
    Buffer gradients(problem_.x().cols);
    simd::multiply_transposed(problem_.x(), projector_.slope(), gradients.data());
    const double information = simd::sum(projector_.curvature(), problem_.rows().size);
    std::optional<Charges> charges;
    std::vector<double> pulls(weights_.size());
    for (const Index unit : path_.waiting()) {
      double squares = 0.0;
      double width = 0.0;
      const auto include = [&](Index member) {
        const auto [first, count] = problem_.units()[member];
        for (Index j = first; j < first + count; ++j) squares += square(gradients[j]);
        width += noise_[member].rank;
      };
      include(unit);
      for (const Index need : path_.missing(unit)) include(need);
      if (width > path_.steps(unit) || path_.has_costs()) {
        if (!charges) charges.emplace(problem_, noise_, target_, projector_);
        width = charged_width(*charges, unit, width, squares, information);
      }
      weights_[unit] = std::sqrt(width);
      pulls[unit] = std::sqrt(squares) / weights_[unit];
    }
    return pulls;
  }

  // The square of a bid's weight. With no net gain it pays the highest price, so that being cheap
  // can't bring in noise.
  double charged_width(const Charges& charges, Index unit, double width, double squares,
                       double information) const {
    const double steps = path_.steps(unit);
    const double gain = charges.elpd(0.5 * squares / information);
    const double net = gain - charges.charge(path_, unit, charges.explained_by_gradient(squares));
    if (gain > 0.0 && net + steps > 0.0) width = std::min(width, steps * gain / (net + steps));
    return width * (net > 0.0 ? path_.price(unit) / steps : highest_price_);
  }

  // Among the units whose pull passed the penalty in this step, interpolates which did so first.
  Index first_to_cross(const std::vector<double>& pulls, const std::vector<double>& slack) const {
    Index first = -1;
    double earliest = kInf;
    for (Index unit = 0; unit < length(pulls); ++unit) {
      const double excess = pulls[unit] - penalty_;
      if (excess > 0.0 && slack[unit] / excess < earliest) {
        earliest = slack[unit] / excess;
        first = unit;
      }
    }
    return first;
  }

  void enter(Index unit) {
    const Index count = problem_.units()[unit].count;
    blocks_.push_back({length(fit_.coefficients), count, weights_[unit]});
    path_.add(unit);
    fit_.coefficients.resize(fit_.coefficients.size() + count);
    projector_.use(problem_.columns(path_.order()));
    projector_.evaluate(target_, fit_);
  }

  double objective(const Fit& fit) const {
    double value = fit.value;
    for (const auto& [first, count, scale] : blocks_) {
      value -= penalty_ * scale * norm(fit.coefficients.data() + first, count);
    }
    return value;
  }

  // A proximal step on one block of the quadratic model. Returns the change in its gradient.
  double descend(const Block& block, const MatrixView& hessian, Buffer& gradient,
                 Buffer& coefficients) {
    const Index last = block.first + block.count;
    double bound = 0.0;  // on the block's largest eigenvalue
    for (Index j = block.first; j < last; ++j) {
      double total = 0.0;
      for (Index i = block.first; i < last; ++i) total += std::abs(hessian(i, j));
      bound = std::max(bound, total);
    }
    const auto unshrunk = [&](Index j) { return coefficients[j] + gradient[j] / bound; };
    double squares = 1e-300;
    for (Index j = block.first; j < last; ++j) squares += square(unshrunk(j));
    const double kept = std::max(1.0 - penalty_ * block.weight / (bound * std::sqrt(squares)), 0.0);
    for (Index j = block.first; j < last; ++j) {
      changes_[j] = coefficients[j] - kept * unshrunk(j);
      coefficients[j] -= changes_[j];
    }
    const double* changes = changes_.data() + block.first;
    simd::multiply(hessian.column_block(block.first, block.count), changes, gradient.data(),
                   simd::Into::add);
    return bound * norm(changes, block.count);
  }

  // The maximum of the penalised quadratic model about the present fit.
  Buffer propose() {
    const Index size = length(fit_.coefficients);
    const Buffer information = projector_.information(size);
    const MatrixView hessian = MatrixView::column_major(information.data(), size, size);
    Buffer gradient = projector_.gradient();
    Buffer coefficients = fit_.coefficients;
    changes_.resize(size);
    for (int sweep = 0; sweep < 500; ++sweep) {
      double largest = 0.0;
      for (const Block& block : blocks_) {
        largest = std::max(largest, descend(block, hessian, gradient, coefficients));
      }
      if (!(largest > 1e-4 * penalty_)) break;
    }
    return coefficients;
  }

  // Leaves the projector evaluated at the new fit.
  void solve() {
    const int rounds = problem_.family().traits().quadratic ? 1 : 2;
    for (int round = 0; round < rounds; ++round) {
      Fit trial{propose(), fit_.aux};
      for (int halving = 0; halving < 30; ++halving) {
        projector_.evaluate(target_, trial);
        if (objective(trial) >= objective(fit_) - 1e-12 * std::abs(fit_.value)) break;
        for (Index j = 0; j < length(fit_.coefficients); ++j) {
          trial.coefficients[j] = 0.5 * (trial.coefficients[j] + fit_.coefficients[j]);
        }
      }
      fit_ = std::move(trial);
    }
  }

  const Problem& problem_;
  const std::vector<UnitNoise>& noise_;
  const Expectation& target_;
  Projector projector_;
  Path path_;
  std::vector<double> weights_;  // by unit, of its bid's penalty
  double highest_price_ = 0.0;
  Fit fit_;
  std::vector<Block> blocks_;
  Buffer changes_;
  double penalty_ = 0.0;
};

}  // namespace

std::vector<Found> lasso_search(const Folds& folds, const SearchRules& rules,
                                const Executor& executor) {
  std::vector<Found> found(folds.count());
  parallel_for(executor, folds.count(), [&](Index fold, Worker& worker) {
    Problem problem = folds.problem(fold);
    problem.whiten_units();
    const ExpectationPointer target = folds.target(fold, problem);
    Lasso lasso(problem, rules, folds.noise(), *target);
    found[fold] = {lasso.run(worker), lasso.failures()};
  });
  return found;
}

}  // namespace bayesift::projection
