#' Fit a model again, with changes
#'
#' Repeats the call that made a fit, as [stats::update()] does for `lm()`. The terms already in the
#' formula keep the functions and constants that they were fitted with. New terms find theirs where
#' the new formula was written.
#'
#' @param object A fit.
#' @param formula. A formula of changes, such as `. ~ . + log(x)`.
#' @param ... Other arguments of the fitting function, by name, and `evaluate = FALSE` for the call.
#' @return A new fit.
#' @examples
#' fit <- bayes_lm(mpg ~ wt, mtcars)
#' per_ton <- function(power, weight) power / weight
#' update(fit, . ~ . + per_ton(hp, wt))
#' @export
update.bayesift_model <- function(object, formula., ...) { # nolint: object_name_linter.
  check_model(object)
  call <- match.call()
  if (!missing(formula.)) {
    object$design$env <- reopened_env(object$design, environment(formula.) %||% parent.frame())
  } else if (inherits(object$call$formula, "formula")) {
    environment(object$call$formula) <- reopened_env(object$design, parent.frame())
  }
  call[[1]] <- quote(stats::update.default)
  call$object <- object
  eval(call, parent.frame())
}
