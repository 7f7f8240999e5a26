#' Plot a fit or submodel
#'
#' Every plot is a ggplot in your current theme, and converts with `plotly::ggplotly()`. Its `$data`
#' holds all the numbers that it draws.
#'
#' * `"intervals"`: the posterior means of `parameters`, with 50% and `level` intervals.
#' * `"prior"`: their priors against their posteriors. A flat prior is not drawn, and a submodel has
#'   no prior.
#' * `"trace"`: their draws in order, by chain.
#' * `"effect"`: the response against one `variable`, with credible and prediction bands and at most
#'   5,000 rows of the data.
#' * `"prediction"`: the predictive distribution of the case in `newdata`, with its interval.
#' * `"check"`: the data against data simulated from the model. It compares densities, frequencies
#'   of counts, or proportions of successes at each fitted probability.
#'
#' @param x,object A fit or submodel.
#' @param type A string from the list below. `NULL` gives `"effect"` if there is a `variable`,
#'   `"prediction"` if there is `newdata`, and otherwise `"intervals"`.
#' @param variable A string: the column on the horizontal axis. `NULL` takes the first predictor.
#' @param newdata A data frame of one row: the case to predict, or values at which to hold the other
#'   predictors. Those it lacks are held at their median or commonest value.
#' @param parameters A character vector of names from `colnames(as.matrix(x))`. The default is the
#'   coefficients, or those furthest from zero if there are many; intervals leave out the intercept,
#'   and traces add the auxiliary parameters.
#' @param data A data frame to show in place of the fitted rows.
#' @param ... Must be empty; `autoplot()` passes it to `plot()`.
#' @inheritParams predict.bayesift_model
#' @return A ggplot.
#' @examples
#' fit <- bayes_lm(price ~ ., houses[1:200, ])
#' plot(fit)
#' plot(fit, variable = "living_area")
#' plot(fit, newdata = data.frame(bedrooms = 3, living_area = 1500, kitchens = 1, garden = 600))
#' head(plot(fit, "check")$data)
#' @export
plot.bayesift_model <- function(
  x,
  type = NULL,
  ...,
  variable = NULL,
  newdata = NULL,
  parameters = NULL,
  data = NULL,
  level = 0.95,
  seed = NULL
) {
  check_no_dots(...)
  check_model(x)
  check_number(level, above = 0, below = 1)
  plots <- list(
    intervals = plot_intervals,
    prior = plot_prior,
    trace = plot_trace,
    effect = plot_effect,
    prediction = plot_prediction,
    check = plot_check
  )
  implied <- c(if (!is.null(variable)) "effect", if (!is.null(newdata)) "prediction", "intervals")
  type <- check_choice(type %||% implied[1], names(plots), arg = "type")
  given <- list(variable = variable, newdata = newdata, parameters = parameters, data = data)
  reads <- names(formals(plots[[type]]))[-1]
  unread <- setdiff(names(Filter(Negate(is.null), given)), reads)
  if (length(unread) > 0) {
    refuse("The {.val {type}} plot has no use for {.arg {unread}}.")
  }
  arguments <- c(given, list(level = level, seed = seed))[reads]
  rlang::exec(plots[[type]], x, !!!arguments)
}

#' @rdname plot.bayesift_model
#' @exportS3Method ggplot2::autoplot bayesift_model
autoplot.bayesift_model <- function(object, ...) plot(object, ...)

# Okabe and Ito's colours, which colour-blind readers can tell apart.
plot_colours <- c(
  main = "#0072B2",
  accent = "#D55E00",
  green = "#009E73",
  pink = "#CC79A7",
  orange = "#E69F00",
  sky = "#56B4E9",
  grey = "#999999"
)

# A layer's data: the plot's rows whose `part` is one of `parts`.
rows_of <- function(...) {
  parts <- c(...)
  function(table) table[table$part %in% parts, , drop = FALSE]
}

as_percent <- function(level) paste0(format(100 * level, digits = 4), "%")

# Axis labels without exponents, unless the numbers are extreme.
plain_numbers <- function(x) {
  format(x, big.mark = if (getOption("OutDec") == ",") " " else ",", scientific = 6, trim = TRUE)
}
