#include "core/family/family.h"

#include <map>
#include <stdexcept>
#include <utility>

#include "core/family/expectation.h"
#include "core/simd/array.h"

namespace bayesift {

FamilyPointer make_gaussian();
FamilyPointer make_student();
FamilyPointer make_logit();
FamilyPointer make_probit();
FamilyPointer make_cloglog();
FamilyPointer make_poisson();
FamilyPointer make_negbin();
FamilyPointer make_gamma();

FamilyPointer make_family(const std::string& name, const std::string& link) {
  struct Entry {
    const char* name;
    const char* link;
    FamilyPointer (*make)();
  };
  constexpr std::array<Entry, 8> kFamilies = {{{"gaussian", "identity", make_gaussian},
                                               {"student", "identity", make_student},
                                               {"binomial", "logit", make_logit},
                                               {"binomial", "probit", make_probit},
                                               {"binomial", "cloglog", make_cloglog},
                                               {"poisson", "log", make_poisson},
                                               {"negbin", "log", make_negbin},
                                               {"gamma", "log", make_gamma}}};
  for (const Entry& entry : kFamilies) {
    if (name == entry.name && link == entry.link) return entry.make();
  }
  throw std::invalid_argument("There is no " + name + " family with a " + link + " link.");
}

ExpectationPointer Family::expect(const Observations& rows, Buffer means, const Aux& aux) const {
  return std::make_unique<Expectation>(*this, rows, std::move(means), aux);
}

// A continuous family's normalizer involves y only through a constant; a discrete one's is the
// same for equal counts.
ObservationTable Family::tally(const Observations& rows) const {
  if (traits_.aux_count == 0) return {};
  if (!traits_.discrete) return {{1.0}, {1.0}, {simd::sum(rows.weights, rows.size)}};
  std::map<std::pair<double, double>, double> totals;
  for (Index i = 0; i < rows.size; ++i) totals[{rows.y[i], rows.trials[i]}] += rows.weights[i];
  Buffer y;
  Buffer trials;
  Buffer weights;
  for (const auto& [row, total] : totals) {
    y.push_back(row.first);
    trials.push_back(row.second);
    weights.push_back(total);
  }
  return {std::move(y), std::move(trials), std::move(weights)};
}

}  // namespace bayesift
