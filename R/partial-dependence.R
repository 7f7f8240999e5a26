#' Partial dependence
#'
#' The average prediction when a column of the data is set to each of some values and the other
#' columns stay as they are (Friedman 2001). Every term and offset that uses the column moves with
#' it. Where predictors are correlated, this averages over rows unlike any that were seen.
#'
#' @param fit A fit or submodel of any kind.
#' @param variables A character vector of columns, each varied on its own. `NULL` means all that the
#'   predictors use.
#' @param by A string: a second column, varied together with each of `variables`.
#' @param grid The values to try: `"quantiles"`, `"observed"` (every distinct value), a vector, or a
#'   list of these named by column. A factor takes all its levels, unless some are given.
#' @param points A whole number of quantiles, from 1% to 99%. A column with no more distinct values
#'   than this takes them all. `by` takes at most 7.
#' @param type A string: the scale to average on, that of the mean or of the linear predictor.
#' @param method A string. `"average"` averages the predictions over the training rows. `"prune"`,
#'   for BART, averages the other variables' splits away and then applies the inverse link. It is
#'   quicker, but for counts it gives a geometric mean, not the mean.
#' @param curves A whole number of training rows whose own curves (individual conditional
#'   expectations) are wanted too.
#' @param draws A whole number of posterior draws to use. `NULL` means all of them, unless rows
#'   times draws pass five million; then as many as keep to that, and at least 400.
#' @param x The result of `partial_dependence()`.
#' @param ... Must be empty.
#' @inheritParams predict.bayesift_model
#' @return A data frame of `variable`, `value`, and the posterior mean `estimate` with its `lower`
#'   and `upper` bounds. For a factor, `level` names the level that `value` numbers. `by` adds the
#'   columns `by`, `by_value` and, for a factor, `by_level`.
#'
#'   Its attribute `null` is the average prediction with nothing set, which the plot draws as a
#'   dashed line, and its attribute `curves` is a data frame of the rows' own curves.
#' @references Friedman, J. H. (2001). Greedy function approximation: a gradient boosting machine.
#'   *The Annals of Statistics* 29(5), 1189-1232.
#' @examples
#' fit <- bayes_bart(count ~ ., bikes, family = "negbin", trees = 50, draws = 50, warmup = 500)
#' plot(partial_dependence(fit, c("hour", "temperature"), curves = 20))
#' plot(partial_dependence(fit, "hour", by = "weekday", grid = list(weekday = c(0, 3))))
#' @export
partial_dependence <- function(
  fit,
  variables = NULL,
  ...,
  by = NULL,
  grid = "quantiles",
  points = 25,
  type = c("response", "link"),
  method = c("average", "prune"),
  curves = 0,
  level = 0.95,
  draws = NULL,
  cores = getOption("mc.cores", 2)
) {
  check_no_dots(...)
  check_model(fit)
  rows <- model_rows(fit)
  variables <- dependence_variables(fit, variables, by)
  grids <- dependence_grids(rows, variables, by, grid, check_whole(points, min = 2))
  quantity <- quantity_of(check_choice(type))
  prune <- check_choice(method) == "prune"
  check_number(level, above = 0, below = 1)
  curves <- check_whole(curves, 0, 1000)
  if (prune && is.null(fit$forest)) {
    refuse("{.code method = \"prune\"} needs trees; this model has none.")
  }
  draws <- check_whole(draws %||% max(5e6 %/% length(rows$y), 400), min = 1)
  fit <- take_draws(fit, spread_positions(nrow(fit$draws), draws))
  executor <- new_executor(cores, "Averaging predictions")
  average <- dependence_averager(fit, quantity, prune, executor)

  settings <- lapply(variables, function(name) {
    size <- prod(lengths(grids[c(name, by)]))
    check_cells(nrow(fit$draws), size, "The draws at the grid", "Use fewer points.")
    expand.grid(grids[c(name, by)], KEEP.OUT.ATTRS = FALSE, stringsAsFactors = FALSE)
  })
  averages <- do.call(cbind, lapply(settings, average))
  summaries <- summarize_columns(`colnames<-`(averages, seq_len(ncol(averages))), level)
  labels <- label_settings(settings, rows$data)
  structure(
    cbind(labels, stats::setNames(summaries[c(2, 4, 5)], c("estimate", "lower", "upper"))),
    class = c("bayesift_dependence", "data.frame"),
    null = mean(average(new_table(list(), 1L))),
    curves = if (curves > 0) row_curves(fit, settings, labels, curves, quantity),
    discrete = variables[vapply(rows$data[variables], is_discrete, TRUE, points)],
    prototypes = lapply(rows$data[variables], take, 0),
    response = paste0(fit$design$response$label, if (quantity == "link") " (link scale)")
  )
}

