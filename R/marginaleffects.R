# What marginaleffects asks of a model. Given draws, it takes all uncertainty from them.

# It accepts other packages' models only if this option names their class.
.onLoad <- function(libname, pkgname) {
  classes <- union(getOption("marginaleffects_model_classes"), "bayesift_model")
  options(marginaleffects_model_classes = classes)
}

#' @exportS3Method marginaleffects::get_predict bayesift_model
get_predict.bayesift_model <- function(model, newdata = NULL, type = "response", ...) {
  draws <- predict_draws(model, newdata, type)
  structure(
    data.frame(
      rowid = newdata[["rowid"]] %||% seq_len(ncol(draws)),
      estimate = apply(draws, 2, stats::median)
    ),
    posterior_draws = t(draws)
  )
}

#' @exportS3Method marginaleffects::get_coef bayesift_model
get_coef.bayesift_model <- function(model, ...) coef(model)

#' @exportS3Method marginaleffects::get_vcov bayesift_model
get_vcov.bayesift_model <- function(model, ...) NULL

#' @exportS3Method insight::get_data bayesift_model
get_data.bayesift_model <- function(x, ...) stats::model.frame(x)
