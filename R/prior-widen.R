# Through a log or logit link, an effect can be far larger than any scale of the data suggests, as
# near separation. Where the data clearly say so, the default gives way.

# Estimates this many standard errors from zero are clear. Under separation the standard error
# outgrows the estimate, so there the default stays, and keeps the posterior in bounds.
clear_z <- 2.5

# `priors` with the defaults widened that outvote the data in `draws`; NULL if none does.
widen_outvoted <- function(priors, problem, draws, cores) {
  is_default <- function(block) block$default && block$prior$kind == "normal"
  chosen <- which(vapply(priors$coefficients, is_default, TRUE))
  if (length(chosen) == 0 || !may_widen(priors, problem)) {
    return(NULL)
  }
  blocks <- priors$coefficients[chosen]
  columns <- covered_columns(blocks)
  parameter <- function(name) {
    unlist(lapply(blocks, function(x) rep_len(x$prior$parameters[[name]], length(x$columns))))
  }
  posterior <- lapply(freed_moments(draws, priors), `[`, columns)
  gap <- abs(posterior$mean - parameter("mean"))
  # To first order, the prior's pull in posterior standard deviations.
  pull <- gap * posterior$sd / parameter("sd")^2
  # A prior that wholly outvotes the data shows no pull, as the posterior is then the prior.
  if (!isTRUE(any(pull > 0.1 | posterior$sd > 0.5 * parameter("sd")))) {
    return(NULL)
  }

  likelihood <- lapply(likelihood_moments(priors, chosen, problem, cores), `[`, columns)
  size <- abs(likelihood$mean - parameter("mean"))
  beyond <- size > clear_z * likelihood$sd & size > parameter("sd")
  if (!isTRUE(any(beyond & size - gap > 0.25 * likelihood$sd))) {
    return(NULL)
  }
  factors <- replace(rep(1, ncol(problem$x)), columns, ifelse(beyond, size / parameter("sd"), 1))
  priors$coefficients[chosen] <- lapply(blocks, function(block) {
    own <- factors[block$columns]
    widen_sd(block, if (is.null(block$levels)) own else max(own))
  })
  priors$widened <- colnames(problem$x)[factors > 1]
  priors
}

# Under an identity link the response's spread already bounds every effect.
may_widen <- function(priors, problem) {
  problem$family$link != "identity" &&
    ncol(problem$x) <= most_searched_columns &&
    !has_prior(priors, shrinkage_kinds)
}

widen_sd <- function(block, factor) {
  block$prior$parameters$sd <- factor * block$prior$parameters$sd
  block
}

# Of the coefficients that the priors are on.
freed_moments <- function(draws, priors) {
  scales <- priors$scales
  coefficients <- draws[, seq_along(scales$x_centre), drop = FALSE]
  freed <- freed_coefficients(coefficients, scales$links)
  if (has_centred_intercept(priors)) {
    freed[, 1] <- coefficients %*% scales$x_centre
  }
  cpp_column_moments(freed, rep(1, nrow(freed)))
}

# The estimates and standard errors of the data alone, but for priors too wide to matter.
likelihood_moments <- function(priors, chosen, problem, cores) {
  priors$coefficients[chosen] <- lapply(priors$coefficients[chosen], widen_sd, 100)
  executor <- new_executor(usable_threads(priors, cores), "Finding the mode")
  cpp_glm_approximation(glm_input(problem, priors), executor)
}
