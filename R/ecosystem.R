#' Use a model with other packages
#'
#' Fits and submodels answer the generics of rstantools, so packages that build on those, such as
#' tidybayes, work on them. They also work with posterior, bayesplot and marginaleffects.
#'
#' | package | calls |
#' |---|---|
#' | rstantools | `posterior_epred()`, `posterior_linpred()`, `posterior_predict()` |
#' | | `log_lik()`, `prior_summary()` |
#' | tidybayes | `spread_draws()`, `add_epred_draws()`, `add_predicted_draws()` and the like |
#' | posterior | `as_draws_df()` and the other formats, `summarise_draws()` |
#' | bayesplot | `pp_check()`, and the `mcmc_` plots |
#' | broom | [tidy()][parameters], [glance()][fitted-values], [augment()][fitted-values] |
#' | loo | [loo()][loo.bayesift_fit], `kfold()`, `loo_compare()` |
#' | marginaleffects | `predictions()`, `slopes()`, `comparisons()` and their averages |
#' | future | Under a parallel `plan()`, chains and K-fold refits run on its workers |
#'
#' Weights are frequencies. `log_lik()` gives the log density of one copy of each row, where
#' rstanarm and brms multiply it by the row's weight; use [loo()][loo.bayesift_fit] on the fit, not
#' on that matrix. `pp_check()` shows a row as often as its weight, up to 10,000 copies or the
#' number of rows if that is more.
#'
#' Trees are flat between their splits, so for them a slope from marginaleffects is the slope from
#' one decile of the variable to the next, or over the nearest such step for a row beyond the data.
#' For a step of your own, use `comparisons()`.
#'
#' @param object,x A fit or submodel.
#' @param ndraws A whole number of draws to use. `NULL` uses all.
#' @param transform A flag: apply the inverse link?
#' @param re_formula,dpar Options of other packages' models, which must be `NULL` or `NA`.
#' @param fun A function such as `bayesplot::ppc_stat`, or its name without `ppc_`. `NULL` gives
#'   `"bars"` for a response of a few whole numbers, and otherwise `"dens_overlay"`.
#' @param ... Must be empty; `pp_check()` passes it to `fun`. An argument such as `x` or `group` has
#'   a value for each row of the data, or for each row that was fitted.
#' @inheritParams predict.bayesift_model
#' @return A matrix, draws by rows, from the rstantools generics but `prior_summary()`, which gives
#'   a line of text for each prior. `pp_check()` gives a ggplot. `as.array()` gives draws by chains
#'   by parameters, and `as.data.frame()` draws by parameters.
#' @examplesIf requireNamespace("rstantools", quietly = TRUE)
#' fit <- bayes_lm(mpg ~ wt, mtcars)
#' rstantools::posterior_predict(fit, data.frame(wt = 2:4), ndraws = 5)
#' rstantools::prior_summary(fit)
#' @name bayesift-ecosystem
NULL

#' @rdname bayesift-ecosystem
#' @exportS3Method rstantools::posterior_epred bayesift_model
posterior_epred.bayesift_model <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  ...,
  re_formula = NULL,
  dpar = NULL
) {
  check_no_dots(...)
  predict_draws(thinned_model(object, ndraws, re_formula, dpar), newdata)
}

#' @rdname bayesift-ecosystem
#' @exportS3Method rstantools::posterior_linpred bayesift_model
posterior_linpred.bayesift_model <- function(
  object,
  transform = FALSE,
  newdata = NULL,
  ndraws = NULL,
  ...,
  re_formula = NULL,
  dpar = NULL
) {
  check_no_dots(...)
  type <- if (check_flag(transform)) "response" else "link"
  predict_draws(thinned_model(object, ndraws, re_formula, dpar), newdata, type)
}

#' @rdname bayesift-ecosystem
#' @exportS3Method rstantools::posterior_predict bayesift_model
posterior_predict.bayesift_model <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  seed = NULL,
  ...,
  re_formula = NULL
) {
  check_no_dots(...)
  predict_draws(thinned_model(object, ndraws, re_formula), newdata, "prediction", seed)
}

