#' @rdname point_estimates
#' @details For a [bayes_glm()] fit, a column is `NA` where its estimate does not exist: `mle` under
#'   separation or collinearity, and `map` under a shrinkage prior, whose density is infinite at
#'   zero. Neither is sought for more than 1,000 coefficients.
#' @export
point_estimates.bayesift_glm <- function(x, ...) {
  check_no_dots(...)
  table <- parameter_table(check_model(x), 0)
  problem <- glm_problem(x$design, model_rows(x), x$family)
  flat <- flat_priors(x$priors, colnames(problem$x))
  unbounded <- inherits(try(check_flat_coefficients(problem, flat), silent = TRUE), "try-error")
  data.frame(
    term = table$term,
    mle = if (unbounded) NA_real_ else glm_mode(problem, flat),
    map = glm_mode(
      if (x$settings$prior_only) empty_problem(x$design, x$family) else problem,
      x$priors
    ),
    posterior_mean = table$estimate
  )
}

# Fixed parameters stay fixed.
flat_priors <- function(priors, names) {
  priors$coefficients <- if (length(names) > 0) {
    list(new_block(prior_flat(), seq_along(names), names))
  }
  priors$aux[vapply(priors$aux, is_prior, TRUE)] <- list(bounded(prior_flat(), lower = 0))
  priors
}

glm_mode <- function(problem, priors) {
  if (ncol(problem$x) > 1000 || has_prior(priors, shrinkage_kinds)) {
    return(NA_real_)
  }
  executor <- new_executor(usable_threads(priors, default_cores()), "Finding the mode")
  mode <- cpp_glm_mode(glm_input(problem, priors), executor)
  drop(printed_coefficients(t(mode), priors$scales$links))
}
