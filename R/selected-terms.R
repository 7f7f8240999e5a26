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
#' If no size meets `"projpred"` or `"kulprit"`, the best is taken, with a message.
#'
#' @param x A selection from [select_terms()], or a result of [variable_importance()].
#' @param rule A string: the rule that chooses the size.
#' @param ... Must be empty.
#' @return A character vector of terms, in order of entry. A group gives all its terms.
#' @examples
#' sel <- select_terms(bayes_glm(Fertility ~ ., swiss))
#' selected_terms(sel)
#' selected_terms(sel, rule = "best")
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
  ...
) {
  check_no_dots(...)
  size <- announced_size(check_selection(x), check_choice(rule))
  term_labels(x$scope$design)[x$steps[[size + 1]]]
}

# Smaller differences in ELPD than this say little, whatever their standard error.
elpd_margin <- 4

# Whether each submodel is within `errors` standard errors, or within `margin`, of column `other`.
within_reach <- function(scores, other, errors, margin = elpd_margin) {
  submodels <- scores$elpd[, -ncol(scores$elpd), drop = FALSE]
  gaps <- elpd_estimates(submodels - scores$elpd[, other], scores$weights)
  gaps[, "Estimate"] >= -pmax(errors * gaps[, "SE"], margin, 1e-6, na.rm = TRUE)
}

near_reference <- function(scores, errors = 1, margin = elpd_margin) {
  within_reach(scores, ncol(scores$elpd), errors, margin)
}

# Returns list(size, met).
choose_size <- function(selection, rule = "default") {
  scores <- selection$scores
  elpd <- utils::head(colSums(scores$elpd * scores$weights), -1)
  allowed <- seq_along(elpd) > selection$forced
  best <- which.max(ifelse(allowed, elpd, -Inf))
  fallback <- if (rule == "default") within_reach(scores, best, 2) else seq_along(elpd) == best
  meets <- allowed &
    switch(
      rule,
      default = near_reference(scores) & fallback,
      projpred = near_reference(scores, margin = 0),
      kulprit = near_reference(scores, errors = 0),
      best = fallback
    )
  list(size = which(if (any(meets)) meets else allowed & fallback)[1] - 1L, met = any(meets))
}

# Whether a search stopped before it had tried every term.
is_cut_short <- function(selection) length(selection$order) < length(selection$units)

# The size by `rule`, with a message if a longer search or another rule might do better.
announced_size <- function(selection, rule) {
  chosen <- choose_size(selection, rule)
  if (!chosen$met && (rule != "default" || is_cut_short(selection))) {
    note(
      "The rule was not met: no submodel up to size {length(selection$steps) - 1} matches the
       reference. Taking size {chosen$size}.",
      i = if (is_cut_short(selection)) "A larger {.arg max_terms} may reach it."
    )
  }
  chosen$size
}
