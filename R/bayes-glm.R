#' Fit a Bayesian generalised linear model
#'
#' Samples the posterior of a regression by Markov chain Monte Carlo, under any of the package's
#' [priors]. There is nothing to tune: a run that has divergences is repeated, one with too few
#' effective draws goes on and is thinned, and `summary()` lists every attempt. You are warned if
#' the last one still falls short. [bayesift-data] says how the formula and data are read.
#'
#' @section Families:
#' | `family` | response | link | auxiliary parameters |
#' |---|---|---|---|
#' | `"gaussian"` | numbers | identity | `sigma` |
#' | `"student"` | numbers with outliers | identity | `sigma`, `df` |
#' | `"binomial"` | see below | logit, or `binomial("probit")`, `binomial("cloglog")` | |
#' | `"poisson"` | counts | log | |
#' | `"negbin"` | counts; variance `mu + mu^2 / shape` | log | `shape` |
#' | `"gamma"` | positive numbers; variance `mu^2 / shape` | log | `shape` |
#'
#' A binomial response is 0/1, logical, a factor of two levels (the second is modelled),
#' `cbind(successes, failures)`, or a proportion with the trials as `weights`.
#'
#' @section Sampler:
#' Every route targets the exact posterior, and `summary()` names the one taken.
#'
#' * Most models are first rescaled by the curvature at their mode. If a pilot run shows the result
#'   to be close to normal, as when rows far outnumber coefficients, the sampler is independence
#'   Metropolis-Hastings. Otherwise it is the no-U-turn sampler (NUTS), which goes on learning the
#'   posterior's shape during warm-up.
#' * A Gaussian model whose slopes share a shrinkage prior, with at most 400 rows or columns, has a
#'   Gibbs sampler with the slopes integrated out, which collinearity does not slow.
#' * A Gaussian model with normal priors, and over 100 coefficients or few rows to spare, is drawn
#'   exactly, as by [bayes_lm()].
#' * Under a log or logit link, a row far out in a predictor can cut the posterior off like a wall.
#'   If NUTS diverges there, elliptical slice sampling takes over.
#'
#' A Student-t posterior has a mode for each line that some of the rows follow, and a prior of your
#' own can make one by disagreeing with the data. In those models other modes are sought, from
#' robust and dispersed starts. If there are several, the chains start in different ones and jump
#' between them, which weights each by its mass. The search needs over two rows for each
#' coefficient and at most 1,000 coefficients, follows up to 12 modes, and can't prove that it has
#' found them all. `summary()` says when it was not made or not finished.
#'
#' A run is good when it has no divergences, R-hat is at most 1.01, the bulk and tail effective
#' sample sizes are at least 400, and the chains move between any modes. A run of under 4,000 draws
#' is mended, and warned of, only if its effective size is below a tenth of them, or its R-hat above
#' a bar that rises to 1.05. `control` has:
#'
#' * `retries` (3): the most further runs after one that is not good. Each makes the chains up to 8
#'   times as long, and does about a minute's work at most, or as much again as was done before.
#' * `method` (`"auto"`): `"nuts"` always uses NUTS.
#' * `acceptance` (0.8, or 0.85 under a shrinkage prior): the rate that NUTS's step size aims for.
#' * `max_depth` (10): a trajectory has fewer than `2^max_depth` steps.
#' * `thin` (1, or 2 for NUTS under a shrinkage prior): transitions for each kept draw.
#'
#' @param formula A formula, or a string that holds one. Factors, interactions, `poly()`, splines,
#'   `offset()` and your own functions work as in [glm()]. Group-level terms are not supported.
#' @param data A data frame or matrix.
#' @param family A string or a [stats::family] object.
#' @param prior,prior_intercept,prior_aux [Priors][priors] for the slopes, the intercept and the
#'   auxiliary parameters. `NULL` gives the defaults.
#' @param chains A whole number of chains.
#' @param draws A whole number of draws to keep from each chain.
#' @param warmup A whole number of iterations that tune each chain. `NULL` gives 200, or 500 for
#'   NUTS under a shrinkage prior or with few rows for the coefficients.
#' @param weights Numbers, looked up in `data`: frequencies, so that a weight of 2 is the row twice.
#' @param offset Numbers added to the linear predictor, looked up in `data` and again in new data.
#' @param subset A logical or index vector, looked up in `data`: the rows to use.
#' @param na.action A function such as [na.omit()], [na.exclude()] or [na.fail()], or its name.
#' @param prior_only A flag: sample the prior instead, for prior predictive checks?
#' @param control A named list of sampler settings.
#' @inheritParams predict.bayesift_model
#' @return A fit of class `bayesift_glm`: plain R data, which [saveRDS()] keeps whole. See
#'   [predict()][predict.bayesift_model], [summary()][summary.bayesift_model], [parameters],
#'   [fitted-values], [loo()][loo.bayesift_fit] and [select_terms()].
#' @examples
#' fit <- bayes_glm(count ~ ., bikes, family = "negbin")
#' summary(fit)
#'
#' # Rates, with the exposure as an offset
#' bayes_glm(carb ~ wt, mtcars, family = "poisson", offset = log(cyl))
#' @export
bayes_glm <- function(
  formula,
  data = NULL,
  family = "gaussian",
  prior = NULL,
  prior_intercept = NULL,
  prior_aux = NULL,
  chains = 4,
  draws = 1000,
  warmup = NULL,
  ...,
  weights = NULL,
  offset = NULL,
  subset = NULL,
  na.action = getOption("na.action", "na.omit"), # nolint: object_name_linter.
  prior_only = FALSE,
  seed = NULL,
  cores = getOption("mc.cores", 2),
  control = list()
) {
  check_no_dots(...)
  family <- resolve_family(family)
  settings <- glm_settings(chains, draws, warmup, check_flag(prior_only), control)
  check_whole(cores, min = 1)
  special <- rlang::enquos(weights = weights, offset = offset, subset = subset)
  prepared <- prepare_data(formula, data, family, special, na.action)
  design <- prepared$design
  problem <- glm_problem(design, prepared$rows, family)
  names <- parameter_names(colnames(problem$x), family)
  check_cells(as.double(settings$chains) * settings$draws, length(names), "The draws")
  stated <- state_priors(prior, prior_intercept, prior_aux, design, family)
  scales <- data_scales(design, problem$rows, family, cores)
  reason <- shrinkage_reason(design, problem$rows, family)
  priors <- resolve_priors(stated, design, family, scales, reason)

  seed <- resolve_seed(seed)
  run <- sample_glm(problem, priors, settings, seed, cores)
  widened <- if (!settings$prior_only) widen_outvoted(priors, problem, run$draws, cores)
  if (!is.null(widened)) {
    priors <- widened
    run <- sample_glm(problem, priors, settings, seed, cores)
  }
  fit <- new_model(
    c("bayesift_glm", "bayesift_fit"),
    match.call(),
    family,
    prepared,
    run$draws,
    settings$chains,
    priors = priors,
    settings = settings,
    sampler = run$sampler
  )
  note_default_shrinkage(priors)
  caution_confounded(design, scales)
  caution_unconverged(run, has_prior(priors, "horseshoe"))
  fit
}

