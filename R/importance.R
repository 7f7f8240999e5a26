#' Rank BART's variables by pruning its trees
#'
#' Orders the variables, and measures how well the first one, two, three and so on stand in for the
#' whole fit. At a split on a variable that is left out, both branches are averaged by their numbers
#' of training rows. [selected_terms()][submodel.bayesift_importance] then keeps as many as
#' held-out rows call for, which may be none.
#'
#' # Order
#'
#' A size's `r2` is the squared correlation, on the link scale and without offsets, between a pruned
#' draw and a distant draw of the whole fit. Posterior uncertainty keeps it below 1 even when
#' nothing is pruned, and that value is the reference. It uses a weighted sample of at most 1,000
#' rows that favours those with extreme predictions, so a rare but decisive variable is not missed.
#'
#' The backward search keeps removing the variable whose loss lowers `r2` least. While more than 30
#' are left, it removes a quarter of them at a time. The inclusion order needs no search, but
#' favours variables with many values to split at. A warning says if it misleads.
#'
#' # Size
#'
#' `r2` shows how like the fit a pruned model is, even where the fit has learnt only noise. So each
#' size is also scored by its expected log predictive density (ELPD) on held-out rows. The trees are
#' refitted without each fold, in short runs that together take about half the time of a default
#' fit, and the order is found again from each refit. If `newdata` has the response, its rows are
#' scored instead, and nothing is refitted.
#'
#' Every size up to 100 is scored. After that the sizes scored grow by a fifth, and the rest are
#' `NA`.
#'
#' @param fit A fit from [bayes_bart()].
#' @param method A string. `"backward"` searches all the variables. `"inclusion"` takes the order of
#'   [variable_inclusion()]. `"inclusion_backward"` searches while holding in the `fixed` most
#'   included.
#' @param fixed A whole number of variables, for `"inclusion_backward"`. `NULL` means 1.
#' @param newdata A data frame to score on, or `NULL` for the training rows. The order is always
#'   found on the training rows.
#' @param folds A whole number of stratified folds, or a vector with a fold label for each row.
#'   `NULL` means 5. With 0 nothing is refitted or held out, and the size is chosen by `r2` alone,
#'   which keeps noise when the signal is weak.
#' @param draws A whole number of posterior draws to use. `NULL` means a tenth of them, from 40 to
#'   400 where there are enough, and at most 100 in the search.
#' @param seed A whole number that fixes the folds and the refits, so that a fit always gives the
#'   same result. `NULL` draws one.
#' @param ... Must be empty.
#' @inheritParams predict.bayesift_model
#' @return A data frame with a row for each `size` from 1; the last is the whole fit. It has the
#'   `variable` that enters, and the mean `r2` with its `lower` and `upper` bounds. Then come the
#'   held-out `elpd` of the [pruned submodel][submodel.bayesift_importance], its difference from the
#'   whole fit's (`elpd_diff` and `elpd_diff_se`), and its `share` of the whole fit's gain over no
#'   variables. The result carries the fit.
#' @seealso [plot.bayesift_importance()]; [select_terms()], whose `path` it can be.
#' @references Quiroga, M., Garay, P. G., Alonso, J. M., Loyola, J. M. and Martin, O. A. (2022).
#'   Bayesian additive regression trees for probabilistic programming.
#'   \doi{10.48550/arXiv.2206.03619}
#' @examples
#' fit <- bayes_bart(count ~ ., bikes, family = "negbin", trees = 50, draws = 100, warmup = 500)
#' importance <- variable_importance(fit)
#' importance
#' plot(importance)
#' @export
variable_importance <- function(
  fit,
  method = c("backward", "inclusion", "inclusion_backward"),
  fixed = NULL,
  ...,
  newdata = NULL,
  folds = NULL,
  level = 0.95,
  draws = NULL,
  seed = 1,
  cores = getOption("mc.cores", 2)
) {
  check_no_dots(...)
  check_bart(fit)
  method <- check_choice(method)
  labels <- variable_labels(fit$design)
  fixed <- fixed_count(method, fixed, length(labels))
  check_number(level, above = 0, below = 1)
  tested <- !is.null(newdata) &&
    all(raw_columns(list(fit$design$response)) %in% names(as_table(newdata, "newdata")))
  if (tested && !is.null(folds)) {
    refuse("Give {.arg folds}, or {.arg newdata} with the response, not both.")
  }
  seed <- resolve_seed(seed)
  folds <- if (!tested) importance_folds(folds, fit, seed)
  default_draws <- min(max(nrow(fit$draws) %/% 10, 40), 400)
  thinned <- thin_draws(fit, check_whole(draws %||% default_draws, min = 2))
  executor <- new_executor(cores, "Pruning trees")

  cases <- weighted_sample(thinned, importance_rows)
  shown <- if (is.null(newdata)) cases else scoring_cases(thinned, newdata)
  searched <- thin_draws(thinned, draws %||% search_draws)
  order <- search_backward(inclusion_order(fit), fixed, r_squared_scorer(searched, cases, executor))
  score <- r_squared_scorer(thinned, shown, executor)
  r2 <- summarize_columns(`colnames<-`(score(order), labels[order]), level)
  table <- cbind(size = seq_along(order), stats::setNames(r2[-3], importance_columns))
  source <- list(
    format = current_format,
    fit = fit,
    order = order,
    r2 = table$r2,
    reference = table[nrow(table), importance_columns[-1]]
  )
  source$scores <- if (tested) {
    score_new_rows(thinned, order, newdata, executor)
  } else if (length(folds) > 0) {
    score_folds(fit, folds, fixed, seed, cores)
  }
  if (method == "inclusion") {
    caution_poor_order(table, utils::head(order, importance_size(source)), score)
  }
  if (!is.null(source$scores)) {
    scores <- importance_scores(source$scores)
    table <- cbind(table, scores[match(table$size, scores$size), -1], row.names = NULL)
  }
  structure(table, class = c("bayesift_importance", "data.frame"), source = source)
}