dependence_variables <- function(fit, variables, by) {
  data <- model_rows(fit)$data
  known <- raw_columns(fit$design$variables)
  known <- known[vapply(data[known], function(x) NCOL(x) == 1 && !is_all_missing(x), TRUE)]
  if (!is.null(by) && length(match_variables(by, known, "by")) != 1) {
    refuse("{.arg by} must name one column.")
  }
  variables <- known[match_variables(variables %||% setdiff(known, by), known, "variables")]
  if (length(variables) == 0 || any(variables %in% by)) {
    refuse("{.arg variables} must name at least one of the model's columns, other than {.arg by}.")
  }
  unique(variables)
}

# A function from a data frame of settings to the draws of the average at each, draws by settings.
dependence_averager <- function(model, quantity, prune, executor) {
  cases <- stored_cases(model$design, model_rows(model))
  curved <- quantity == "mean" && model$family$link != "identity"
  function(settings) {
    held <- held_tree_columns(model, names(settings))
    if (!is.null(held)) {
      return(tree_dependence(model, cases, settings, held, curved, prune, executor))
    }
    if (prune) {
      refuse("Pruning can't set {.var {names(settings)}} apart from an offset or other columns.")
    }
    averages <- lapply(seq_len(nrow(settings)), function(i) {
      moved <- set_cases(model, seq_along(cases$y), settings[i, , drop = FALSE])
      average_cases(model, `$<-`(moved, "weights", case_shares(cases)), curved, executor)
    })
    do.call(cbind, averages)
  }
}

# The training rows at `positions` under the first of `settings`, then under the second, and so on.
set_cases <- function(model, positions, settings) {
  size <- length(positions) * nrow(settings)
  columns <- lapply(model_rows(model)$data, take, rep(positions, nrow(settings)))
  columns[names(settings)] <- lapply(settings, rep, each = length(positions))
  model_cases(model, new_table(columns, .set_row_names(size)))
}

# The weights of `cases` sum to 1.
average_cases <- function(model, cases, curved, executor) {
  input <- predictive_input(model, cases)
  if (!curved && input$source$kind == "linear") {
    means <- crossprod(input$source$x, cases$weights)
    draws <- drop(input$source$coefficients %*% means)
    # An exact fit knows its mean better than its draws do.
    return(draws - mean(draws) + sum(coef(model) * means) + sum(cases$offset * cases$weights))
  }
  cpp_average_rows(input, curved, executor)
}

# The trees' columns that the data's `names` determine. NULL without trees, or if `names` also enter
# an offset or a variable that depends on the row.
held_tree_columns <- function(model, names) {
  uses <- lapply(model$design$variables, function(variable) names(variable$prototypes) %in% names)
  moved <- vapply(uses, any, TRUE)
  apart <- all(unlist(uses[moved])) && !any(raw_columns(model$design$offsets) %in% names)
  if (!is.null(model$forest) && apart) which(model$forest$columns$variable %in% which(moved))
}

tree_dependence <- function(model, cases, settings, held, curved, prune, executor) {
  source <- link_source(model, cases)
  shares <- case_shares(cases)
  if (prune) {
    source$codes[] <- list(NULL)
    source$offset <- sum(source$offset * shares)
    shares <- 1
  }
  codes <- column_codes(model$forest$columns, set_cases(model, 1, settings)$frame)[held]
  codes <- matrix(as.raw(unlist(codes)), nrow(settings), length(held))
  cpp_forest_dependence(source, shares, held, codes, model$family, curved, executor)
}

row_curves <- function(model, settings, labels, count, quantity) {
  rows <- model_rows(model)
  positions <- spread_positions(length(rows$y), count)
  estimates <- lapply(settings, function(setting) {
    case_moments(model, set_cases(model, positions, setting), quantity)$estimate
  })
  table <- labels[rep(seq_len(nrow(labels)), each = length(positions)), ]
  cbind(table, row = rownames(rows$data)[positions], estimate = unlist(estimates), row.names = NULL)
}
