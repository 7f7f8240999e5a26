#' Print a selection
#'
#' Shows how the selection was made, the score of each size, which terms to keep, and what is lost
#' by keeping only those. [selected_terms()] gives the exact rule.
#'
#' One size is seldom clearly right, so it also gives the sizes that the data can't tell apart:
#' those within two standard errors, or within 4, of the best one's ELPD. Other folds or other data
#' could choose any of them. Last comes the smallest submodel with 80% of the reference's gain.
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
  advice <- c(
    describe_choice(x, function(size) step_labels(x, size), "terms"),
    describe_doubts(x, table, chosen)
  )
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
    lines <- strwrap(text, getOption("width") - nchar(head))
    paste0(c(head, rep(margin, length(lines) - 1)), lines)
  }
  unlist(Map(wrap, facts, heads), use.names = FALSE)
}

format_sizes <- function(table, size) {
  right <- function(head, cells) format(c(head, cells), justify = "right")
  scores <- table[c("elpd", "elpd_se", "elpd_diff", "elpd_diff_se")]
  columns <- c(
    list(right("size", table$size), format(c("term", table$term))),
    if (!is.null(table$cost)) list(right("cost", format(table$cost))),
    Map(right, names(scores), lapply(scores, format_elpd)),
    if (has_gain(table$share)) list(right("share", format_share(table$share)))
  )
  paste0(do.call(paste, c(columns, sep = "  ")), c("", ifelse(table$size == size, "  <- keep", "")))
}

format_elpd <- function(x) sprintf("%.1f", round(x, 1) + 0)

format_share <- function(x) ifelse(is.na(x), "NA", sprintf("%.0f%%", round(100 * x) + 0))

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
  repeats <- if (isTRUE(facts$repeats > 1)) sprintf(" in each of %d random splits", facts$repeats)
  done <- switch(
    method,
    loo = paste0("leave-one-out (PSIS-LOO) over ", rows, repeated),
    kfold = paste0("K-fold over ", rows, ", by ", facts$folds, " refits", repeats, repeated),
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

# `x` is as for choose_size(). `labels_of(size)` names what a size holds, which `noun` is.
describe_choice <- function(x, labels_of, noun) {
  chosen <- choose_size(x)
  row <- compare_sizes(x$scores)[chosen$sizes == chosen$size, ]
  kept <- labels_of(chosen$size)
  rule <- if (chosen$met) {
    "This is the smallest submodel that predicts about as well as the reference, and is not clearly
     worse than the best submodel."
  } else {
    "The rule was not met: every submodel predicts worse than the reference. This is the smallest
     that is not clearly worse than the best submodel."
  }
  loss <- sprintf(
    "It %s %.1f (se %.1f) in ELPD against the reference.",
    if (row$elpd_diff > 0) "gains" else "loses",
    abs(row$elpd_diff),
    row$elpd_diff_se
  )
  c(
    sprintf("Keep %s.", if (length(kept) == 0) paste("no", noun) else toString(kept)),
    paste(c(rule, if (!isTRUE(abs(row$elpd_diff) < elpd_rounding)) loss), collapse = " "),
    if (chosen$outliers > 0) {
      fill_in(
        "{chosen$outliers} outlying row{?s} would have hidden what all the others show, so the
         choice lets no row lose more than {outlier_loss} against size 0. The table counts every
         loss in full. Check the response for errors or long tails."
      )
    },
    describe_ties(chosen),
    if (chosen$size > 0 && has_gain(chosen$shares)) describe_most_gain(x, labels_of)
  )
}

describe_ties <- function(chosen) {
  tied <- chosen$sizes[chosen$near_best]
  if (length(tied) == 1) {
    return(if (length(chosen$sizes) > 1) sprintf("Size %d is clearly the best.", tied))
  }
  gapless <- all(diff(which(chosen$near_best)) == 1)
  sprintf(
    "The data can't tell apart %s %d to %d: none is clearly worse than the best, size %d.",
    if (gapless) "sizes" else sprintf("%d of the sizes from", length(tied)),
    min(tied),
    max(tied),
    chosen$best
  )
}

describe_most_gain <- function(x, labels_of) {
  most <- choose_size(x, share = most_of_the_gain)
  share <- format_share(most$shares[most$sizes == most$size])
  if (!most$met) {
    return(sprintf("No submodel has more than %s of the reference's gain over size 0.", share))
  }
  sprintf(
    "The smallest with most of the reference's gain over size 0 is size %d, with %s: %s.",
    most$size,
    share,
    toString(labels_of(most$size))
  )
}

# A needless column costs any model about half a unit of ELPD. That is overfitting worth a remedy
# only when it comes to this much a row, as it does with one such column for every 25 rows.
overfitting_margin <- 0.02

describe_doubts <- function(x, table, chosen) {
  margin <- max(elpd_margin, overfitting_margin * sum(x$scores$weights))
  beaten <- any(table$elpd_diff > pmax(2 * table$elpd_diff_se, margin, na.rm = TRUE))
  own_terms <- all(term_labels(x$scope$design) %in% term_labels(x$reference$design))
  linear <- own_terms && coefficient_count(x$reference) > 0
  failed <- x$validation$failed %||% 0
  c(
    if (!chosen$met && is_cut_short(x)) "A larger `max_terms` may reach the reference.",
    if (!chosen$met && !linear) "Splines, factors or interactions in `scope` may close the gap.",
    if (beaten) describe_overfitting(x$reference, linear),
    if (failed > 0) {
      fill_in(
        "{with_commas(failed)} {cli::qty(failed)}projection{?s} did not converge, so the order and
         the scores may be off. Look for extreme values, or give a small `penalty`."
      )
    },
    if (x$search == "path" && x$validation$method != "test") {
      "The scores do not allow for a path that was chosen on these same rows."
    }
  )
}

describe_overfitting <- function(reference, linear) {
  if (!linear || has_prior(reference$priors, shrinkage_kinds)) {
    return("A submodel predicts clearly better than the reference.")
  }
  paste(
    "A submodel clearly beats the reference, so the reference overfits.",
    if (inherits(reference, "bayesift_external")) {
      "If it has no shrinkage prior, such as the horseshoe, refit it with one."
    } else {
      "Refit it by bayes_glm() with `prior = prior_horseshoe()`."
    }
  )
}
