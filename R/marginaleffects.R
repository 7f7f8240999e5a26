# What marginaleffects asks of a model. Given draws, it takes all uncertainty from them.

# It accepts other packages' models only if this option names their class.
.onLoad <- function(libname, pkgname) {
  classes <- union(getOption("marginaleffects_model_classes"), "bayesift_model")
  options(marginaleffects_model_classes = classes)
}

#' @exportS3Method marginaleffects::get_predict bayesift_model
get_predict.bayesift_model <- function(model, newdata = NULL, type = "response", ...) {
  sloped <- if (!is.null(model[["forest"]])) grep("[de]Y/[de]X", newdata[["contrast"]])
  draws <- if (length(sloped) > 0) {
    interpolated_draws(model, as.data.frame(newdata), sloped, type)
  } else {
    predict_draws(model, newdata, type)
  }
  structure(
    data.frame(
      rowid = newdata[["rowid"]] %||% seq_len(ncol(draws)),
      estimate = apply(draws, 2, stats::median)
    ),
    posterior_draws = t(draws)
  )
}

# marginaleffects finds a slope over a tiny step, where trees are flat. So in the `sloped` rows the
# prediction runs straight between deciles of the variable that `term` names, and the slope is that
# from one decile to the next. The outer steps go on beyond the data.
interpolated_draws <- function(model, newdata, sloped, type) {
  lower <- upper <- newdata
  share <- numeric(nrow(newdata))
  for (name in unique(newdata[["term"]][sloped])) {
    fitted <- model_rows(model)$data[[name]]
    knots <- unique(stats::quantile(fitted, 0:10 / 10, na.rm = TRUE, names = FALSE, type = 1))
    rows <- sloped[newdata[["term"]][sloped] == name & !is.na(newdata[[name]][sloped])]
    if (length(knots) > 1) {
      step <- findInterval(newdata[[name]][rows], knots, all.inside = TRUE)
      lower[[name]][rows] <- knots[step]
      upper[[name]][rows] <- knots[step + 1]
      share[rows] <- (newdata[[name]][rows] - knots[step]) / diff(knots)[step]
    }
  }
  from <- predict_draws(model, lower, type)
  from + (predict_draws(model, upper, type) - from) * rep(share, each = nrow(from))
}

#' @exportS3Method marginaleffects::get_coef bayesift_model
get_coef.bayesift_model <- function(model, ...) coef(model)

#' @exportS3Method marginaleffects::get_vcov bayesift_model
get_vcov.bayesift_model <- function(model, ...) NULL

#' @exportS3Method insight::get_data bayesift_model
get_data.bayesift_model <- function(x, ...) stats::model.frame(x)
