#' Marginal likelihood of a linear model
#'
#' The log density of the observed responses before they were seen, with the coefficients and any
#' unknown `sigma` integrated over their prior. The difference between two models of the same
#' responses is their log Bayes factor.
#'
#' The value depends strongly on the prior's width, and does not exist under a flat prior.
#' [prior_conjugate()] leaves the intercept flat unless its `cov` or `prior_intercept` covers it.
#'
#' @param x A fit from [bayes_lm()].
#' @return A number.
#' @seealso The `evidence` argument of [bayes_lm()] maximises it.
#' @examples
#' small <- bayes_lm(mpg ~ wt, mtcars)
#' large <- bayes_lm(mpg ~ wt + hp, mtcars)
#' exp(log_marginal_likelihood(large) - log_marginal_likelihood(small))
#' @export
log_marginal_likelihood <- function(x) {
  check_lm(x)
  blocks <- x$priors$coefficients
  flat <- unlist(lapply(blocks[prior_kinds(blocks) == "flat"], `[[`, "names"))
  value <- cpp_lm_log_evidence(posterior_input(x))
  improper <- c(flat, if (is.nan(value)) "sigma")
  if (length(improper) > 0) {
    refuse(
      "The marginal likelihood needs proper priors, but {.var {improper}} ha{?s/ve} a flat or
       improper one."
    )
  }
  value
}

# `priors` with the slopes' width, and an unknown sigma, set to maximise the marginal likelihood.
maximise_evidence <- function(statistics, design, priors) {
  kinds <- prior_kinds(priors$coefficients)
  has_slope <- vapply(priors$coefficients, function(x) any(x$columns > design$intercept), TRUE)
  if (!any(has_slope) || !all(kinds[has_slope] %in% c("normal", "multinormal"))) {
    refuse("{.arg evidence} needs slopes, each with a normal prior.")
  }
  widened <- function(log_factor) {
    blocks <- priors$coefficients
    blocks[has_slope] <- lapply(blocks[has_slope], widen_block, exp(log_factor))
    replace(priors, "coefficients", list(blocks))
  }
  likeliest <- function(log_factor) {
    trial <- widened(log_factor)
    posterior <- solve_posterior(statistics, design, trial)
    cpp_lm_likeliest(posterior_input(list(posterior = posterior, priors = trial)))
  }
  height <- function(log_factor) likeliest(log_factor)[2]
  # The curve can have two peaks and is level for narrow priors, so a scan picks the stretch.
  scan <- seq(-20, 20)
  start <- scan[which.max(vapply(scan, height, 0))]
  best <- stats::optimize(height, start + c(-1, 1), maximum = TRUE, tol = 1e-7)$maximum
  sigma <- likeliest(best)[1]
  spread <- sqrt(sum(statistics$root[, ncol(statistics$root)]^2) / statistics$weight)
  few_rows <- statistics$count < ncol(statistics$root)
  if (few_rows && is_prior(priors$aux$sigma) && sigma < 1e-5 * spread) {
    refuse(
      "The marginal likelihood is highest with no noise at all, as there are so few rows.",
      i = "Give {.arg sigma} a number, or drop {.arg evidence}."
    )
  }
  if (height(best) < height(scan[1]) + 1e-6) {
    caution(
      "The marginal likelihood is highest with the slopes held at their prior means, so their
       intervals have next to no width.",
      i = "Drop {.arg evidence} to keep the prior as it was given."
    )
  }
  replace(widened(best), "aux", list(list(sigma = sigma)))
}

widen_block <- function(block, factor) {
  if (is.null(block$prior$cov)) {
    block <- widen_sd(block, factor)
  } else {
    block$prior$cov <- factor^2 * block$prior$cov
  }
  block$default <- FALSE
  block
}
