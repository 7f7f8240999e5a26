#include "core/glm/posterior.h"

#include <algorithm>
#include <cmath>

#include "core/simd/array.h"

namespace bayesift {
namespace {

// Slots of ShrinkageState::work, each as long as the block.
enum Slot : Index {
  kLogVariances,
  kScales,
  kShares,
  kSlopes,
  kVarianceSlopes,
  kMemo,
  kSlots = kMemo + 2
};

}  // namespace

Posterior::Posterior(const GlmModel& model, bool jacobian)
    : model_(model),
      jacobian_weight_(jacobian ? 1.0 : 0.0),
      log_information_(0.0),
      coefficients_(Vector::Zero(model.scales.x_scale.size())),
      slopes_(coefficients_),
      prior_slopes_(coefficients_) {
  for (const FreeCoefficient& coefficient : model.prior.free) {
    free_.push_back(
        {{coefficient.prior.lower, coefficient.prior.upper, coefficient.tail}, {}, 0.0});
  }
  aux_.fill(1.0);
  for (Index k = 0; k < length(model.prior.aux); ++k) {
    const ScalarPrior& prior = model.prior.aux[k];
    aux_[k] = prior.fixed() ? prior.lower : model.scales.aux_start[k];
    if (prior.fixed()) continue;
    free_aux_.push_back({{prior.lower, prior.upper, {}}, {}, 0.0});
    aux_of_coordinate_.push_back(k);
  }
  dimension_ = length(free_) + length(free_aux_);
  for (const ShrinkageBlock& block : model.prior.shrunk) {
    shrunk_.push_back({dimension_, Buffer(kSlots * padded(block.prior->size()))});
    dimension_ += block.prior->size() + block.prior->hyper_count();
  }
  log_information_ = std::log(model.scales.rows + 1e-8) - 2.0 * log_noise();
}

double Posterior::log_noise() const {
  return std::log(model_.scales.noise > 0.0 ? model_.scales.noise : aux_[0]);
}

PartialCentring Posterior::centring(Index block, const Vector& position) {
  const Index size = model_.prior.shrunk[block].prior->size();
  double* work = shrunk_[block].work.data();
  const Index stride = padded(size);
  return {size,
          log_information_,
          position.data() + shrunk_[block].first,
          work + kLogVariances * stride,
          work + kScales * stride,
          work + kShares * stride};
}

// Sets the parameters from the coordinates, and returns the log prior.
double Posterior::forward(const Vector& position) {
  double total = 0.0;
  Index at = 0;
  for (Coordinate& coordinate : free_) {
    coordinate.mapped = coordinate.transform(position[at]);
    coefficients_[model_.prior.free[at++].column] = coordinate.mapped.value;
    total += jacobian_weight_ * coordinate.mapped.jacobian.value;
  }
  for (Index i = 0; i < length(free_aux_); ++i) {
    Coordinate& coordinate = free_aux_[i];
    coordinate.mapped = coordinate.transform(position[at++]);
    aux_[aux_of_coordinate_[i]] = coordinate.mapped.value;
    const LogDensity prior =
        model_.prior.aux[aux_of_coordinate_[i]].log_density(coordinate.mapped.value);
    coordinate.prior_slope = prior.slope;
    total += prior.value + jacobian_weight_ * coordinate.mapped.jacobian.value;
  }
  total += forward_shrinkage(position);
  if (model_.scales.intercept) {
    const double shift =
        simd::dot(model_.scales.x_centre.data(), coefficients_.data(), coefficients_.size());
    intercept_ = coefficients_[0] - (free_[0].transform.identity() ? shift : 0.0);
    if (!free_[0].transform.identity()) coefficients_[0] += shift;
  }
  return total + forward_priors();
}

double Posterior::forward_shrinkage(const Vector& position) {
  double total = 0.0;
  for (Index b = 0; b < length(shrunk_); ++b) {
    const ShrinkageBlock& block = model_.prior.shrunk[b];
    const PartialCentring centred = centring(b, position);
    double* work = shrunk_[b].work.data();
    total += block.prior->log_variances(centred.z + centred.size, log_noise(), work,
                                        work + kMemo * padded(centred.size));
    total += centred.forward();
    for (Index i = 0; i < centred.size; ++i) {
      const Index column = block.columns[i];
      centred.scales[i] /= model_.scales.x_scale[column];
      coefficients_[column] = centred.z[i] * centred.scales[i];
    }
  }
  return total;
}

// The priors that are stated on the coefficients themselves.
double Posterior::forward_priors() {
  const auto printed = [&](Index column) {
    return column == 0 && model_.scales.intercept ? intercept_ : coefficients_[column];
  };
  double total = 0.0;
  for (Index i = 0; i < length(free_); ++i) {
    const FreeCoefficient& coefficient = model_.prior.free[i];
    const bool centred = i == 0 && model_.prior.centred_intercept;
    const LogDensity prior =
        coefficient.prior.log_density(centred ? coefficients_[0] : printed(coefficient.column));
    free_[i].prior_slope = prior.slope;
    total += prior.value;
  }
  for (const LevelBlock& block : model_.prior.levels) {
    total += block.log_density(coefficients_, prior_slopes_, scratch_);
  }
  noise_slope_ = 0.0;
  for (const NormalBlock& block : model_.prior.normal) {
    const Index size = block.mean.size();
    scratch_.resize(2 * size);
    double* gap = scratch_.data();
    double* pull = gap + size;
    for (Index i = 0; i < size; ++i) gap[i] = printed(block.columns[i]) - block.mean[i];
    simd::multiply(view(block.precision), gap, pull);
    const double log_scale = block.scales_with_noise ? log_noise() : 0.0;
    const double weight = std::exp(-2.0 * log_scale);
    const double distance = weight * simd::dot(gap, pull, size);
    for (Index i = 0; i < size; ++i) prior_slopes_[block.columns[i]] = -weight * pull[i];
    total -= 0.5 * distance + static_cast<double>(size) * log_scale;
    if (block.scales_with_noise) noise_slope_ += distance - static_cast<double>(size);
  }
  return total;
}

// Returns the slope in the log noise.
double Posterior::backward_shrinkage(const Vector& position, Vector& gradient) {
  double noise_slope = 0.0;
  for (Index b = 0; b < length(shrunk_); ++b) {
    const ShrinkageBlock& block = model_.prior.shrunk[b];
    const PartialCentring centred = centring(b, position);
    const auto slot = [&](Slot which) { return &shrunk_[b].work[which * padded(centred.size)]; };
    double* slopes = slot(kSlopes);
    for (Index i = 0; i < centred.size; ++i) slopes[i] = slopes_[block.columns[i]];
    double* out = gradient.data() + shrunk_[b].first;
    centred.backward(slopes, out, slot(kVarianceSlopes));
    noise_slope += block.prior->pull_back(centred.z + centred.size, slot(kVarianceSlopes),
                                          slot(kMemo), out + centred.size);
  }
  return noise_slope;
}

void Posterior::backward(const Vector& position, const Aux& aux_slope, Vector& gradient) {
  const auto through = [&](const Coordinate& coordinate, double slope) {
    return (slope + coordinate.prior_slope) * coordinate.mapped.derivative +
           jacobian_weight_ * coordinate.mapped.jacobian.slope;
  };
  if (model_.scales.intercept) {
    // The slopes move whichever form of the intercept is not its coordinate.
    const double on_printed =
        prior_slopes_[0] + (model_.prior.centred_intercept ? 0.0 : free_[0].prior_slope);
    const double dependent = free_[0].transform.identity() ? -on_printed : slopes_[0];
    simd::add_scaled(dependent, model_.scales.x_centre.data(), slopes_.size(), slopes_.data());
  }
  Index at = 0;
  for (; at < length(free_); ++at) {
    const Index column = model_.prior.free[at].column;
    gradient[at] = through(free_[at], slopes_[column] + prior_slopes_[column]);
  }
  const double noise_slope = noise_slope_ + backward_shrinkage(position, gradient);
  for (Index i = 0; i < length(free_aux_); ++i) {
    const Index k = aux_of_coordinate_[i];
    const bool is_noise = k == 0 && model_.scales.noise == 0.0;
    gradient[at++] =
        through(free_aux_[i], (aux_slope[k] + (is_noise ? noise_slope : 0.0)) / aux_[k]);
  }
}

double Posterior::log_density(const Vector& position, Vector& gradient) {
  const double prior = forward(position);
  const LogLikelihood likelihood =
      model_.likelihood->evaluate(coefficients_, aux_, slopes_, scratch_);
  backward(position, likelihood.aux_slope, gradient);
  return prior + likelihood.value;
}

Vector Posterior::log_densities(const Matrix& positions) {
  Vector priors(positions.cols());
  Matrix coefficients(coefficients_.size(), positions.cols());
  std::vector<Aux> aux(positions.cols());
  Vector position;
  for (Index i = 0; i < positions.cols(); ++i) {
    position = positions.col(i);
    priors[i] = forward(position);
    coefficients.col(i) = coefficients_;
    aux[i] = aux_;
  }
  return priors + model_.likelihood->evaluate_each(coefficients, aux, scratch_);
}

Approximation Posterior::start(bool loose) const {
  const GlmScales& scales = model_.scales;
  const double shrink = 1.0 / std::sqrt(scales.rows + 1.0);
  Vector position = Vector::Zero(dimension_);
  Vector spread = Vector::Ones(dimension_);
  Index at = 0;
  const auto place = [&](const Transform& transform, double value, double size) {
    position[at] = transform.coordinate_near(value, 0.1 * size);
    spread[at] = shrink * size / std::abs(transform(position[at]).derivative);
    if (!transform.identity()) spread[at] = std::min(spread[at], 1.0);
    ++at;
  };
  for (const Coordinate& coordinate : free_) {
    const bool is_intercept = at == 0 && scales.intercept;
    place(coordinate.transform, is_intercept ? scales.location : 0.0,
          scales.scale / scales.x_scale[model_.prior.free[at].column]);
  }
  for (Index i = 0; i < length(free_aux_); ++i) {
    const double value = scales.aux_start[aux_of_coordinate_[i]];
    place(free_aux_[i].transform, value, 0.5 * value);
  }
  const double start_noise = scales.noise > 0.0 ? scales.noise : scales.aux_start[0];
  for (Index b = 0; b < length(shrunk_); ++b) {
    const Shrinkage& prior = *model_.prior.shrunk[b].prior;
    prior.start(std::log(start_noise), loose, position.data() + shrunk_[b].first + prior.size());
  }
  return {position, Metric(spread)};
}

Vector Posterior::coefficients_at(const Vector& position) {
  forward(position);
  return coefficients_;
}

Vector Posterior::place(Vector position, const Vector& coefficients,
                        const std::optional<Aux>& aux) {
  constexpr double kMargin = 1e-6;  // inside a bound, as a share of the parameter's size
  const GlmScales& scales = model_.scales;
  for (Index i = 0; i < length(free_); ++i) {
    const Index column = model_.prior.free[i].column;
    const bool printed = i == 0 && scales.intercept && !free_[0].transform.identity();
    position[i] = free_[i].transform.coordinate_near(
        coefficients[column] - (printed ? scales.x_centre.dot(coefficients) : 0.0),
        kMargin * scales.scale / scales.x_scale[column]);
  }
  for (Index i = 0; aux && i < length(free_aux_); ++i) {
    const double value = (*aux)[aux_of_coordinate_[i]];
    position[length(free_) + i] = free_aux_[i].transform.coordinate_near(value, kMargin * value);
  }
  if (!shrunk_.empty()) carry_over(coefficients, position);
  return position;
}

void Posterior::recentre(Vector& position) {
  forward(position);
  const double information = model_.likelihood->information(coefficients_, aux_);
  if (!(information > 0.0 && information < kInf)) return;
  log_information_ = std::log(information);
  carry_over(Vector(coefficients_), position);
}

void Posterior::jump(Vector& position, Jumps& jumps, Index sweeps, Rng& rng) {
  forward(position);
  Vector coefficients = coefficients_;
  for (Index b = 0; b < length(shrunk_); ++b) {
    const ShrinkageBlock& block = model_.prior.shrunk[b];
    double* hyper = position.data() + shrunk_[b].first + block.prior->size();
    if (const auto scales = block.prior->horseshoe_scales(hyper, log_noise())) {
      jumps.run({block.columns, *scales, log_information_, hyper}, aux_, sweeps, coefficients, rng);
    }
  }
  carry_over(coefficients, position);
}

void Posterior::stretch(Vector& position, Index moves, Rng& rng) {
  Vector gradient(dimension_);
  double current = log_density(position, gradient);
  Vector coefficients = coefficients_;
  double volume = carry_over(coefficients, position);
  for (Index move = 0; move < moves; ++move) {
    const double log_factor = 0.4 * rng.normal();
    const Vector stretched = std::exp(log_factor) * coefficients;
    Vector next = position;
    double log_jacobian = 0.0;
    for (Index b = 0; b < length(shrunk_); ++b) {
      const Shrinkage& prior = *model_.prior.shrunk[b].prior;
      prior.stretch(log_factor, next.data() + shrunk_[b].first + prior.size());
      log_jacobian += static_cast<double>(prior.size()) * log_factor;
    }
    const double next_volume = carry_over(stretched, next);
    const double proposed = log_density(next, gradient);
    if (proposed - current + log_jacobian + volume - next_volume + rng.exponential() > 0.0) {
      position = next;
      coefficients = stretched;
      current = proposed;
      volume = next_volume;
    }
  }
}

// Sets the shrunk coefficients' coordinates so that they give `coefficients`. Returns the log
// determinant of the map from those coordinates to the coefficients.
double Posterior::carry_over(const Vector& coefficients, Vector& position) {
  forward(position);
  double volume = 0.0;
  for (Index b = 0; b < length(shrunk_); ++b) {
    const PartialCentring centred = centring(b, position);
    for (Index i = 0; i < centred.size; ++i) {
      const double z = coefficients[model_.prior.shrunk[b].columns[i]] / centred.scales[i];
      if (std::isfinite(z)) position[shrunk_[b].first + i] = z;
    }
    scratch_.resize(centred.size);
    simd::log(centred.scales, centred.size, scratch_.data());
    volume += simd::sum(scratch_.data(), centred.size);
  }
  return volume;
}

void Posterior::write_parameters(const Vector& position, double* out, Index stride) {
  forward(position);
  const Index count = coefficients_.size();
  for (Index j = 0; j < count; ++j) out[j * stride] = coefficients_[j];
  if (model_.scales.intercept) out[0] = intercept_;
  for (Index k = 0; k < length(model_.prior.aux); ++k) out[(count + k) * stride] = aux_[k];
}

}  // namespace bayesift
