#' Fit a Bayesian linear model exactly
#'
#' Computes the posterior of a Gaussian linear regression with no Markov chain. Estimates,
#' intervals, [vcov()] and [predict()][predict.bayesift_model] are exact, and
#' [add_observations()] updates the fit at the cost of the new rows alone.
#'
#' Given `sigma`, the coefficients have a normal posterior. An unknown `sigma` is integrated out by
#' quadrature. The fit also holds independent draws, for [as.matrix()][parameters], `loo()` and
#' [select_terms()].
#'
#' The coefficients take [prior_normal()], with any mean and covariance, [prior_flat()] or
#' [prior_conjugate()]; `sigma` takes any prior. For other priors use [bayes_glm()], where the same
#' priors mean the same.
#'
#' @inheritParams bayes_glm
#' @param prior,prior_intercept,prior_aux [Priors][priors] for the slopes, the intercept and
#'   `sigma`. `NULL` gives the defaults.
#' @param sigma The standard deviation of the noise: `NULL` if it is unknown, a number if it is
#'   known, or `"mle"` to plug in its maximum-likelihood estimate, `sqrt(RSS / n)`.
#' @param evidence A flag: let the data set the prior's width? If so, the covariance of `prior` is
#'   multiplied by the number that maximises the [marginal likelihood][log_marginal_likelihood], and
#'   an unknown `sigma` is fixed at the value that does. This is empirical Bayes, so intervals leave
#'   out the uncertainty in both.
#' @param keep_rows A flag: store the rows in the fit? Without them its size does not grow with the
#'   data, but `loo()`, `residuals()` and whatever else reads the fitted rows is an error.
#' @param draws A whole number of independent draws to keep.
#' @return A fit of class `bayesift_lm`: plain R data, which [saveRDS()] keeps whole. It has the
#'   methods of a [bayes_glm()] fit, and also [point_estimates()] and [log_marginal_likelihood()].
#' @references Bishop, C. M. (2006). *Pattern Recognition and Machine Learning*, chapter 3.
#'   Springer.
#' @examples
#' fit <- bayes_lm(price ~ ., houses)
#' summary(fit)
#' house <- data.frame(bedrooms = 3, living_area = 1500, kitchens = 1, garden = 600)
#' predict(fit, house, interval = "prediction")
#'
#' # Known noise, and a prior with a full covariance for intercept and slope
#' belief <- prior_normal(c(30, -4), cov = matrix(c(25, -4, -4, 1), 2))
#' bayes_lm(mpg ~ wt, mtcars, prior = belief, sigma = 3)
#' @export
bayes_lm <- function(
  formula,
  data = NULL,
  prior = NULL,
  prior_intercept = NULL,
  prior_aux = NULL,
  sigma = NULL,
  ...,
  weights = NULL,
  offset = NULL,
  subset = NULL,
  na.action = getOption("na.action", "na.omit"), # nolint: object_name_linter.
  evidence = FALSE,
  keep_rows = TRUE,
  draws = 4000,
  seed = NULL,
  cores = getOption("mc.cores", 2)
) {
  check_no_dots(...)
  family <- resolve_family("gaussian")
  settings <- list(
    plug_in = identical(sigma, "mle"),
    evidence = check_flag(evidence),
    draws = check_whole(draws, 1),
    seed = resolve_seed(seed),
    na_action = if (is.character(na.action)) na.action else self_contained_action(na.action)
  )
  check_flag(keep_rows)
  prior_aux <- noise_prior(sigma, prior_aux, prior)
  special <- rlang::enquos(weights = weights, offset = offset, subset = subset)
  prepared <- prepare_data(formula, data, family, special, na.action, own = keep_rows)
  design <- prepared$design
  priors <- state_priors(prior, prior_intercept, prior_aux, design, family)
  fit <- new_model(
    c("bayesift_lm", "bayesift_fit"),
    match.call(),
    family,
    prepared,
    draws = NULL,
    chains = 1,
    stated_priors = check_exact_priors(priors),
    prior_arguments = if (any(has_field(design$variables, "declared"))) {
      list(prior, prior_intercept, prior_aux)
    },
    settings = settings,
    statistics = row_statistics(design, prepared$rows, cores)
  )
  fit <- solve_fit(if (keep_rows) fit else without_rows(fit), cores)
  caution_confounded(design, fit$priors$scales)
  fit
}