#' @rdname bayesift-ecosystem
#' @exportS3Method rstantools::log_lik bayesift_model
log_lik.bayesift_model <- function(object, newdata = NULL, ndraws = NULL, ...) {
  check_no_dots(...)
  log_density(thinned_model(object, ndraws), newdata)
}

#' @rdname bayesift-ecosystem
#' @exportS3Method rstantools::prior_summary bayesift_fit
prior_summary.bayesift_fit <- function(object, ...) {
  check_no_dots(...)
  structure(summary(object)$sections$Priors, class = "bayesift_prior_summary")
}

#' @rdname bayesift-ecosystem
#' @exportS3Method bayesplot::pp_check bayesift_model
pp_check.bayesift_model <- function(object, fun = NULL, ndraws = 50, seed = NULL, ...) {
  most <- max(nobs(check_model(object)), 1e4)
  simulated <- replicate_data(object, check_whole(ndraws, 1), most, seed)
  y <- simulated$cases$y
  few <- object$family$response %in% c("count", "trials") && max(y) <= 30
  fun <- fun %||% if (few) "bars" else "dens_overlay"
  if (!is.function(fun)) {
    known <- sub("^ppc_", "", bayesplot::available_ppc())
    fun <- getExportedValue("bayesplot", paste0("ppc_", check_choice(fun, known, arg = "fun")))
  }
  arguments <- align_with_copies(list(...), object, simulated$positions)
  rlang::exec(function(...) fun(y, simulated$replicates, ...), !!!arguments)
}

# bayesplot's arguments that have a value for each row.
per_row_arguments <- c("x", "group", "status_y", "left_truncation_y")

# Gives each argument that has a value for each row, of the data or of the fit, a value for each
# copy that is checked. `positions` are the copies' fitted rows.
align_with_copies <- function(arguments, model, positions) {
  size <- length(model_rows(model)$y)
  origin <- model$design$origin
  if (length(origin$positions) != size) {
    origin <- list(count = size, positions = seq_len(size))
  }
  align <- function(value, name) {
    # Others, such as `probs`, may have the length of the data by chance.
    if (is.null(value) || !name %in% per_row_arguments && (NROW(value) == 1 || name == "probs")) {
      value
    } else if (NROW(value) == origin$count) {
      take(value, origin$positions[positions])
    } else if (NROW(value) == size) {
      take(value, positions)
    } else if (name %in% per_row_arguments) {
      refuse("{.arg {name}} has {NROW(value)} value{?s}, but the data have {origin$count} row{?s}.")
    } else {
      value
    }
  }
  Map(align, arguments, rlang::names2(arguments))
}

#' @export
print.bayesift_prior_summary <- function(x, ...) {
  writeLines(unclass(x))
  invisible(x)
}

#' @rdname bayesift-ecosystem
#' @export
as.array.bayesift_model <- function(x, ...) {
  draws <- unclass(posterior::as_draws(x, ...))
  dimnames(draws) <- list(iterations = NULL, chains = NULL, parameters = colnames(x$draws))
  draws
}

#' @rdname bayesift-ecosystem
#' @export
as.data.frame.bayesift_model <- function(x, ...) as.data.frame(as.matrix(x), ...)

# `...` are options for group-level terms and distributional parameters, which no model here has.
thinned_model <- function(model, ndraws, ...) {
  check_model(model, "object")
  if (!all(vapply(list(...), function(x) is.null(x) || identical(x, NA) || isFALSE(x), TRUE))) {
    refuse("This model has no use for {.arg re_formula} or {.arg dpar}.")
  }
  if (is.null(ndraws)) {
    return(model)
  }
  available <- nrow(model$draws)
  take_draws(model, weighted_positions(rep(1, available), check_whole(ndraws, 1, available)))
}

# loo is installed with the package, since its generics are how fits are scored, but it is loaded
# only when it is called. This reference tells R CMD check that the import is in use.
loo_generic <- function() loo::loo
