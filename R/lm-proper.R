# Refuses a linear model whose posterior is improper, and names the cause.

check_identified <- function(statistics, design, priors) {
  check_flat_rank(statistics, design, priors$coefficients)
  if (!allows_perfect_fit(priors$aux$sigma)) {
    check_residuals(statistics, design)
  }
}

# For any sampler of a model with an identity link. `sigma_prior` is a prior or a fixed number.
check_not_determined <- function(design, rows, sigma_prior, cores = 1) {
  if (!allows_perfect_fit(sigma_prior)) {
    check_residuals(row_statistics(design, rows, cores), design)
  }
}

# Whether a perfect fit leaves sigma above zero: it is fixed, or its prior vanishes there.
allows_perfect_fit <- function(prior) {
  if (is.numeric(prior) || prior$lower > 0) {
    return(TRUE)
  }
  switch(
    prior$kind,
    gamma = prior$parameters$shape > 1,
    custom = custom_evaluator(prior)(1e-100)[1] < custom_evaluator(prior)(1e-50)[1] - 1,
    prior$kind %in% c("lognormal", "root_inverse_gamma")
  )
}

check_residuals <- function(statistics, design) {
  fit <- cpp_lm_least_squares(statistics, design$intercept)
  constant <- statistics$weight > 1 && all(statistics$root[, ncol(statistics$root)] == 0)
  if (fit$exact && (constant || statistics$weight >= fit$rank + 1)) {
    refuse(
      "The predictors determine the response {.var {design$response$label}}, so there is no noise
       to estimate.",
      i = if (constant) {
        "It is constant."
      } else if (statistics$count < 2 * fit$rank) {
        "With a column for each distinct row, repeated rows or weights above 1 have this effect."
      } else {
        "Is one of them computed from it?"
      },
      i = "To fit it anyway, fix {.var sigma} or give it a prior that vanishes at zero, such as
           {.code prior_aux = prior_lognormal()}."
    )
  }
}

# A prior on the intercept at the predictors' means does not tell it from a constant column.
check_flat_rank <- function(statistics, design, blocks) {
  flat <- sort(unlist(lapply(blocks[prior_kinds(blocks) == "flat"], `[[`, "columns")))
  slopes <- flat[flat > design$intercept]
  if (length(slopes) == 0) {
    return()
  }
  centred <- has_centred_intercept(list(coefficients = blocks))
  intercept <- design$intercept && (flat[1] == 1 || centred)
  chosen <- c(1, slopes + !design$intercept, length(statistics$origin))
  statistics$origin <- statistics$origin[chosen]
  statistics$root <- statistics$root[, chosen, drop = FALSE]
  estimates <- utils::tail(cpp_lm_least_squares(statistics, intercept)$coefficients, length(slopes))
  if (anyNA(estimates)) {
    refuse(
      "The posterior is improper: under a flat prior,
       {.var {column_names(design)[slopes[is.na(estimates)]]}} {?is/are} collinear with the other
       columns.",
      i = if (length(slopes) + intercept > statistics$count) {
        "There are more coefficients than rows."
      },
      i = "Drop the redundant terms, or use a proper prior such as the default."
    )
  }
}

plug_in_sigma <- function(statistics, design) {
  fit <- cpp_lm_least_squares(statistics, design$intercept)
  if (fit$exact) {
    refuse(
      "{.code sigma = \"mle\"} would be zero: the model fits {statistics$count} row{?s} perfectly.",
      i = "Give {.arg sigma} a number, or with no more rows than coefficients leave it unknown."
    )
  }
  sqrt(fit$residual_squares / statistics$weight)
}
