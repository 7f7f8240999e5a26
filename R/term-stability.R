#' How much the order of terms varies between folds
#'
#' A validated selection repeats its search in every fold. A term that enters early in some folds
#' and late in others is one that slightly different data would not have chosen. Leave-one-out folds
#' differ by one row, so they agree far more than new data sets would: K-fold is the sterner test.
#'
#' @param x A selection from [select_terms()], or for `plot()` its stability.
#' @param ... Must be empty.
#' @return A data frame with a `plot()` method: `term`, `size`, and the `proportion` of folds that
#'   have the term in by that size. Terms come in their order of entry on the whole data. Those that
#'   no search reached are left out.
#' @examples
#' sel <- select_terms(bayes_glm(mpg ~ ., mtcars), folds = 5, seed = 1)
#' head(term_stability(sel))
#' plot(term_stability(sel))
#' @export
term_stability <- function(x) {
  if (is.null(check_selection(x)$folds)) {
    refuse(
      "This selection did not repeat a search in folds, so it has no stability.",
      i = "Select with no {.arg path}, and with leave-one-out or K-fold validation."
    )
  }
  sizes <- seq_along(x$order)
  orders <- matrix(as.integer(unlist(x$folds$orders)), length(sizes))
  units <- unique(c(x$order, t(orders)))
  entries <- tapply(
    rep(x$folds$votes, each = length(sizes)),
    list(factor(row(orders), sizes), factor(orders, units)),
    sum,
    default = 0
  )
  shares <- as.double(apply(entries, 2, cumsum)) / sum(x$folds$votes)
  table <- data.frame(
    term = rep(as.character(x$units[units]), each = length(sizes)),
    size = rep(sizes, length(units)),
    proportion = round(shares, 12)
  )
  structure(table, class = c("bayesift_stability", "data.frame"))
}