#' @export
model_title.bayesift_glm <- function(model) {
  paste0("Bayesian GLM", if (model$settings$prior_only) ", from the prior only")
}

#' @export
refit.bayesift_glm <- function(fit, rows, seed, cores) {
  settings <- fit$settings
  settings$chains <- min(settings$chains, 2L)
  settings$draws <- min(settings$draws, 500L)
  # Predictions mix faster than the slowest parameter, which is what set the fit's own thinning.
  settings[c("retries", "thin")] <- list(0L, ceiling(fit$sampler$thin / 4))
  settings$acceptance <- fit$sampler$acceptance
  problem <- glm_problem(fit$design, rows, fit$family)
  run <- sample_glm(problem, fit$priors, settings, seed, cores)
  fit[c("rows", "draws", "chains", "sampler")] <- list(
    rows,
    run$draws,
    settings$chains,
    run$sampler
  )
  fit["na.action"] <- list(NULL)
  fit
}

#' @export
summary.bayesift_glm <- function(object, level = 0.95, ...) {
  result <- NextMethod()
  fixed <- fixed_parameters(object$priors, coefficient_count(object))
  checks <- sampled_checks(object$draws, object$chains, fixed, default_cores())
  result$parameters[c("rhat", "ess_bulk", "ess_tail")] <- checks[c("rhat", "ess_bulk", "ess_tail")]
  result$divergences <- object$sampler$divergences
  run <- list(draws = object$draws, sampler = object$sampler, checks = checks)
  result$sections$Sampler <- describe_run(run, object$chains)
  result
}
