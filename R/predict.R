#' Predict from a fit or submodel
#'
#' `predict()` summarises each row, `predict_draws()` gives the draws behind that summary, and
#' `log_density()` scores observed responses.
#'
#' Prediction intervals are quantiles of the posterior predictive distribution, found without
#' simulation, so the same call always gives the same numbers.
#'
#' For a binomial model `predict()` works in proportions, while `predict_draws(type = "prediction")`
#' counts successes. A new row has one trial unless `newdata` has the columns that gave the trials
#' in the fit.
#'
#' @param object,x A fit or submodel.
#' @param newdata A data frame with the columns that the model uses; for `log_density()`, the
#'   response too. `NULL` means the rows that were fitted. A row with a missing value gives `NA`.
#' @param type A string: the mean (`"response"`), the linear predictor (`"link"`), or simulated new
#'   observations (`"prediction"`).
#' @param interval A string: describe the mean (`"credible"`) or a new observation (`"prediction"`).
#' @param level A number between 0 and 1: the probability inside the central interval.
#' @param seed A whole number, or `NULL` to draw one from R's random stream.
#' @param cores A whole number of threads. Results do not depend on it.
#' @param ... Must be empty.
#' @return `predict()` gives a data frame with a row for each row of `newdata`: the posterior mean
#'   `estimate`, and `sd`, `lower` and `upper`. The others give a matrix, draws by rows.
#'   Log densities are complete, constants included, and are not weighted.
#' @examples
#' fit <- bayes_glm(count ~ hour + temperature, bikes, family = "negbin")
#' evening <- data.frame(hour = 17, temperature = c(0.2, 0.8))
#' predict(fit, evening)
#' predict(fit, evening, interval = "prediction")
#' colMeans(predict_draws(fit, evening, type = "prediction") > 500)
#' dim(log_density(fit, bikes[1:5, ]))
#' @export
predict.bayesift_model <- function(
  object,
  newdata = NULL,
  type = c("response", "link"),
  interval = c("credible", "prediction"),
  level = 0.95,
  ...,
  cores = getOption("mc.cores", 2)
) {
  check_no_dots(...)
  check_model(object)
  type <- check_choice(type)
  interval <- check_choice(interval)
  check_number(level, above = 0, below = 1)
  if (type == "link" && interval == "prediction" && object$family$link != "identity") {
    refuse(
      "A new observation has no link scale: {.arg interval} needs {.code type = \"response\"}."
    )
  }
  quantity <- quantity_of(if (interval == "prediction") interval else type)
  cases <- model_cases(object, newdata, if (quantity == "response") "trials" else "predictors")
  summaries <- summarize_cases(object, cases, quantity, level, new_executor(cores, "Predicting"))
  new_table(lapply(summaries, `[`, cases$places), cases$names)
}

quantity_of <- function(type) c(link = "link", response = "mean", prediction = "response")[[type]]

# Returns list(estimate, sd, lower, upper). A `level` of zero skips the interval.
summarize_cases <- function(model, cases, quantity, level, executor) UseMethod("summarize_cases")

#' @export
summarize_cases.bayesift_model <- function(model, cases, quantity, level, executor) {
  cpp_summarize_rows(predictive_input(model, cases), quantity, level, executor)
}

#' @rdname predict.bayesift_model
#' @export
predict_draws <- function(
  x,
  newdata = NULL,
  type = c("response", "link", "prediction"),
  seed = NULL,
  cores = getOption("mc.cores", 2)
) {
  check_model(x)
  quantity <- quantity_of(check_choice(type))
  random <- quantity == "response"
  seed <- if (random) resolve_seed(seed) else 0
  cases <- model_cases(x, newdata, if (random) "trials" else "predictors")
  executor <- new_executor(cores, "Predicting")
  draws_by_rows(x, cases, function(input) cpp_draw_rows(input, quantity, seed, executor))
}

#' @rdname predict.bayesift_model
#' @export
log_density <- function(x, newdata = NULL, cores = getOption("mc.cores", 2)) {
  check_model(x)
  cases <- model_cases(x, newdata, "response")
  executor <- new_executor(cores, "Scoring")
  draws_by_rows(x, cases, function(input) cpp_log_density_rows(input, executor))
}

draws_by_rows <- function(model, cases, compute) {
  check_cells(
    nrow(model$draws),
    length(cases$places),
    "The matrix of draws by rows",
    "Pass fewer rows at a time, or use `predict()`, which needs no such matrix."
  )
  values <- compute(predictive_input(model, cases))
  if (anyNA(cases$places)) values[, cases$places, drop = FALSE] else values
}
