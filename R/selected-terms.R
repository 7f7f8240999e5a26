#' The terms worth keeping
#'
#' Chooses the smallest submodel that is good enough, by its validated ELPD. Standard errors here
#' are those of the difference between two models.
#'
#' * `"default"`: the submodel must be within one standard error, or within 4, of the reference;
#'   and within two standard errors, or within 4, of the best submodel. The second condition matters
#'   when the reference overfits. If no size meets both, the second alone decides.
#' * `"projpred"`: within one standard error of the reference.
#' * `"kulprit"`: within 4 of the reference.
#' * `"best"`: the highest ELPD.
#'
#' The rules ask whether a loss can be detected, so with many rows they keep terms that add little.
#' `share` asks whether it is large: 0.9 takes the smallest submodel with nine tenths of the
#' reference's gain in ELPD over size 0. If the reference gains nothing, that is size 0.
#'
#' One wild response can cost a good submodel as much as all the other rows gain, and so swell the
#' standard errors that size 0 passes. `"default"` and `share` check for this, by letting no row
#' score more than 10 below its score at size 0. If the size chosen then lacks over a fifth of the
#' best one's gain, by more than two standard errors, they use the limited scores instead, and the
#' printout says so.
#'
#' If no size meets `"projpred"`, `"kulprit"` or `share`, the best is taken, with a message.
#'
#' @param x A selection from [select_terms()], or a result of [variable_importance()].
#' @param rule A string: the rule that chooses the size.
#' @param share A number above 0 and at most 1, in place of `rule`: the part of the reference's gain
#'   to attain.
#' @param ... Must be empty.
#' @return A character vector of terms, in order of entry. A group gives all its terms.
#' @examples
#' sel <- select_terms(bayes_glm(Fertility ~ ., swiss))
#' selected_terms(sel)
#' selected_terms(sel, rule = "best")
#' selected_terms(sel, share = 0.8)
#' @export
selected_terms <- function(x, ...) UseMethod("selected_terms")

#' @export
selected_terms.default <- function(x, ...) {
  refuse(
    "{.arg x} must be a result of {.fn select_terms} or {.fn variable_importance}, not
     {describe_value(x)}."
  )
}

#' @rdname selected_terms
#' @export
selected_terms.bayesift_selection <- function(
  x,
  rule = c("default", "projpred", "kulprit", "best"),
  ...,
  share = NULL
) {
  check_no_dots(...)
  check_one_of(rule = if (!missing(rule)) rule, share = share)
  size <- announced_size(check_selection(x), check_choice(rule), share)
  step_labels(x, size)
}

step_labels <- function(selection, size) {
  term_labels(selection$scope$design)[selection$steps[[size + 1]]]
}

size_rules <- c("default", "projpred", "kulprit", "best")

# Refuses more than one of the named arguments.
check_one_of <- function(...) {
  given <- names(Filter(Negate(is.null), list(...)))
  if (length(given) > 1) {
    refuse("Give {.arg {given[1]}} or {.arg {given[2]}}, not both.")
  }
}

# Smaller differences in ELPD than this say little, whatever their standard error.
elpd_margin <- 4

# Models that are the same differ by less than this.
elpd_rounding <- 1e-6

# Whether each submodel is within `errors` standard errors, or within `margin`, of column `other`.
within_reach <- function(scores, other, errors, margin = elpd_margin) {
  submodels <- scores$elpd[, -ncol(scores$elpd), drop = FALSE]
  gaps <- elpd_estimates(submodels - scores$elpd[, other], scores$weights)
  gaps[, "Estimate"] >= -pmax(errors * gaps[, "SE"], margin, elpd_rounding, na.rm = TRUE)
}

near_reference <- function(scores, errors = 1, margin = elpd_margin) {
  within_reach(scores, ncol(scores$elpd), errors, margin)
}

