#' Leave-one-out cross-validation
#'
#' Estimates the expected log predictive density (ELPD) by Pareto smoothed importance sampling. The
#' rows are streamed, so no draws-by-rows matrix is formed.
#'
#' With frequency weights, one copy of a row is left out, and the row counts as often as its weight;
#' a weight below 1 is left out whole. Whole-number weights that total at most a million give one
#' pointwise entry for each copy. Other weights give each row's total, for which the standard
#' errors of [loo::loo_compare()] treat a row as one observation.
#'
#' [loo::loo_compare()] warns if two results are for different responses or rows, as with `y` and
#' `log(y)`. As in rstanarm, the response must also be stored alike: an integer column differs from
#' its [as.numeric()] copy, and a factor from its 0 and 1.
#'
#' @param x A fit.
#' @inheritParams predict.bayesift_model
#' @return An object of the loo package's class `psis_loo`.
#' @references Vehtari, A., Simpson, D., Gelman, A., Yao, Y. and Gabry, J. (2024). Pareto smoothed
#'   importance sampling. *Journal of Machine Learning Research* 25(72), 1-58.
#' @examples
#' linear <- bayes_glm(count ~ hour, bikes, family = "negbin")
#' curved <- bayes_glm(count ~ poly(hour, 4), bikes, family = "negbin")
#' loo::loo_compare(loo::loo(linear), loo::loo(curved))
#' @exportS3Method loo::loo bayesift_fit
loo.bayesift_fit <- function(x, ..., cores = getOption("mc.cores", 2)) {
  check_no_dots(...)
  check_model(x)
  rows <- model_rows(x)
  input <- predictive_input(x, stored_cases(x$design, rows))
  scores <- cpp_loo_rows(input, new_executor(cores, "Cross-validating"))
  high <- sum(scores$pareto_k > pareto_threshold(nrow(x$draws)))
  if (high > 0) {
    caution(
      "{high} of {length(rows$y)} rows {cli::qty(high)}ha{?s/ve} a high Pareto k, so this estimate
       may be too optimistic.",
      i = "{.fn loo::kfold} refits instead."
    )
  }
  pointwise <- cbind(
    elpd_loo = scores$elpd,
    mcse_elpd_loo = scores$mcse,
    p_loo = scores$lpd - scores$elpd,
    looic = -2 * scores$elpd
  )
  estimates <- elpd_estimates(pointwise[, -2, drop = FALSE], rows$weights)
  entries <- pointwise_entries(rows$weights)
  diagnostics <- lapply(scores[c("pareto_k", "n_eff", "r_eff")], `[`, entries$row)
  pointwise <- pointwise[entries$row, , drop = FALSE] * entries$weight
  structure(
    list(
      estimates = estimates,
      pointwise = cbind(pointwise, influence_pareto_k = diagnostics$pareto_k),
      diagnostics = diagnostics,
      psis_object = NULL
    ),
    dims = c(nrow(x$draws), length(entries$row)),
    model_name = rlang::as_label(substitute(x)),
    yhash = response_hash(x),
    class = c("psis_loo", "importance_sampling_loo", "loo")
  )
}

# loo_compare() warns when these differ. It is rstanarm's hash, which brms shares for a response of
# one numeric column: that of the values as written, in their own storage type.
response_hash <- function(fit) {
  rows <- model_rows(fit)
  design <- fit$design
  written <- replay_variable(design$response, rows$data)
  if (isTRUE(design$response$proportion)) {
    successes <- as.integer(rows$y)
    written <- cbind(successes, replay_variable(design$weights, rows$data) - successes)
  } else if (is.factor(written) || is.character(written)) {
    written <- as.integer(rows$y + 1)
  }
  copies <- pointwise_entries(rows$weights)$row
  # Hashing is slow, so very many copies are not written out.
  if (length(copies) > max(length(rows$y), 2e4)) {
    return(digest::sha1(c(as.vector(unclass(written)), rows$weights)))
  }
  digest::sha1(as.vector(unclass(take(written, copies))))
}

# Above this Pareto k, importance sampling with so many draws is unreliable.
pareto_threshold <- function(draws) min(1 - 1 / log10(draws), 0.7)

# The total and its standard error for each column of `pointwise`, counting a row `weights` times.
elpd_estimates <- function(pointwise, weights) {
  size <- sum(weights)
  moments <- cpp_column_moments(pointwise, weights)
  estimates <- cbind(
    Estimate = colSums(pointwise * weights),
    SE = if (size > 1) size * moments$sd / sqrt(size - 1) else NA_real_
  )
  rownames(estimates) <- colnames(pointwise)
  estimates
}

# The loo package knows no weights, so whole-number ones are written out as copies.
pointwise_entries <- function(weights) {
  if (all(weights == round(weights)) && sum(weights) <= 1e6) {
    return(list(row = rep(seq_along(weights), weights), weight = 1))
  }
  list(row = seq_along(weights), weight = weights)
}
