#' Fitted values, residuals and other facts of a model
#'
#' @details
#' Fitted values are posterior means of the mean response, and residuals are the response less
#' those; a binomial response counts as a proportion. Rows with a weight of zero are not part of a
#' fit. `nobs()` counts rows, whatever their weights.
#'
#' @param object,x A fit or submodel.
#' @param type A string: plain residuals (`"response"`), or residuals divided by the standard
#'   deviation of a new observation (`"pearson"`). For `augment()`, the scale of `.fitted`:
#'   `"response"` or `"link"`.
#' @param nsim A whole number of data sets to simulate, each from one posterior draw.
#' @param data A data frame: the one that was fitted, to keep its unused columns too.
#' @param ... Must be empty; `augment()` passes it to [predict()][predict.bayesift_model].
#' @inheritParams predict.bayesift_model
#' @return `simulate()` gives a data frame with a column for each simulation. `augment()` gives the
#'   data with `.fitted`, `.se.fit`, `.lower`, `.upper` and, where the response is known, `.resid`.
#'   `glance()` gives one row: `family`, `link`, `nobs`, `weight` (their total), `draws` and the
#'   posterior means of the auxiliary parameters.
#' @examples
#' fit <- bayes_glm(mpg ~ wt, mtcars)
#' head(residuals(fit))
#' head(augment(fit))
#' glance(fit)
#' @name fitted-values
NULL

#' @rdname fitted-values
#' @export
fitted.bayesift_model <- function(object, ...) {
  check_no_dots(...)
  cases <- model_cases(check_model(object))
  by_input_row(case_moments(object, cases, "mean")$estimate, cases)
}

case_moments <- function(model, cases, quantity) {
  summarize_cases(model, cases, quantity, 0, new_executor(default_cores(), "Predicting"))
}

by_input_row <- function(values, cases) stats::setNames(values[cases$places], cases$names)

#' @rdname fitted-values
#' @export
residuals.bayesift_model <- function(object, type = c("response", "pearson"), ...) {
  check_no_dots(...)
  scaled <- check_choice(type) == "pearson"
  cases <- model_cases(check_model(object))
  moments <- case_moments(object, cases, if (scaled) "response" else "mean")
  by_input_row((cases$y / cases$trials - moments$estimate) / if (scaled) moments$sd else 1, cases)
}

#' @rdname fitted-values
#' @export
simulate.bayesift_model <- function(object, nsim = 1, seed = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  check_model(object)
  nsim <- check_whole(nsim, min = 1)
  seed <- resolve_seed(seed)
  cases <- model_cases(object, newdata, "trials")
  check_cells(nsim, length(cases$places), "The simulations")
  available <- nrow(object$draws)
  chosen <- with_own_seed(seed, sample.int(available, nsim, replace = nsim > available))
  input <- predictive_input(take_draws(object, chosen), cases)
  values <- t(cpp_draw_rows(input, "response", seed, new_executor(default_cores())))
  columns <- lapply(seq_len(nsim), function(i) values[cases$places, i])
  new_table(stats::setNames(columns, paste0("sim_", seq_len(nsim))), cases$names)
}

#' @rdname fitted-values
#' @export
nobs.bayesift_model <- function(object, ...) length(model_rows(check_model(object))$y)

#' @rdname fitted-values
#' @export
formula.bayesift_model <- function(x, ...) design_formula(check_model(x)$design)

# The sum of the frequency weights.
total_weight <- function(model) UseMethod("total_weight")

#' @export
total_weight.bayesift_model <- function(model) sum(model_rows(model)$weights)

#' @rdname fitted-values
#' @export
glance.bayesift_model <- function(x, ...) {
  check_no_dots(...)
  check_model(x)
  means <- parameter_table(x, 0)$estimate[coefficient_count(x) + seq_along(x$family$aux)]
  facts <- list(
    family = x$family$name,
    link = x$family$link,
    nobs = nobs(x),
    weight = total_weight(x),
    draws = nrow(x$draws)
  )
  new_table(c(facts, stats::setNames(as.list(means), x$family$aux)), .set_row_names(1L))
}

#' @rdname fitted-values
#' @export
augment.bayesift_model <- function(x, data = NULL, newdata = NULL, type = "response", ...) {
  predictions <- predict(x, newdata, type, ...)
  table <- if (is.null(newdata)) augmented_rows(x, data, rownames(predictions)) else newdata
  table <- if (is.data.frame(table)) table else as_table(table)
  table[c(".fitted", ".se.fit", ".lower", ".upper")] <- predictions
  needed <- raw_columns(list(
    x$design$response,
    if (isTRUE(x$design$response$proportion)) x$design$weights
  ))
  if (all(needed %in% names(table))) {
    cases <- model_cases(x, newdata, "response")
    means <- if (type == "link") {
      case_moments(x, cases, "mean")$estimate[cases$places]
    } else {
      table$.fitted
    }
    table$.resid <- (cases$y / cases$trials)[cases$places] - means
  }
  table
}

augmented_rows <- function(model, data, names) {
  if (is.null(data)) {
    stored <- model_rows(model)$data
    return(`rownames<-`(stored[match(names, rownames(stored)), , drop = FALSE], names))
  }
  positions <- match(names, rownames(as_table(data)))
  if (anyNA(positions)) {
    refuse("{.arg data} must be the data that were fitted; other rows go in {.arg newdata}.")
  }
  data[positions, , drop = FALSE]
}
