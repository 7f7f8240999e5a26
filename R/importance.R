#' Rank BART's variables by pruning its trees
#'
#' Orders the variables, and measures how well the first one, two, three and so on reproduce the
#' whole fit. Nothing is refitted: at a split on a variable that is left out, both branches are
#' averaged by their numbers of training rows.
#'
#' A size's `r2` is the squared correlation, on the link scale and without offsets, between a pruned
#' draw and a distant draw of the whole fit. Posterior uncertainty keeps it below 1 even when
#' nothing is pruned, and that value is the reference. It uses at most 1,000 evenly spread rows.
#'
#' A warning says if the inclusion order misleads: if `r2` clearly falls along it, or it would have
#' [selected_terms()][submodel.bayesift_importance] keep a variable that is not needed. The backward
#' search mends both, but tries about `p^2 / 2` submodels of `p` variables, not `p`.
#'
#' @param fit A fit from [bayes_bart()].
#' @param method A string. `"inclusion"` takes the order of [variable_inclusion()]. `"backward"`
#'   starts from all the variables and keeps removing the one that is least missed.
#'   `"inclusion_backward"` does so while holding in the `fixed` most included.
#' @param fixed A whole number of variables, for `"inclusion_backward"`. `NULL` means 1.
#' @param newdata A data frame to score on, or `NULL` for the training rows. The order is always
#'   found on the training rows.
#' @param draws A whole number of posterior draws to use. `NULL` means a tenth of them, and from 40
#'   to 400 where there are enough.
#' @param ... Must be empty.
#' @inheritParams predict.bayesift_model
#' @return A data frame with a row for each `size`: the `variable` that enters, and the mean `r2`
#'   with its `lower` and `upper` bounds. If `newdata` has the response, also the `elpd` of each
#'   [pruned submodel][submodel.bayesift_importance] there, and its difference from the whole fit's,
#'   `elpd_diff` and `elpd_diff_se`. The last row is the reference. The result carries the fit.
#' @seealso [plot.bayesift_importance()]; [select_terms()], whose `path` it can be.
#' @references Quiroga, M., Garay, P. G., Alonso, J. M., Loyola, J. M. and Martin, O. A. (2022).
#'   Bayesian additive regression trees for probabilistic programming.
#'   \doi{10.48550/arXiv.2206.03619}
#' @examples
#' fit <- bayes_bart(count ~ ., bikes, family = "negbin", trees = 50, draws = 100, warmup = 500)
#' importance <- variable_importance(fit, "backward")
#' importance
#' plot(importance)
#' @export
variable_importance <- function(
  fit,
  method = c("inclusion", "backward", "inclusion_backward"),
  fixed = NULL,
  ...,
  newdata = NULL,
  level = 0.95,
  draws = NULL,
  cores = getOption("mc.cores", 2)
) {
  check_no_dots(...)
  check_bart(fit)
  method <- check_choice(method)
  labels <- variable_labels(fit$design)
  fixed <- fixed_count(method, fixed, length(labels))
  check_number(level, above = 0, below = 1)
  available <- nrow(fit$draws)
  draws <- check_whole(draws %||% min(max(available %/% 10, 40), 400), min = 2)
  thinned <- take_draws(fit, spread_positions(available, draws))
  executor <- new_executor(cores, "Pruning trees")

  score <- r_squared_scorer(thinned, sampled_cases(fit, importance_rows), executor)
  order <- search_backward(order(-colMeans(split_shares(fit))), fixed, score)
  if (!is.null(newdata)) {
    score <- r_squared_scorer(thinned, scoring_cases(fit, newdata), executor)
  }
  path <- lapply(seq_along(order), function(size) order[seq_len(size)])
  r2 <- summarize_columns(`colnames<-`(score(path), labels[order]), level)
  table <- cbind(size = seq_along(order), stats::setNames(r2[-3], importance_columns))
  if (method == "inclusion") {
    caution_poor_order(table, order, score)
  }
  if (!is.null(newdata) && all(raw_columns(list(fit$design$response)) %in% names(newdata))) {
    table <- cbind(table, pruned_elpd(thinned, path, newdata, executor))
  }
  structure(
    table,
    class = c("bayesift_importance", "data.frame"),
    source = list(
      format = current_format,
      fit = fit,
      order = order,
      r2 = table$r2,
      reference = table[nrow(table), importance_columns[-1]]
    )
  )
}

importance_rows <- 1000
importance_columns <- c("variable", "r2", "lower", "upper")

