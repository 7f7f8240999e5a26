#' Prior distributions
#'
#' Priors for the `prior`, `prior_intercept` and `prior_aux` arguments of the fitting functions.
#'
#' A prior applies to the parameter exactly as it is printed: in the data's units, with the
#' intercept at zero of every predictor. On a positive parameter it is truncated at zero. A
#' parameter of a prior may be a vector with an entry for each coefficient that the prior covers.
#'
#' `prior` is one prior for all the slopes, or a list named by term or coefficient; the rest keep
#' the default. `prior_aux` is a prior for `sigma` or `shape`, or a list named by parameter. A
#' number in place of a prior fixes that parameter, as in `prior_aux = list(df = 4)`.
#'
#' @section Defaults:
#' Defaults are weakly informative and scaled to the data, so that no shift or change of units
#' alters a conclusion. Below, `s` is the standard deviation of the response (less any offset) under
#' an identity link and 1 otherwise. `summary()` prints the priors in force.
#'
#' | parameter | default |
#' |---|---|
#' | Coefficient of a freed column | normal(0, 2.5 `s` / the column's spread) |
#' | Intercept at the means of the predictors | normal(link of the mean response, 2.5 `s`) |
#' | `sigma` | exponential(1 / `s`) |
#' | `shape` | lognormal(1, 2.5) |
#' | `df` | gamma(2, 0.1), above 2 so that the variance exists |
#'
#' **Freed columns.** `year:group` is almost a multiple of `group`, and `year^2` of `year`, so only
#' huge coefficients can express what they add. Each column is therefore freed, by least squares,
#' of its lower-order terms, and then of earlier columns that singly or together explain over 90% of
#' it. The priors are on the coefficients of what remains; estimates are printed for the columns as
#' they were. Near-copies stay whole if there are over 20, and over one for every four rows, as in
#' a spectrum: freeing those would overfit. No column is freed of one that has a prior of your own.
#'
#' **Spreads.** In a Gaussian model a spread is the freed column's standard deviation. In the other
#' families it is one that long tails and rare levels do not move:
#'
#' * A number's is the smaller of its standard deviation and its interquartile range over 1.349. If
#'   it has two values, it is their gap. If its quartiles tie, it is the median distance of the
#'   other values. A power or a basis has its freed column's standard deviation.
#' * A factor's is 1, and a product's is the product of its variables'. A Student-t model takes the
#'   standard deviation where that is smaller.
#' * Factors and two-valued numbers are freed first. So a year that is 0 wherever a flag is off has
#'   the spread of the real years.
#' * Rows over four spreads from a predictor's median count for less in means, standard deviations
#'   and freeing. At least three quarters of the rows count in full.
#'
#' Moments are weighted. They are taken about zero in a model with no intercept, unless a factor
#' stands in for it, whose levels then have the intercept's mean.
#'
#' **Links other than the identity.** Every level of a factor with three or more, the baseline too,
#' has its own normal effect, so the choice of baseline changes nothing. And a default that outvotes
#' the data gives way: if maximum-likelihood estimates lie over 2.5 standard errors from zero and
#' beyond their priors' standard deviations, and the posterior falls a quarter of a standard error
#' short of one, those deviations are raised to the estimates' sizes. Under separation they are not,
#' nor in a model of over 1,000 coefficients.
#'
#' **Many predictors.** [bayes_glm()] gives the slopes [prior_horseshoe()] by default in two cases,
#' and says so: when there are as many coefficients as rows, and when a binomial response has over
#' 20 terms and under 5 of the rarer outcome for each. Single effects are then pulled toward zero. A
#' term that you give its own prior is exempt.
#'
#' @param mean,location,meanlog Numbers: the centre.
#' @param sd,scale,sdlog Positive numbers: the spread.
#' @param cov A covariance matrix, in place of `sd`. If it has a row for every coefficient, it
#'   covers the intercept too. A number or vector stands for a diagonal matrix over the slopes.
#' @param df Positive numbers: degrees of freedom.
#' @param shape,rate Positive numbers. In `prior_conjugate()`, those of the inverse-gamma prior on
#'   `sigma^2`; given `sigma`, the coefficients are normal with covariance `sigma^2 * cov`, and an
#'   intercept that `cov` does not cover is flat by default.
#' @param lower,upper Numbers: the bounds.
#' @return An object of class `bayesift_prior`.
#' @seealso [prior_horseshoe()] for many predictors, and [prior_custom()] for any other density.
#' @examples
#' fit <- bayes_glm(
#'   mpg ~ wt + hp,
#'   mtcars,
#'   prior = list(wt = prior_normal(-3, 1), hp = prior_uniform(-1, 0)),
#'   prior_aux = prior_student_t(3, 0, 5)
#' )
#' summary(fit)
#' @name priors
NULL

