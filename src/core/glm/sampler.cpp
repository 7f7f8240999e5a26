#include "core/glm/sampler.h"

#include <cmath>
#include <optional>
#include <stdexcept>

#include "core/glm/starts.h"
#include "core/nuts/elliptical.h"
#include "core/nuts/independence.h"
#include "core/nuts/mode_hopping.h"

namespace bayesift {
namespace {

bool is_usable(Target& target, const Vector& position) {
  Vector gradient(position.size());
  return std::isfinite(target.log_density(position, gradient)) && gradient.allFinite();
}

Approximation usable_start(Posterior& posterior, bool loose) {
  Approximation start = posterior.start(loose);
  if (!is_usable(posterior, start.centre)) {
    throw std::domain_error(
        "The posterior density is zero or overflows where the sampler starts. Check the priors' "
        "scales, and give a custom prior its `lower` and `upper` bounds.");
  }
  return start;
}

// Spreads the chains wider than the posterior, so that R-hat can tell if they fail to meet.
Vector scatter(Target& target, const Approximation& start, double spread, Rng& rng) {
  Matrix direction(start.centre.size(), 1);
  for (Index i = 0; i < direction.rows(); ++i) direction(i, 0) = rng.normal();
  const Vector offset = start.metric.expand(direction);
  Vector gradient(offset.size());
  const double lowest =
      target.log_density(start.centre, gradient) - 10.0 * static_cast<double>(offset.size());
  for (int halvings = 0; halvings < 30; ++halvings, spread *= 0.5) {
    Vector position = start.centre + spread * offset;
    if (target.log_density(position, gradient) > lowest && gradient.allFinite()) return position;
  }
  return start.centre;
}

// The mean squared change in energy over its variance. It is low where trajectories barely
// explore the tails.
double bfmi(const Buffer& energies) {
  double changes = 0.0;
  for (Index i = 1; i < length(energies); ++i) changes += square(energies[i] - energies[i - 1]);
  const double variance = square(moments(energies.data(), length(energies)).sd);
  return changes / (static_cast<double>(length(energies) - 1) * variance);
}

// A normal matched to the draws of one NUTS chain, which need not be flawless.
Approximation pilot_normal(Posterior posterior, const Approximation& start,
                           const GlmOptions& options, const Executor& executor) {
  constexpr std::uint64_t kPilotStream = std::uint64_t{1} << 42U;
  constexpr Index kWarmup = 200;
  // The error of a covariance costs the slice sampler in step with the squared dimension.
  Matrix draws(start.centre.size(), 1000 + 50 * start.centre.size());
  Metric metric = start.metric;
  parallel_for(executor, 1, [&](Index /*task*/, Worker& worker) {
    Rng rng(options.seed, kPilotStream);
    Chain chain(posterior, start.metric, scatter(posterior, start, 1.0, rng), options.nuts, rng,
                [&](Vector& /*position*/) {
                  worker.advance(0.0);
                  return false;
                });
    chain.warm_up(kWarmup);
    for (Index i = 0; i < draws.cols(); ++i) {
      chain.advance();
      draws.col(i) = chain.position();
    }
    metric = chain.metric();
  });
  return match_moments(draws, metric);
}

ChainReport costing(double evaluations) {
  ChainReport report;
  report.evaluations = evaluations;
  return report;
}

void record(const Transition& transition, ChainReport& report) {
  report.divergences += transition.divergent ? 1.0 : 0.0;
  report.saturations += transition.saturated ? 1.0 : 0.0;
  report.evaluations += static_cast<double>(transition.steps);
}

struct ChainTask {
  const GlmModel& model;
  const GlmOptions& options;
  Posterior posterior;
  int number;
  Rng rng;
  Worker& worker;
  double* out;
  Index stride;

  ChainReport run_independence(const IndependenceSampler& sampler) {
    constexpr Index kBurnIn = 32;
    const Index thin = options.thin * sampler.thinning();
    const Index transitions = kBurnIn + options.draws * thin;
    Index done = -kBurnIn;
    sampler.run(posterior, transitions, rng, [&](const Vector& position) {
      if (++done > 0 && done % thin == 0) posterior.write_parameters(position, out++, stride);
      if (done % kBurnIn == 0) worker.advance(double{kBurnIn} / static_cast<double>(transitions));
    });
    return costing(static_cast<double>(transitions));
  }

  ChainReport run_collapsed() {
    const ReducedRegression& data = *options.reduced;
    const Index sweeps = options.draws * options.thin;
    CollapsedChain chain(model, data, rng);
    for (Index done = 1 - options.warmup; done <= sweeps; ++done) {
      chain.sweep(done <= 0);
      if (done > 0 && done % options.thin == 0) chain.write_parameters(out++, stride);
      worker.advance(1.0 / static_cast<double>(options.warmup + sweeps));
    }
    // In gradients of like cost.
    return costing(0.5 * static_cast<double>(sweeps * data.design.rows()));
  }

  ChainReport run_slice(const Approximation& normal) {
    const Index steps = options.draws * options.thin;
    EllipticalChain chain(posterior, normal, scatter(posterior, normal, 1.5, rng), rng);
    Index evaluations = 0;
    for (Index done = 1 - options.warmup; done <= steps; ++done) {
      evaluations += chain.advance();
      if (done > 0 && done % options.thin == 0) {
        posterior.write_parameters(chain.position(), out++, stride);
      }
      worker.advance(1.0 / static_cast<double>(options.warmup + steps));
    }
    return costing(static_cast<double>(evaluations));
  }

