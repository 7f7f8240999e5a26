#' A prior written in R
#'
#' Any density for one parameter, with no compiling. Given for several coefficients, it applies to
#' each on its own. R runs on one thread, so the chains run one after another.
#'
#' @param log_density A function of one number that returns its log density, up to a constant.
#' @param gradient A function that returns the derivative of `log_density`, or `NULL` to use finite
#'   differences.
#' @param lower,upper Numbers: the bounds, outside which the functions are never called.
#' @return An object of class `bayesift_prior`.
#' @seealso [priors]
#' @examples
#' logistic <- prior_custom(function(x) dlogis(x, 0, 2, log = TRUE))
#' bayes_glm(mpg ~ wt, mtcars, prior = logistic, chains = 2)
#' @export
prior_custom <- function(log_density, gradient = NULL, lower = -Inf, upper = Inf) {
  if (!is.function(log_density)) {
    refuse("{.arg log_density} must be a function, not {describe_value(log_density)}.")
  }
  if (!is.null(gradient) && !is.function(gradient)) {
    refuse("{.arg gradient} must be a function or NULL, not {describe_value(gradient)}.")
  }
  check_bounds(check_single(lower), check_single(upper))
  new_prior(
    "custom",
    lower = lower,
    upper = upper,
    log_density = self_contained(log_density),
    gradient = if (!is.null(gradient)) self_contained(gradient)
  )
}

check_single <- function(x, arg = rlang::caller_arg(x)) {
  if (length(x) != 1) {
    refuse("{.arg {arg}} must be one number, not {describe_value(x)}.")
  }
  x
}

# The function that the core calls: from a number to c(log density, derivative).
custom_evaluator <- function(prior) {
  log_density <- checked_callback(prior$log_density, "log_density")
  gradient <- if (is.null(prior$gradient)) {
    function(x) {
      step <- min(1e-6 * (abs(x) + 1e-6), 1e-4 * (x - prior$lower), 1e-4 * (prior$upper - x))
      (log_density(x + step) - log_density(x - step)) / (2 * step)
    }
  } else {
    checked_callback(prior$gradient, "gradient")
  }
  function(x) {
    value <- if (isTRUE(x > prior$lower && x < prior$upper)) log_density(x) else -Inf
    slope <- if (is.finite(value)) gradient(x) else 0
    c(if (value < Inf) value else -Inf, if (is.finite(slope)) slope else 0)
  }
}

checked_callback <- function(fun, arg) {
  force(fun)
  call <- users_call() # The core calls back from outside the user's call.
  function(x) {
    value <- withCallingHandlers(fun(x), error = function(error) {
      refuse("The {.arg {arg}} of {.fn prior_custom} failed at {x}.", parent = error, call = call)
    })
    if (!is.numeric(value) || length(value) != 1 || is.na(value)) {
      refuse(
        "The {.arg {arg}} of {.fn prior_custom} gave {describe_value(value)} at {x}, not a number.",
        i = "If the density has bounds, give {.arg lower} and {.arg upper}.",
        call = call
      )
    }
    value
  }
}
