# Chooses how a GLM's first run samples, from the shape of its data and priors.

# The core's settings for a first run.
first_run_settings <- function(problem, priors, settings, seed) {
  columns <- ncol(problem$x)
  observations <- sum(problem$rows$weights * problem$rows$trials)
  rows_each <- if (observations == 0) Inf else observations / columns
  plan <- if (has_prior(priors, shrinkage_kinds)) shrinkage_plan else plain_plan
  core <- plan(columns, rows_each, priors, problem$design)
  if (settings$method == "auto" && suits_collapsing(problem, priors)) {
    core$reduced <- reduced_regression(problem, priors$scales)
  }
  if (!is.null(core$reduced)) {
    core[c("warmup", "thin")] <- list(200, 1)
  }
  given <- Filter(
    Negate(is.null),
    settings[c("draws", "warmup", "thin", "acceptance", "max_depth")]
  )
  core[names(given)] <- given
  shape <- posterior_shape(problem, priors)
  free_choice <- settings$method == "auto" && shape$log_concave
  c(
    with_mode_search(core, shape, rows_each > 2 && columns <= most_searched_columns),
    list(
      independence = free_choice,
      slice = FALSE,
      may_slice = free_choice && core$dense && lacks_funnel(priors, rows_each),
      seed = seed
    )
  )
}

with_mode_search <- function(core, shape, searchable) {
  seek_modes <- shape$may_have_modes && searchable
  core$from_mode <- core$from_mode || seek_modes
  c(
    core,
    seek_modes = seek_modes && is.null(core$reduced),
    unsought_modes = !seek_modes && !shape$log_concave,
    has_outliers = shape$has_outliers
  )
}

# With no funnel, a divergence is a wall that a row far out in a predictor has built.
lacks_funnel <- function(priors, rows_each) {
  rows_each > 2 && priors$scales$noise > 0 && !has_prior(priors, shrinkage_kinds)
}

# Each mode costs an eigendecomposition of this size.
most_searched_columns <- 1000

# `log_concave` is of the coefficients given any dispersion. Even so, a dispersion can explain away
# data that a user's prior disagrees with, which makes a second mode.
posterior_shape <- function(problem, priors) {
  has_outliers <- problem$family$name == "student" && length(problem$x) > 0
  given <- lapply(Filter(function(block) !block$default, priors$coefficients), `[[`, "prior")
  given <- Filter(Negate(is_shrinkage), given)
  log_concave <- !has_outliers && all(vapply(given, is_log_concave, TRUE))
  may_conflict <- any(vapply(priors$aux, is_prior, TRUE)) &&
    !all(is.na(unlist(lapply(given, prior_peak)))) &&
    !has_prior(priors, shrinkage_kinds)
  list(
    has_outliers = has_outliers,
    log_concave = log_concave,
    may_have_modes = !log_concave || may_conflict
  )
}

# With wide data and a dispersion to learn, the mode may be a spike at a perfect fit.
plain_plan <- function(columns, rows_each, priors, design) {
  wide <- rows_each <= 2
  has_dispersion <- any(vapply(priors$aux, is_prior, TRUE))
  list(
    warmup = if (wide) 500 else 200,
    thin = 1,
    sweeps = 0,
    acceptance = 0.8,
    dense = columns <= 200,
    from_mode = if (wide) columns <= 300 && !has_dispersion else columns <= 1000
  )
}

# A dense metric repays its cost only with few columns, or when the data outweigh the prior.
shrinkage_plan <- function(columns, rows_each, priors, design) {
  wide <- rows_each <= 2
  can_jump <- has_prior(priors, "horseshoe") && (has_centred_intercept(priors) || !design$intercept)
  list(
    warmup = 500,
    thin = if (wide) 1 else 2,
    sweeps = if (wide && can_jump) 5 else 0,
    acceptance = 0.85,
    dense = !wide && columns <= 30,
    from_mode = columns <=
      if (wide) {
        0
      } else if (rows_each > 10) {
        250
      } else {
        30
      }
  )
}
