#include <string>
#include <vector>

#include "bind.h"
#include "core/glm/sampler.h"

using namespace bayesift;
using Rcpp::Named;

namespace {

Vector as_vector(SEXP values, Index size) {
  return Eigen::Map<const Vector>(bind::as_array(values, size, "priors"), size);
}

LevelBlock as_level_block(const Rcpp::List& block, const std::vector<Index>& columns) {
  LevelBlock levels{columns, as_vector(block["sd"], length(columns)), {}};
  const Rcpp::IntegerVector widths = block["widths"];
  const Rcpp::LogicalVector pooled = block["pooled"];
  bind::require(widths.size() == pooled.size(), "priors");
  Index stride = 1;
  for (Index k = 0; k < widths.size(); ++k) {
    bind::require(widths[k] > 0 && stride * widths[k] <= length(columns), "priors");
    if (pooled[k] != 0) levels.factors.push_back({widths[k], stride});
    stride *= widths[k];
  }
  bind::require(stride == length(columns), "priors");
  return levels;
}

void add_free(const Rcpp::List& block, const std::vector<Index>& columns, GlmPrior& prior) {
  const std::vector<ScalarPrior> densities = bind::as_scalar_priors(block["scalar"]);
  const MatrixView tails = bind::as_matrix(block["tails"], "priors");
  bind::require(densities.size() == columns.size() && tails.rows == length(columns), "priors");
  const Vector peaks = as_vector(block["peaks"], length(columns));
  const bool concave = block["log_concave"];
  for (Index i = 0; i < length(columns); ++i) {
    prior.free.push_back({columns[i], densities[i], {tails(i, 0), tails(i, 1)}, peaks[i], concave});
  }
  if (block.containsElementNamed("pooled")) prior.levels.push_back(as_level_block(block, columns));
  if (!block.containsElementNamed("precision")) return;
  const Index size = length(columns);
  const double* precision = bind::as_array(block["precision"], size * size, "priors");
  prior.normal.push_back({columns, as_vector(block["mean"], size),
                          Eigen::Map<const Matrix>(precision, size, size),
                          Rcpp::as<bool>(block["scales_with_noise"])});
}

GlmPrior as_prior(const Rcpp::List& input, Index count) {
  GlmPrior prior;
  for (SEXP element : Rcpp::List(input["blocks"])) {
    const Rcpp::List block(element);
    const std::vector<Index> columns = bind::as_positions(block["columns"], count, "priors");
    if (!block.containsElementNamed("shrinkage")) {
      add_free(block, columns, prior);
      continue;
    }
    const Vector values = as_vector(block["parameters"], 3);
    const auto make =
        Rcpp::as<std::string>(block["shrinkage"]) == "horseshoe" ? make_horseshoe : make_r2d2;
    prior.shrunk.push_back({columns, make(length(columns), values[0], values[1], values[2])});
  }
  for (SEXP aux : Rcpp::List(input["aux"])) {
    prior.aux.push_back(bind::as_scalar_priors(aux).at(0));
  }
  prior.centred_intercept = input["centred_intercept"];
  return prior;
}

GlmScales as_scales(const Rcpp::List& scales, Index count) {
  const Vector aux_start = as_vector(scales["aux_start"], kMaxAux);
  return {scales["intercept"],
          as_vector(scales["x_centre"], count),
          as_vector(scales["x_scale"], count),
          scales["location"],
          scales["scale"],
          scales["noise"],
          scales["rows"],
          {aux_start[0], aux_start[1]}};
}

// From R's reduced_regression(), if the settings hold one.
std::optional<ReducedRegression> as_reduced(const Rcpp::List& settings, const GlmModel& model) {
  if (!settings.containsElementNamed("reduced")) return std::nullopt;
  const Rcpp::List reduced = settings["reduced"];
  const MatrixView design = bind::as_matrix(reduced["design"], "rows");
  bind::require(model.prior.shrunk.size() == 1 && model.prior.aux.size() == 1 &&
                    length(model.prior.shrunk[0].columns) == design.cols,
                "priors");
  return ReducedRegression{Eigen::Map<const Matrix>(design.data, design.rows, design.cols),
                           as_vector(reduced["target"], design.rows),
                           as_vector(reduced["x_centre"], design.cols), reduced["y_centre"],
                           reduced["noise"]};
}

// From R's glm_input().
class GlmInput {
 public:
  explicit GlmInput(const Rcpp::List& input)
      : family_(bind::as_family(input["family"])), rows_(bind::as_observations(input["rows"])) {
    const MatrixView x = bind::as_matrix(input["x"], "rows");
    bind::require(x.rows == rows_.view().size, "rows");
    model_.prior = as_prior(input, x.cols);
    model_.scales = as_scales(input["scales"], x.cols);
    const std::vector<FreeCoefficient>& free = model_.prior.free;
    bind::require(!model_.scales.intercept || (!free.empty() && free[0].column == 0), "priors");
    bind::require(length(model_.prior.aux) == family_->traits().aux_count, "priors");
    model_.family = family_.get();
    model_.data = {x, bind::as_array(input["offset"], x.rows, "rows"), rows_.view()};
    model_.likelihood = make_likelihood(*family_, model_.data, model_.scales.x_centre);
  }
  const GlmModel& model() const { return model_; }
  int parameter_count() const {
    return static_cast<int>(model_.scales.x_scale.size() + length(model_.prior.aux));
  }