# `parameters` are numeric vectors, in the order that the core's density takes them.
new_prior <- function(kind, parameters = list(), lower = -Inf, upper = Inf, ...) {
  structure(
    list(kind = kind, parameters = parameters, lower = lower, upper = upper, ...),
    class = "bayesift_prior"
  )
}

is_prior <- function(x) inherits(x, "bayesift_prior")

bounded <- function(prior, lower) {
  prior$lower <- pmax(prior$lower, lower)
  prior
}

centres <- function(x, arg = rlang::caller_arg(x)) check_number(x, single = FALSE, arg = arg)

spreads <- function(x, arg = rlang::caller_arg(x)) check_number(x, 0, single = FALSE, arg = arg)

#' @rdname priors
#' @export
prior_normal <- function(mean = 0, sd = 1, cov = NULL) {
  if (is.null(cov)) {
    return(new_prior("normal", list(mean = centres(mean), sd = spreads(sd))))
  }
  if (!missing(sd)) {
    refuse("Give {.arg sd} or {.arg cov}, not both.")
  }
  if (!is.matrix(cov)) {
    return(prior_normal(mean, sqrt(spreads(cov))))
  }
  new_prior("multinormal", list(mean = centres(mean)), cov = check_covariance(cov))
}

check_covariance <- function(cov) {
  check_number(cov, single = FALSE)
  if (nrow(cov) != ncol(cov) || !isSymmetric(unname(cov), tol = 1e-8)) {
    refuse("{.arg cov} must be a square, symmetric matrix.")
  }
  if (is.null(tryCatch(chol(cov), error = function(error) NULL))) {
    refuse("{.arg cov} is not positive definite.")
  }
  cov + 0
}

#' @rdname priors
#' @export
prior_student_t <- function(df = 3, mean = 0, scale = 1) {
  new_prior("student_t", list(df = spreads(df), mean = centres(mean), scale = spreads(scale)))
}

#' @rdname priors
#' @export
prior_cauchy <- function(location = 0, scale = 1) {
  new_prior("cauchy", list(location = centres(location), scale = spreads(scale)))
}

#' @rdname priors
#' @export
prior_laplace <- function(location = 0, scale = 1) {
  new_prior("laplace", list(location = centres(location), scale = spreads(scale)))
}

#' @rdname priors
#' @export
prior_uniform <- function(lower = 0, upper = 1) {
  check_bounds(lower, upper)
  new_prior("uniform", list(lower = lower, upper = upper), lower, upper)
}

check_bounds <- function(lower, upper) {
  sizes <- c(length(lower), length(upper))
  sized <- all(sizes > 0 & sizes %in% c(1, max(sizes)))
  if (!is.numeric(lower) || !is.numeric(upper) || !sized || !isTRUE(all(lower < upper))) {
    refuse("{.arg lower} and {.arg upper} must be numbers, with {.arg lower} the smaller.")
  }
}

#' @rdname priors
#' @export
prior_flat <- function() new_prior("flat")

#' @rdname priors
#' @export
prior_exponential <- function(rate = 1) {
  new_prior("exponential", list(rate = spreads(rate)), lower = 0)
}

#' @rdname priors
#' @export
prior_gamma <- function(shape, rate = 1) {
  new_prior("gamma", list(shape = spreads(shape), rate = spreads(rate)), lower = 0)
}

#' @rdname priors
#' @export
prior_lognormal <- function(meanlog = 0, sdlog = 1) {
  new_prior("lognormal", list(meanlog = centres(meanlog), sdlog = spreads(sdlog)), lower = 0)
}

#' @rdname priors
#' @export
prior_conjugate <- function(mean = 0, cov = 100, shape = 1, rate = 1) {
  noise <- list(shape = check_number(shape, above = 0), rate = check_number(rate, above = 0))
  new_prior(
    "conjugate",
    c(list(mean = centres(mean)), if (!is.matrix(cov)) list(variance = spreads(cov))),
    cov = if (is.matrix(cov)) check_covariance(cov),
    noise = new_prior("root_inverse_gamma", noise, lower = 0)
  )
}

# What the core needs for `count` independent parameters under one prior, or fixed at a number.
scalar_priors <- function(prior, count = 1) {
  if (is.numeric(prior)) {
    prior <- new_prior("flat", lower = prior, upper = prior)
  }
  columns <- c(prior[c("lower", "upper")], prior$parameters, 0, 0, 0)[1:5]
  list(
    kind = prior$kind,
    values = matrix(as.double(unlist(lapply(columns, rep_len, count))), count, 5),
    evaluate = if (prior$kind == "custom") custom_evaluator(prior)
  )
}
