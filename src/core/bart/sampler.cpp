#include "core/bart/sampler.h"

#include <stdexcept>

#include "core/bart/schemes.h"

namespace bayesift::bart {
namespace {

// Warm-up spends its moves on finding splits. After it, nudging cuts and over-relaxing leaves give
// the most effective draws for their time.
constexpr MoveMix kSearching = {0.35, 0.2, 0.3, 0.13};
constexpr MoveMix kSampling = {0.125, 0.125, 0.06, 0.66};
constexpr double kOverRelaxation = -0.95;

template <class Scheme>
Chain run(const Problem& problem, const Schedule& schedule, Rng& rng, Worker& worker) {
  Scheme scheme(problem);
  Ensemble trees(problem, rng);
  trees.attach(scheme.leaves);
  Chain chain;
  const Index sweeps = schedule.warmup + schedule.draws * schedule.thin;
  for (Index sweep = 1; sweep <= sweeps; ++sweep) {
    const bool warm = sweep > schedule.warmup;
    scheme.update(problem, trees, rng);
    trees.sweep(scheme.leaves, warm ? kSampling : kSearching,
                Relaxation(warm ? kOverRelaxation : 0.0));
    // Until the trees have found the signal, they must see every column.
    if (problem.sparse && sweep > schedule.warmup / 4) trees.learn_split_probabilities();
    if (warm && (sweep - schedule.warmup) % schedule.thin == 0) {
      chain.trees.push_back(trees.store());
      chain.aux.push_back(scheme.aux.value());
    }
    worker.advance(1.0 / static_cast<double>(sweeps));
  }
  return chain;
}

}  // namespace

Chain run_chain(const Problem& problem, const Schedule& schedule, Rng rng, Worker& worker) {
  struct Entry {
    const char* name;
    Chain (*run)(const Problem&, const Schedule&, Rng&, Worker&);
  };
  constexpr std::array<Entry, 5> kSchemes = {{{"gaussian identity", run<GaussianScheme>},
                                              {"binomial probit", run<ProbitScheme>},
                                              {"binomial logit", run<LogitScheme>},
                                              {"poisson log", run<PoissonScheme>},
                                              {"negbin log", run<NegbinScheme>}}};
  for (const Entry& entry : kSchemes) {
    if (problem.scheme == entry.name) return entry.run(problem, schedule, rng, worker);
  }
  throw std::invalid_argument("Trees have no sampler for " + problem.scheme + ".");
}

}  // namespace bayesift::bart