self_contained_action <- function(action) {
  if (is.function(action)) self_contained(action) else action
}

# `sigma` as a `prior_aux`. A plug-in value is not known yet, so 1 holds its place.
noise_prior <- function(sigma, prior_aux, prior) {
  if (is.null(sigma)) {
    return(prior_aux)
  }
  if (!is.null(prior_aux) || is_prior(prior) && prior$kind == "conjugate") {
    refuse(
      "A given {.arg sigma} has no prior: drop it, or {.arg prior_aux} or the conjugate prior."
    )
  }
  if (is.numeric(sigma)) {
    return(check_number(sigma, above = 0))
  }
  if (!identical(sigma, "mle")) {
    refuse("{.arg sigma} must be NULL, a positive number or \"mle\", not {describe_value(sigma)}.")
  }
  1
}

# Completes a fit from its statistics. `priors` are the stated ones, with what the data choose.
# Format 1 stated every prior, with the scales of its first rows.
solve_fit <- function(fit, cores) {
  scales <- fit$stated_priors$scales %||% gaussian_scales(fit$design, fit$statistics)
  priors <- resolve_priors(fit$stated_priors, fit$design, fit$family, scales)
  if (fit$settings$plug_in) {
    priors$aux$sigma <- plug_in_sigma(fit$statistics, fit$design)
  }
  check_identified(fit$statistics, fit$design, priors)
  if (fit$settings$evidence) {
    priors <- maximise_evidence(fit$statistics, fit$design, priors)
  }
  fit$priors <- priors
  fit$posterior <- solve_posterior(fit$statistics, fit$design, priors)
  fit$draws <- posterior_draws(fit, fit$settings$draws, fit$settings$seed, cores)
  fit$chains <- 1L
  fit
}

#' @export
model_title.bayesift_lm <- function(model) "Bayesian linear model, exact posterior"

#' @export
refit.bayesift_lm <- function(fit, rows, seed, cores) {
  fit <- with_rows(fit, rows, NULL, cores)
  fit$settings$seed <- seed
  solve_fit(fit, cores)
}

#' @export
parameter_table.bayesift_lm <- function(model, level) {
  columns <- cpp_lm_parameters(posterior_input(model), level)
  names(columns) <- c("estimate", "std.error", "conf.low", "conf.high")
  terms <- own_copy(colnames(model$draws))
  if (length(terms) != length(columns$estimate)) {
    refuse_damaged("draws")
  }
  new_table(c(list(term = terms), columns), .set_row_names(length(terms)))
}

#' @export
summarize_cases.bayesift_lm <- function(model, cases, quantity, level, executor) {
  x <- design_matrix(model$design, cases)
  summaries <- cpp_lm_rows(posterior_input(model), x, quantity == "response", level, executor)
  located <- c("estimate", "lower", "upper")
  summaries[located] <- lapply(summaries[located], `+`, cases$offset)
  widen_for_absent_levels(summaries, model, cases, quantity, level, executor)
}

#' @export
vcov.bayesift_lm <- function(object, ...) {
  check_no_dots(...)
  covariance <- cpp_lm_covariance(posterior_input(check_model(object)))
  dimnames(covariance) <- rep(list(column_names(object$design)), 2)
  covariance
}

#' @export
nobs.bayesift_lm <- function(object, ...) check_model(object)$statistics$count

#' @export
total_weight.bayesift_lm <- function(model) model$statistics$weight

#' @export
summary.bayesift_lm <- function(object, level = 0.95, ...) {
  result <- NextMethod()
  result$sections$`Chosen from the data` <- c(
    if (object$settings$plug_in) "sigma is its maximum-likelihood estimate.",
    if (object$settings$evidence) {
      paste0(
        "The prior's width",
        if (is.numeric(object$stated_priors$aux$sigma)) " maximises" else " and sigma maximise",
        " the marginal likelihood."
      )
    }
  )
  result
}