# A row for each submodel: its ELPD, the difference from the reference's, and its `share` of the
# reference's gain over the first submodel. Where there is no gain, to match it is to have it all.
compare_sizes <- function(scores) {
  last <- ncol(scores$elpd)
  gaps <- elpd_estimates(scores$elpd[, -last, drop = FALSE] - scores$elpd[, last], scores$weights)
  gain <- -gaps[1, "Estimate"]
  matches <- gaps[, "Estimate"] >= -elpd_rounding
  data.frame(
    elpd = colSums(scores$elpd * scores$weights)[-last],
    elpd_diff = gaps[, "Estimate"],
    elpd_diff_se = gaps[, "SE"],
    share = if (isTRUE(gain > elpd_rounding)) 1 + gaps[, "Estimate"] / gain else as.double(matches),
    row.names = NULL
  )
}

# Under normal noise, a row must lie about five standard deviations out to lose this much.
outlier_loss <- 10

# `x` is a selection or an importance's source: it has `scores`, and may have terms `forced` in.
# Returns what apply_rule() does, and the count of `outliers` whose loss it had to limit.
choose_size <- function(x, rule = "default", share = NULL) {
  scores <- x$scores
  forced <- x$forced %||% 0
  limit <- scores$elpd[, 1] - outlier_loss
  outliers <- if (rule == "default") sum(rowSums(scores$elpd < limit) > 0) else 0
  limited <- if (outliers > 0) `$<-`(scores, "elpd", pmax(scores$elpd, limit))
  if (outliers > 0 && misses_gain(limited, apply_rule(scores, forced, rule))) {
    return(c(apply_rule(limited, forced, rule, share), outliers = outliers))
  }
  c(apply_rule(scores, forced, rule, share), outliers = 0)
}

most_of_the_gain <- 0.8

# By these `scores`, is the `chosen` size clearly without most of the best one's gain?
misses_gain <- function(scores, chosen) {
  elpd <- compare_sizes(scores)$elpd
  at <- match(chosen$size, chosen$sizes)
  elpd[at] - elpd[1] < most_of_the_gain * (max(elpd) - elpd[1]) &&
    !within_reach(scores, which.max(elpd), 2)[at]
}

# Returns the `size`, whether the rule was `met`, and the `best` size; then the `sizes` that were
# scored, and for each its `shares` and whether it `meets` the rule and is `near_best`.
apply_rule <- function(scores, forced, rule, share = NULL) {
  table <- compare_sizes(scores)
  sizes <- scores$sizes %||% (seq_len(nrow(table)) - 1L)
  allowed <- sizes >= forced
  best <- which.max(ifelse(allowed, table$elpd, -Inf))
  near_best <- allowed & within_reach(scores, best, 2)
  rule <- if (is.null(share)) rule else "share"
  fallback <- if (rule == "default") near_best else seq_along(sizes) == best
  meets <- allowed &
    switch(
      rule,
      default = near_reference(scores) & near_best,
      projpred = near_reference(scores, margin = 0),
      kulprit = near_reference(scores, errors = 0),
      best = fallback,
      share = table$share >= check_share(share) - elpd_rounding
    )
  list(
    size = sizes[if (any(meets)) meets else fallback][1],
    met = any(meets),
    best = sizes[best],
    sizes = sizes,
    shares = table$share,
    meets = meets,
    near_best = near_best
  )
}

# Whether the reference gains over size 0, given the `shares` of all sizes.
has_gain <- function(shares) isTRUE(shares[1] == 0)

check_share <- function(share) {
  if (!is.numeric(share) || length(share) != 1 || !isTRUE(share > 0 && share <= 1)) {
    refuse("{.arg share} must be a number above 0 and at most 1, not {describe_value(share)}.")
  }
  share
}

# Whether a search stopped before it had tried every term.
is_cut_short <- function(selection) length(selection$order) < length(selection$units)

# The size by `rule`, with a message if a longer search or another rule might do better.
announced_size <- function(selection, rule, share = NULL) {
  chosen <- choose_size(selection, rule, share)
  if (!chosen$met && (rule != "default" || !is.null(share) || is_cut_short(selection))) {
    aim <- if (is.null(share)) "matches the reference" else "has that share of the reference's gain"
    note(
      "The rule was not met: no submodel up to size {length(selection$steps) - 1} {aim}. Taking size
       {chosen$size}.",
      i = if (is_cut_short(selection)) "A larger {.arg max_terms} may reach it."
    )
  }
  chosen$size
}