importance_rows <- 1000
importance_columns <- c("variable", "r2", "lower", "upper")

# Each draw is compared with and without a variable, so a few draws settle the order.
search_draws <- 100

# Past this many variables the search removes several at a time, so its steps grow as log(p).
most_removed_singly <- 30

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
  cases <- model_cases(fit, newdata)
  if (length(cases$y) < 2) {
    refuse("{.arg newdata} needs at least two rows to give a correlation.")
  }
  weighted_sample(fit, importance_rows, cases)
}

inclusion_order <- function(fit) order(-colMeans(split_shares(fit)))

# A function from variables to R2, draws by variables: of those up to each, or of all `without` it.
r_squared_scorer <- function(fit, cases, executor) {
  source <- link_source(fit, cases)
  function(variables, without = FALSE) {
    groups <- match(fit$forest$columns$variable, variables, 0L)
    cpp_pruned_r_squared(source, case_shares(cases), groups, length(variables), without, executor)
  }
}

# Reorders all but the first `fixed` of `kept`. Of equals, the later one is removed first.
search_backward <- function(kept, fixed, score) {
  removed <- integer()
  while (length(kept) > fixed + 1) {
    free <- seq(length(kept), fixed + 1)
    count <- max(min(length(free) %/% 4, length(free) - most_removed_singly), 1)
    least <- free[order(-colMeans(score(kept, without = TRUE))[free])[seq_len(count)]]
    removed <- c(rev(kept[least]), removed)
    kept <- kept[-least]
  }
  c(kept, removed)
}

# A smaller change in R2 than this can hardly be seen in its plot.
r_squared_margin <- 0.01

# The smallest size whose `r2` is within `tolerance` of the last.
sufficient_size <- function(r2, tolerance = r_squared_margin) {
  match(TRUE, r2 >= r2[length(r2)] - tolerance, 0)
}

caution_poor_order <- function(table, kept, score) {
  falls <- table$variable[which(diff(table$r2) < -r_squared_margin) + 1]
  kept <- utils::head(kept, sufficient_size(table$r2))
  enough <- table$r2[nrow(table)] - r_squared_margin
  without <- colMeans(score(kept, without = TRUE))
  needless <- table$variable[which(without >= enough & length(kept) > 1)]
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

# What an importance carries, whatever rows are taken from it: list(fit, order, r2, reference), and
# `scores` unless no rows were held out.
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
  shape <- lengths(source$scores[c("weights", "sizes")], use.names = FALSE) + 0:1
  if (!is.null(source$scores) && !identical(dim(source$scores$elpd), shape)) {
    refuse_damaged("scores")
  }
  source
}

#' @export
as.data.frame.bayesift_importance <- function(x, ...) new_table(c(x), attr(x, "row.names"))

#' @export
print.bayesift_importance <- function(x, digits = 3, ...) {
  table <- as.data.frame(x)
  if (is.null(attr(x, "source")) || nrow(x) == 0) {
    print(table, digits = digits, row.names = FALSE)
    return(invisible(x))
  }
  source <- importance_source(x)
  size <- importance_size(source)
  shown <- utils::head(table, max(most_printed_sizes, size + 5))
  for (column in intersect(names(shown), c("elpd", "elpd_diff", "elpd_diff_se"))) {
    shown[[column]] <- format_elpd(shown[[column]])
  }
  if (!is.null(shown$share)) {
    shown$share <- if (has_gain(compare_sizes(source$scores)$share)) format_share(shown$share)
  }
  print(shown, digits = digits, row.names = FALSE)
  hidden <- nrow(table) - nrow(shown)
  writeLines(c(
    if (hidden > 0) fill_in("... and {hidden} more variable{?s}"),
    "",
    strwrap(describe_importance(source, size), getOption("width"))
  ))
  invisible(x)
}

most_printed_sizes <- 30

describe_importance <- function(source, size) {
  labels <- variable_labels(source$fit$design)[source$order]
  scores <- source$scores
  if (is.null(scores)) {
    return(sprintf(
      "Within %s of the reference's r2 of %.3f at size %d: %s",
      r_squared_margin,
      source$reference$r2,
      size,
      toString(labels[seq_len(size)])
    ))
  }
  rows <- with_commas(length(scores$weights))
  c(
    if (scores$folds > 0) {
      sprintf("The ELPD is from %d refits, with the order found again in each.", scores$folds)
    } else {
      sprintf("The ELPD is that of %s new rows.", rows)
    },
    describe_choice(source, function(size) labels[seq_len(size)], "variables")
  )
}
