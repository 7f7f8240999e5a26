#' @details
#' Fit a model with [bayes_lm()], [bayes_glm()] or [bayes_bart()]. Find the terms that matter with
#' [select_terms()] or [variable_importance()], and keep them with [submodel()].
#' `browseVignettes("bayesift")` lists worked analyses.
#'
#' The option `mc.cores` sets the default number of threads, which is otherwise 2. Under a parallel
#' plan from the future package, chains and K-fold refits run on its workers. Neither changes a
#' result. See also [bayesift-limits].
#' @examples
#' fit <- bayes_glm(count ~ ., bikes, family = "negbin")
#' selection <- select_terms(fit)
#' selected_terms(selection)
#' @keywords internal
#' @useDynLib bayesift, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang %||% .data
#' @importFrom stats coef confint family fitted formula model.frame model.matrix nobs predict
#'   residuals sigma simulate terms vcov weights
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment
