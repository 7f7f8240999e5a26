#' Parts of a model
#'
#' The usual extractors, for the rows that were fitted.
#'
#' @param object,formula,x A fit or submodel.
#' @param ... Must be empty.
#' @return `sigma()` gives the posterior mean of `sigma`, for a family that has it. `weights()`
#'   gives the frequency weights. `family()` gives a list with the `family` and its `link`, and the
#'   functions `linkfun` and `linkinv`. `model.frame()` gives the columns of the data that the model
#'   uses, and `model.matrix()` their coding. `terms()` holds the fitted bases, such as that of
#'   `poly()`, as its `predvars`.
#' @examples
#' fit <- bayes_glm(mpg ~ factor(cyl) + log(wt), mtcars)
#' sigma(fit)
#' head(model.matrix(fit))
#' @name model-parts
NULL

#' @rdname model-parts
#' @export
sigma.bayesift_model <- function(object, ...) {
  glance(object, ...)$sigma %||% refuse("The {object$family$label} family has no {.var sigma}.")
}

#' @rdname model-parts
#' @export
weights.bayesift_model <- function(object, ...) {
  check_no_dots(...)
  own_copy(model_rows(check_model(object))$weights)
}

#' @rdname model-parts
#' @export
family.bayesift_model <- function(object, ...) {
  check_no_dots(...)
  family <- check_model(object)$family
  links <- stats::make.link(family$link)[c("linkfun", "linkinv")]
  structure(c(list(family = family$name, link = family$link), links), class = "family")
}

#' @rdname model-parts
#' @export
terms.bayesift_model <- function(x, ...) {
  terms <- stats::terms(formula(x), ...)
  design <- x$design
  variables <- c(list(design$response), design$variables, design$offsets)
  written <- vapply(variables, function(variable) deparse1(variable$written), "")
  as_fitted <- function(expr) {
    if (rlang::is_call(expr, "offset")) {
      return(call("offset", as_fitted(expr[[2]])))
    }
    position <- match(deparse1(expr), written)
    if (is.na(position)) expr else variables[[position]]$expr
  }
  fitted <- lapply(as.list(attr(terms, "variables"))[-1], as_fitted)
  structure(terms, predvars = as.call(c(quote(list), fitted)))
}

#' @rdname model-parts
#' @export
model.frame.bayesift_model <- function(formula, ...) {
  check_no_dots(...)
  own_copy(model_rows(check_model(formula))$data)
}

#' @rdname model-parts
#' @export
model.matrix.bayesift_model <- function(object, ...) {
  check_no_dots(...)
  design_matrix(check_model(object)$design, model_cases(object))
}