# How many of the most included variables keep their places.
fixed_count <- function(method, fixed, count) {
  if (method == "inclusion_backward") {
    return(if (is.null(fixed)) min(1, count) else check_whole(fixed, 1, count))
  }
  if (!is.null(fixed)) {
    refuse("{.arg fixed} needs {.code method = \"inclusion_backward\"}.")
  }
  if (method == "inclusion") count else 0
}

scoring_cases <- function(fit, newdata) {
  data <- as_table(newdata, "newdata")
  cases <- model_cases(fit, data[spread_positions(nrow(data), importance_rows), , drop = FALSE])
  if (length(cases$y) < 2) {
    refuse("{.arg newdata} needs at least two rows to give a correlation.")
  }
  cases
}

# A function from a list of sets of variables to their R2, draws by sets.
r_squared_scorer <- function(fit, cases, executor) {
  source <- link_source(fit, cases)
  function(sets) {
    kept <- lapply(sets, function(set) fit$forest$columns$variable %in% set)
    cpp_pruned_r_squared(source, case_shares(cases), kept, executor)
  }
}

case_shares <- function(cases) cases$weights / sum(cases$weights)

# Reorders all but the first `fixed` of `order`. Of equals, the later one is removed first.
search_backward <- function(order, fixed, score) {
  removed <- integer()
  while (length(order) > fixed + 1) {
    candidates <- seq(length(order), fixed + 1)
    least <- candidates[which.max(colMeans(score(lapply(candidates, function(i) order[-i]))))]
    removed <- c(order[least], removed)
    order <- order[-least]
  }
  c(order, removed)
}

# The smallest size whose `r2` is within `tolerance` of the last.
sufficient_size <- function(r2, tolerance = 0.01) match(TRUE, r2 >= r2[length(r2)] - tolerance, 0)

caution_poor_order <- function(table, order, score) {
  falls <- table$variable[which(diff(table$r2) < -0.01) + 1]
  kept <- order[seq_len(sufficient_size(table$r2))]
  without <- colMeans(score(lapply(seq_along(kept), function(i) kept[-i])))
  needless <- table$variable[which(without >= table$r2[nrow(table)] - 0.01 & length(kept) > 1)]
  if (length(falls) + length(needless) > 0) {
    caution(
      "The inclusion order misleads here.",
      x = if (length(falls) > 0) "R2 falls on adding {.var {falls}}.",
      x = if (length(needless) > 0) {
        "It would keep {.var {needless}}, which add{?s/} next to nothing."
      },
      i = "Use {.code method = \"backward\"} or {.code \"inclusion_backward\"}."
    )
  }
}

pruned_elpd <- function(fit, path, newdata, executor) {
  log_predictive <- function(model) {
    cases <- model_cases(model, newdata, "response")
    cpp_log_predictive_rows(predictive_input(model, cases), executor)
  }
  weighted <- all(raw_columns(list(fit$design$weights)) %in% names(newdata))
  weights <- model_cases(fit, newdata, if (weighted) "weights" else "response")$weights
  whole <- log_predictive(fit)
  scores <- vapply(path, function(kept) log_predictive(prune_fit(fit, kept, executor)), whole)
  differences <- elpd_estimates(scores - whole, weights)
  data.frame(
    elpd = colSums(scores * weights),
    elpd_diff = differences[, "Estimate"],
    elpd_diff_se = differences[, "SE"],
    row.names = NULL
  )
}

# What an importance carries, whatever rows are taken from it: list(fit, order, r2, reference).
importance_source <- function(x) {
  source <- attr(x, "source")
  if (is.null(source)) {
    refuse("This table has lost its fit. Use the whole result of {.fn variable_importance}.")
  }
  check_format(source)
  check_bart(source$fit)
  count <- length(source$fit$design$variables)
  if (!setequal(source$order, seq_len(count)) || any(lengths(source[c("order", "r2")]) != count)) {
    refuse_damaged("order of variables")
  }
  source
}

#' @export
as.data.frame.bayesift_importance <- function(x, ...) new_table(c(x), attr(x, "row.names"))

#' @export
print.bayesift_importance <- function(x, digits = 3, ...) {
  print(as.data.frame(x), digits = digits, row.names = FALSE)
  if (!is.null(attr(x, "source")) && nrow(x) > 0) {
    kept <- selected_terms(x)
    writeLines(strwrap(sprintf(
      "Within 0.01 of the reference's r2 of %.3f at size %d: %s",
      attr(x, "source")$reference$r2,
      length(kept),
      toString(kept)
    )))
  }
  invisible(x)
}
