// Lowers the group lasso's penalty step by step, and records the order in which units enter. Each
// unit is orthonormal, and its penalty grows with the roots of its width and price. The auxiliary
// parameters stay as they are for the forced units alone.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/special.h"
#include "core/projection/projector.h"
#include "core/projection/search.h"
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
  Lasso(const Problem& problem, const SearchRules& rules, const Expectation& target)
      : problem_(problem), target_(target), projector_(problem, 1e-9), path_(rules) {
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
    for (int step = 0; step < kMaxPenalties && !path_.eligible().empty(); ++step) {
      for (Index unit = 0; unit < length(pulls); ++unit) slack[unit] = penalty_ - pulls[unit];
      penalty_ *= kPenaltyRatio;
      Index entering = -1;
      do {
        if (entering >= 0) enter(entering);
        solve();
        pulls = measure_pulls();
        entering = first_to_cross(pulls, slack);
        worker.advance(0.0);
      } while (entering >= 0);
    }
    while (!path_.eligible().empty()) path_.add(path_.eligible()[0]);
    return path_.order();
  }

 private:
  double weight(Index unit) const {
    return std::sqrt(static_cast<double>(problem_.units()[unit].count) * path_.price(unit));
  }

  // By unit: the penalty below which it would leave zero, or 0 if it is not eligible.
  std::vector<double> measure_pulls() const {
    Buffer gradients(problem_.x().cols);
    simd::multiply_transposed(problem_.x(), projector_.slope(), gradients.data());
    std::vector<double> pulls(problem_.units().size());
    for (const Index unit : path_.eligible()) {
      const auto [first, count] = problem_.units()[unit];
      pulls[unit] = norm(gradients.data() + first, count) / weight(unit);
    }
    return pulls;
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
    blocks_.push_back({length(fit_.coefficients), count, weight(unit)});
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
  const Expectation& target_;
  Projector projector_;
  Path path_;
  Fit fit_;
  std::vector<Block> blocks_;
  Buffer changes_;
  double penalty_ = 0.0;
};

}  // namespace

std::vector<Indices> lasso_search(Problem problem, const SearchRules& rules, Index count,
                                  const MakeTarget& make_target, const Executor& executor) {
  problem.whiten_units();
  std::vector<Indices> orders(count);
  parallel_for(executor, count, [&](Index fold, Worker& worker) {
    orders[fold] = Lasso(problem, rules, *make_target(fold)).run(worker);
  });
  return orders;
}

}  // namespace bayesift::projection