 private:
  FamilyPointer family_;
  ObservationTable rows_;
  GlmModel model_;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sample_glm(const Rcpp::List& input, const Rcpp::List& settings,
                          const Rcpp::List& executor) {
  const GlmInput glm(input);
  const GlmOptions options = {Rcpp::as<std::vector<int>>(settings["chains"]),
                              Rcpp::as<int>(settings["draws"]),
                              Rcpp::as<int>(settings["warmup"]),
                              Rcpp::as<int>(settings["thin"]),
                              Rcpp::as<int>(settings["sweeps"]),
                              {settings["acceptance"], settings["max_depth"], settings["dense"]},
                              settings["from_mode"],
                              settings["seek_modes"],
                              settings["has_outliers"],
                              settings["independence"],
                              settings["slice"],
                              bind::as_seed(settings["seed"]),
                              as_reduced(settings, glm.model())};
  Rcpp::NumericMatrix draws(static_cast<int>(options.draws * length(options.chains)),
                            glm.parameter_count());
  const GlmReport report =
      sample_glm(glm.model(), options, bind::as_executor(executor), draws.begin());
  const auto each = [&](double ChainReport::*member) { return bind::field(report.chains, member); };
  return Rcpp::List::create(
      Named("draws") = draws, Named("divergences") = each(&ChainReport::divergences),
      Named("saturations") = each(&ChainReport::saturations),
      Named("bfmi") = each(&ChainReport::bfmi),
      Named("evaluations") = each(&ChainReport::evaluations),
      Named("switches") = each(&ChainReport::switches),
      Named("lighter_visits") = each(&ChainReport::lighter_visits), Named("method") = report.method,
      Named("mode_log_masses") = report.mode_log_masses,
      Named("has_all_modes") = report.has_all_modes);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_glm_approximation(const Rcpp::List& input, const Rcpp::List& executor) {
  const GlmInput glm(input);
  const std::vector<Moments> normal = approximate_glm(glm.model(), bind::as_executor(executor));
  return Rcpp::List::create(Named("mean") = bind::field(normal, &Moments::mean),
                            Named("sd") = bind::field(normal, &Moments::sd));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_glm_mode(const Rcpp::List& input, const Rcpp::List& executor) {
  const GlmInput glm(input);
  Rcpp::NumericVector mode(glm.parameter_count());
  if (!find_glm_mode(glm.model(), bind::as_executor(executor), mode.begin())) mode.fill(NA_REAL);
  return mode;
}

// The sampler's log density and gradient at its start plus `shift`, recycled. Tests use it.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_glm_density(const Rcpp::List& input, const std::vector<double>& shift) {
  const GlmInput glm(input);
  Posterior posterior(glm.model(), true);
  Vector position = posterior.start(false).centre;
  for (Index i = 0; i < position.size(); ++i) position[i] += shift.at(i % shift.size());
  Vector gradient(position.size());
  const double value = posterior.log_density(position, gradient);
  return Rcpp::List::create(
      Named("value") = value, Named("batched") = posterior.log_densities(position)[0],
      Named("gradient") = Rcpp::NumericVector(gradient.data(), gradient.data() + gradient.size()));
}

// [[Rcpp::export(rng = false)]]
double cpp_link_noise(const Rcpp::List& family, double eta) {
  return link_noise(*bind::as_family(family), eta, 1.0, {1.0, 1.0});
}
