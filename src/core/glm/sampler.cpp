#include "core/glm/sampler.h"

#include <cmath>
#include <optional>
#include <stdexcept>

#include "core/nuts/independence.h"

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

struct ChainTask {
  const GlmModel& model;
  const GlmOptions& options;
  Posterior posterior;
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
    return {0.0, static_cast<double>(transitions)};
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
    return {0.0,
            0.5 * static_cast<double>(sweeps * data.design.rows())};  // in gradients of like cost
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
    for (Index done = 1; done <= options.draws * options.thin; ++done) {
      const Transition transition = chain.advance();
      report.divergences += transition.divergent ? 1.0 : 0.0;
      report.evaluations += static_cast<double>(transition.steps);
      if (done % options.thin == 0) posterior.write_parameters(chain.position(), out++, stride);
    }
    return report;
  }
};

}  // namespace

GlmReport sample_glm(const GlmModel& model, const GlmOptions& options, const Executor& executor,
                     double* out) {
  const bool shrinks = !model.prior.shrunk.empty();
  Posterior posterior(model, true);
  const auto run_chains = [&](const char* method, const auto& run) {
    const Index chains = length(options.chains);
    GlmReport report{std::vector<ChainReport>(chains), method};
    parallel_for(executor, chains, [&](Index i, Worker& worker) {
      ChainTask task{model,
                     options,
                     posterior,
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

bool find_glm_mode(const GlmModel& model, const Executor& executor, double* out) {
  Posterior posterior(model, false);
  Approximation mode = find_mode(posterior, usable_start(posterior, true), executor);
  parallel_for(executor, 1,
               [&](Index /*task*/, Worker& worker) { polish_mode(posterior, mode, worker); });
  posterior.write_parameters(mode.centre, out, 1);
  return mode.converged;
}

}  // namespace bayesift
