// The loops that turn one density into a family's kernels. A density is a type with:
//
//   static Doubles mean(Doubles eta);
//   static Terms score(const Row& row, Doubles eta, const AuxLanes& aux);
//   static Terms normalizer(const Row& row, const AuxLanes& aux);
//
// Everything is inlined, so the compiler drops the terms that a loop does not use.
#include "core/simd/special_lanes.h"

struct Row {
  Doubles y, log_y, trials;
};

struct AuxLanes {
  Doubles first, log_first, second;
};

struct Terms {
  Doubles value = {};
  Doubles slope = {};
  Doubles curvature = {};
  Doubles first_slope = {};  // in the logarithms of the auxiliary parameters
  Doubles second_slope = {};
};

BAYESIFT_INLINE AuxLanes aux_lanes(Doubles first, Doubles second) {
  return {first, log(first), second};
}

BAYESIFT_INLINE Row load_row(const Observations& rows, Index i) {
  const Index left = rows.size - i;
  return {load(rows.y + i, left), load(rows.log_y + i, left), load(rows.trials + i, left)};
}

BAYESIFT_INLINE void accumulate(Terms& total, const Terms& terms, Doubles weight) {
  total.value += weight * terms.value;
  total.first_slope += weight * terms.first_slope;
  total.second_slope += weight * terms.second_slope;
}

BAYESIFT_INLINE LogLikelihood sum_terms(const Terms& total) {
  return {lane_sum(total.value), {lane_sum(total.first_slope), lane_sum(total.second_slope)}};
}

template <class Density, int Derivatives>
BAYESIFT_INLINE LogLikelihood score_rows(const Observations rows, const double* eta, const Aux& aux,
                                         const RowDerivatives out) {
  const AuxLanes lanes = aux_lanes(broadcast(aux[0]), broadcast(aux[1]));
  Terms total;
  for (Index i = 0; i < rows.size; i += kLanes) {
    const Index left = rows.size - i;
    const Doubles weight = load(rows.weights + i, left);
    const Terms terms = Density::score(load_row(rows, i), load(eta + i, left), lanes);
    accumulate(total, terms, weight);
    if (Derivatives >= 1) store(out.slope + i, left, weight * terms.slope);
    if (Derivatives >= 2) store(out.curvature + i, left, weight * terms.curvature);
  }
  return sum_terms(total);
}

template <class Density>
BAYESIFT_KERNEL LogLikelihood score_kernel(const Observations& rows, const double* eta,
                                           const Aux& aux, const RowDerivatives& out) {
  if (out.slope == nullptr) return score_rows<Density, 0>(rows, eta, aux, out);
  if (out.curvature == nullptr) return score_rows<Density, 1>(rows, eta, aux, out);
  return score_rows<Density, 2>(rows, eta, aux, out);
}

template <class Density>
BAYESIFT_KERNEL LogLikelihood normalizer_kernel(const Observations& rows, const Aux& aux) {
  const AuxLanes lanes = aux_lanes(broadcast(aux[0]), broadcast(aux[1]));
  Terms total;
  for (Index i = 0; i < rows.size; i += kLanes) {
    accumulate(total, Density::normalizer(load_row(rows, i), lanes),
               load(rows.weights + i, rows.size - i));
  }
  return sum_terms(total);
}

template <class Density>
BAYESIFT_KERNEL void log_density_kernel(const Observation& observation, const double* eta,
                                        Index draws, const AuxDraws& aux, double* out) {
  double log_y = 0.0;
  log_anchors(&observation.y, 1, &log_y);
  const Row row = {broadcast(observation.y), broadcast(log_y), broadcast(observation.trials)};
  const MatrixView columns = aux.values;
  const Doubles one = broadcast(1.0);
  const Doubles constant =
      columns.cols == 0 ? Density::normalizer(row, AuxLanes{}).value : Doubles{};
  for (Index i = 0; i < draws; i += kLanes) {
    const Index left = draws - i;
    const AuxLanes lanes =
        aux_lanes(columns.cols > 0 ? load(columns.column(0) + i, left, 1.0) : one,
                  columns.cols > 1 ? load(columns.column(1) + i, left, 1.0) : one);
    const Doubles rest = columns.cols == 0 ? constant : Density::normalizer(row, lanes).value;
    store(out + i, left, Density::score(row, load(eta + i, left), lanes).value + rest);
  }
}

template <class Density>
BAYESIFT_KERNEL void mean_kernel(const double* eta, Index count, double* out) {
  for (Index i = 0; i < count; i += kLanes) {
    store(out + i, count - i, Density::mean(load(eta + i, count - i)));
  }
}

template <class Density>
constexpr FamilyKernels kernels_of() {
  return {score_kernel<Density>, normalizer_kernel<Density>, log_density_kernel<Density>,
          mean_kernel<Density>};
}
