#' A small model that stands in for a large one
#'
#' A submodel is an ordinary model that needs only its own columns in `newdata`.
#'
#' @param x A selection, a fit or a variable importance.
#' @param ... Passed to methods.
#' @return A model: see [predict()][predict.bayesift_model] and [parameters].
#' @export
submodel <- function(x, ...) UseMethod("submodel")
