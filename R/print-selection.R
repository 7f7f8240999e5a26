#' Print a selection
#'
#' Shows how the selection was made, the score of each size, which terms to keep, and what is lost
#' by keeping only those.
#'
#' @param x,object A selection from [select_terms()].
#' @param ... Ignored by `print()`; passed by `summary()` to
#'   [as.data.frame()][as.data.frame.bayesift_selection].
#' @return `print()` gives `x`, invisibly. `summary()` gives the data frame of scores.
#' @examples
#' select_terms(bayes_glm(Fertility ~ ., swiss))
#' @export
print.bayesift_selection <- function(x, ...) {
  table <- as.data.frame(x)
  chosen <- choose_size(x)
  reference <- attr(table, "reference")
  facts <- c(
    Reference = sprintf(
      "%s (%s), ELPD %.1f (se %.1f)",
      model_title(x$reference),
      x$reference$family$label,
      reference$estimate,
      reference$se
    ),
    Search = describe_search(x),
    Validation = describe_validation(x$validation, x$search != "path")
  )
  writeLines(c("Selection of terms by projection", wrap_facts(facts), ""))
  writeLines(format_sizes(table, chosen$size))
  advice <- c(describe_choice(x, table, chosen), describe_doubts(x, table, chosen))
  writeLines(c("", strwrap(advice, getOption("width"))))
  invisible(x)
}

#' @rdname print.bayesift_selection
#' @export
summary.bayesift_selection <- function(object, ...) as.data.frame(object, ...)

wrap_facts <- function(facts) {
  heads <- format(paste0(names(facts), ": "))
  margin <- strrep(" ", nchar(heads[1]))
  wrap <- function(text, head) {
    strwrap(text, getOption("width") - nchar(head), initial = head, prefix = margin)
  }
  unlist(Map(wrap, facts, heads), use.names = FALSE)
}

format_sizes <- function(table, size) {
  right <- function(head, cells) format(c(head, cells), justify = "right")
  scores <- table[c("elpd", "elpd_se", "elpd_diff", "elpd_diff_se")]
  columns <- c(
    list(right("size", table$size), format(c("term", table$term))),
    if (!is.null(table$cost)) list(right("cost", format(table$cost))),
    Map(right, names(scores), lapply(scores, function(x) sprintf("%.1f", round(x, 1) + 0)))
  )
  paste0(do.call(paste, c(columns, sep = "  ")), c("", ifelse(table$size == size, "  <- keep", "")))
}

describe_search <- function(x) {
  kind <- c(forward = "forward", l1 = "L1", path = "none, as the path was given")[[x$search]]
  paste(
    c(
      kind,
      if (!is.null(x$costs) && x$search != "path") "by gain for cost",
      if (is_cut_short(x)) sprintf("to %d of %d terms", length(x$order), length(x$units)),
      if (x$forced > 0) sprintf("with the first %d forced in", x$forced),
      if (x$penalty > 0) paste("with penalty", format(x$penalty))
    ),
    collapse = ", "
  )
}

describe_validation <- function(facts, searched) {
  method <- if (!searched && facts$method == "none") "loo" else facts$method
  repeated <- if (!searched) {
    ""
  } else if (method == "loo" && facts$folds < facts$rows) {
    sprintf(", with the search repeated in %d folds of them", facts$folds)
  } else {
    ", with the search repeated in every fold"
  }
  rows <- paste(with_commas(facts$rows), if (facts$rows == 1) "row" else "rows")
  done <- switch(
    method,
    loo = paste0("leave-one-out (PSIS-LOO) over ", rows, repeated),
    kfold = paste0("K-fold over ", rows, ", by ", facts$folds, " refits", repeated),
    test = paste("a test set of", rows),
    none = "none for the search, which saw every row, so the leave-one-out scores are optimistic"
  )
  if (facts$high == 0) {
    return(done)
  }
  outcome <- if (method == "kfold") {
    "which ruled out importance sampling"
  } else if (facts$refits > 0) {
    "and got an exact refit"
  } else {
    "so the scores may be too optimistic"
  }
  paste(done, fill_in("({facts$high} row{?s} had a high Pareto k,"), paste0(outcome, ")"))
}

describe_choice <- function(x, table, chosen) {
  terms <- term_labels(x$scope$design)[x$steps[[chosen$size + 1]]]
  row <- table[chosen$size + 1, ]
  c(
    if (length(terms) == 0) "Keep no terms." else paste0("Keep ", toString(terms), "."),
    if (chosen$met) {
      "This is the smallest submodel within one standard error (or 4) of the reference's ELPD and
       within two (or 4) of the best submodel's."
    } else {
      "The rule was not met: no submodel matches the reference. This is the smallest within two
       standard errors (or 4) of the best submodel's ELPD."
    },
    sprintf(
      "It %s %.1f (se %.1f) in ELPD against the reference.",
      if (row$elpd_diff > 0) "gains" else "loses",
      abs(row$elpd_diff),
      row$elpd_diff_se
    )
  )
}

describe_doubts <- function(x, table, chosen) {
  beaten <- any(table$elpd_diff > pmax(2 * table$elpd_diff_se, elpd_margin, na.rm = TRUE))
  own_terms <- all(term_labels(x$scope$design) %in% term_labels(x$reference$design))
  linear <- own_terms && coefficient_count(x$reference) > 0
  shrunk <- has_prior(x$reference$priors, shrinkage_kinds)
  c(
    if (!chosen$met && is_cut_short(x)) "A larger `max_terms` may reach the reference.",
    if (!chosen$met && !linear) "Splines, factors or interactions in `scope` may close the gap.",
    if (beaten) {
      paste(
        "A submodel clearly beats the reference, so the reference overfits.",
        if (linear && !shrunk) "Refit it with prior_horseshoe()."
      )
    },
    if (x$search == "path" && x$validation$method != "test") {
      "The scores do not allow for a path that was chosen on these same rows."
    }
  )
}
