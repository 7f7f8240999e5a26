#' Maximum-likelihood, MAP and posterior estimates side by side
#'
#' Shows how far the prior moves each parameter from what the data alone would choose.
#'
#' The maximum a posteriori (MAP) estimate is the mode of the joint posterior of all the parameters,
#' as they are printed. When `sigma` is fixed, a linear model's MAP equals its posterior mean. When
#' `sigma` is unknown and the model can fit every row, the density has a spike at the perfect fit,
#' with `sigma` at zero. The MAP is that point only if there is no mode under the posterior's bulk.
#'
#' @param x A fit from [bayes_lm()] or [bayes_glm()].
#' @param ... Must be empty.
#' @return A data frame with a row for each coefficient and auxiliary parameter, and the columns
#'   `term`, `mle`, `map` and `posterior_mean`. As in [lm()], `mle` is `NA` for a column that the
#'   earlier ones determine.
#' @examples
#' fit <- bayes_lm(mpg ~ wt + qsec, mtcars, prior = prior_normal(0, 1))
#' point_estimates(fit)
#' @export
point_estimates <- function(x, ...) UseMethod("point_estimates")

#' @export
point_estimates.default <- function(x, ...) {
  refuse("{.arg x} must be a fit from {.fn bayes_lm} or {.fn bayes_glm}, not {describe_value(x)}.")
}

#' @rdname point_estimates
#' @export
point_estimates.bayesift_lm <- function(x, ...) {
  check_no_dots(...)
  table <- parameter_table(check_model(x), 0)
  squares <- cpp_lm_least_squares(x$statistics, x$design$intercept)
  mle <- c(squares$coefficients, sqrt(squares$residual_squares / x$statistics$weight))
  data.frame(
    term = table$term,
    mle = replace(mle, is.nan(mle), NA),
    map = cpp_lm_mode(posterior_input(x)),
    posterior_mean = table$estimate
  )
}
