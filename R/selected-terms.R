#' The terms worth keeping
#'
#' @param x A selection or a variable importance.
#' @param ... Passed to methods.
#' @return A character vector, in order of entry.
#' @export
selected_terms <- function(x, ...) UseMethod("selected_terms")