  // The chains start in different modes, so that R-hat can tell if they fail to move between them.
  ChainReport run_hopping(const std::vector<Mode>& modes) {
    const Index steps = options.draws * options.thin;
    const double share = 1.0 / static_cast<double>((length(modes) + 1) * options.warmup + steps);
    HoppingChain chain(posterior, modes, (number - 1) % length(modes), options.nuts, rng,
                       [&] { worker.advance(share); });
    chain.warm_up(options.warmup);
    ChainReport report;
    for (Index done = 1; done <= steps; ++done) {
      const Index mode = chain.mode();
      record(chain.advance(), report);
      if (chain.mode() != mode) report.switches += 1.0;
      if (chain.mode() > 0) report.lighter_visits += 1.0 / static_cast<double>(steps);
      if (done % options.thin == 0) posterior.write_parameters(chain.position(), out++, stride);
    }
    return report;
  }

  ChainReport run_nuts(const Approximation& start, bool needs_pilot) {
    const double share = 1.0 / static_cast<double>(options.warmup + options.draws * options.thin);
    std::optional<Jumps> jumps;
    if (options.sweeps > 0)
      jumps.emplace(*model.family, model.data, model.scales.x_centre, model.scales.x_scale);
    const auto interlude = [&](Vector& current) {
      worker.advance(share);
      if (!jumps) return false;
      posterior.jump(current, *jumps, options.sweeps, rng);
      // Noise that is learnt pins the scale of the fit.
      if (model.scales.noise > 0.0) posterior.stretch(current, 2, rng);
      return true;
    };
    Vector position = scatter(posterior, start, options.from_mode ? 1.5 : 0.5, rng);
    const Index pilot = needs_pilot ? options.warmup / 4 : 0;
    if (pilot > 0) {
      Chain chain(posterior, start.metric, position, {0.8, 6, false}, rng, interlude);
      chain.warm_up(pilot);
      position = chain.position();
      posterior.recentre(position);
    }
    Chain chain(posterior, start.metric, position, options.nuts, rng, interlude);
    chain.warm_up(options.warmup - pilot);
    ChainReport report;
    constexpr Index kMostEnergies = 10000;
    Buffer energies;
    for (Index done = 1; done <= options.draws * options.thin; ++done) {
      const Transition transition = chain.advance();
      record(transition, report);
      if (done <= kMostEnergies) energies.push_back(transition.energy);
      if (done % options.thin == 0) posterior.write_parameters(chain.position(), out++, stride);
    }
    report.bfmi = bfmi(energies);
    return report;
  }
};

}  // namespace

GlmReport sample_glm(const GlmModel& model, const GlmOptions& options, const Executor& executor,
                     double* out) {
  const bool shrinks = !model.prior.shrunk.empty();
  Posterior posterior(model, true);
  const Index chains = length(options.chains);
  GlmReport report{std::vector<ChainReport>(chains), nullptr, {}};
  const auto run_chains = [&](const char* method, const auto& run) {
    report.method = method;
    parallel_for(executor, chains, [&](Index i, Worker& worker) {
      ChainTask task{model,
                     options,
                     posterior,
                     options.chains[i],
                     Rng(options.seed, options.chains[i]),
                     worker,
                     out + i * options.draws,
                     chains * options.draws};
      report.chains[i] = run(task);
    });
    return report;
  };
  Approximation start = usable_start(posterior, options.from_mode);
  if (options.reduced) {
    return run_chains("Collapsed Gibbs", [](ChainTask& task) { return task.run_collapsed(); });
  }
  if (options.from_mode) {
    const Metric rough = start.metric;
    start = find_mode(posterior, start, executor);
    if (shrinks) {
      posterior.recentre(start.centre);
      start = find_mode(posterior, {start.centre, rough}, executor);
    }
  }
  if (options.seek_modes) {
    const ModeSearch search =
        find_glm_modes(model, posterior, start, options.has_outliers, options.seed, executor);
    for (const Mode& mode : search.modes) report.mode_log_masses.push_back(mode.log_mass());
    report.has_all_modes = search.complete;
    if (length(search.modes) > 1) {
      return run_chains("NUTS with jumps between modes",
                        [&](ChainTask& task) { return task.run_hopping(search.modes); });
    }
    start = search.modes[0].at;
  }
  if (options.slice) {
    const Approximation normal = pilot_normal(posterior, start, options, executor);
    return run_chains("Elliptical slice sampling",
                      [&](ChainTask& task) { return task.run_slice(normal); });
  }
  if (options.independence && start.converged && !shrinks) {
    const IndependenceSampler sampler(posterior, start, options.seed, executor);
    if (sampler.efficient()) {
      return run_chains("Independence Metropolis-Hastings",
                        [&](ChainTask& task) { return task.run_independence(sampler); });
    }
  }
  return run_chains(
      "NUTS", [&](ChainTask& task) { return task.run_nuts(start, shrinks && !options.from_mode); });
}

std::vector<Moments> approximate_glm(const GlmModel& model, const Executor& executor) {
  Posterior posterior(model, true);
  const Approximation mode = find_mode(posterior, usable_start(posterior, true), executor);
  const Index size = mode.centre.size();
  const Vector sd = mode.metric.expand(Matrix::Identity(size, size)).rowwise().norm();
  std::vector<Moments> coefficients(model.data.x.cols);
  for (Index i = 0; i < length(model.prior.free); ++i) {
    coefficients[model.prior.free[i].column] = {mode.centre[i], sd[i]};
  }
  return coefficients;
}

bool find_glm_mode(const GlmModel& model, const Executor& executor, double* out) {
  Posterior posterior(model, false);
  Approximation mode = find_mode(posterior, usable_start(posterior, true), executor);
  parallel_for(executor, 1,
               [&](Index /*task*/, Worker& worker) { polish_mode(posterior, mode, worker); });
  posterior.write_parameters(mode.centre, out, 1);
  return mode.converged;
}

}  // namespace bayesift
