#' How often BART splits on each variable
#'
#' A variable's inclusion is its share of a draw's splits. It is quick to compute but blunt: with
#' many trees, spare splits fall on useless variables too, unless the fit is `sparse`.
#' [variable_importance()] measures what each variable adds to the predictions.
#'
#' @param fit A fit from [bayes_bart()].
#' @param level A number between 0 and 1: the probability inside the central interval.
#' @param x The result of `variable_inclusion()`.
#' @param max_variables A whole number: the most variables to draw.
#' @param ... Must be empty.
#' @return A data frame of `variable`, `inclusion` (the posterior mean, which sums to 1), `lower`
#'   and `upper`, from the most included to the least. Splits that leave one side without training
#'   rows are not counted. In the plot, the dashed line is an equal share.
#' @examples
#' fit <- bayes_bart(mpg ~ ., mtcars, trees = 20, draws = 250)
#' inclusion <- variable_inclusion(fit)
#' inclusion
#' plot(inclusion)
#' @export
variable_inclusion <- function(fit, level = 0.95) {
  check_bart(fit)
  check_number(level, above = 0, below = 1)
  shares <- split_shares(fit)
  summaries <- summarize_columns(`colnames<-`(shares, variable_labels(fit$design)), level)
  table <- stats::setNames(summaries[-3], c("variable", "inclusion", "lower", "upper"))
  table <- table[order(-table$inclusion), ]
  structure(`rownames<-`(table, NULL), class = c("bayesift_inclusion", "data.frame"))
}

# Draws by variables. Draws with no split are left out; if that is all of them, shares are equal.
split_shares <- function(fit) {
  uses <- cpp_count_splits(link_source(fit, sampled_cases(fit, 1)))
  uses <- t(rowsum(uses, fit$forest$columns$variable))
  totals <- rowSums(uses)
  if (any(totals > 0)) (uses / totals)[totals > 0, , drop = FALSE] else uses + 1 / ncol(uses)
}

#' @rdname variable_inclusion
#' @export
plot.bayesift_inclusion <- function(x, max_variables = 30, ...) {
  check_no_dots(...)
  table <- utils::head(as.data.frame(x), check_whole(max_variables, min = 1))
  table$variable <- factor(table$variable, rev(table$variable))
  ggplot2::ggplot(table, ggplot2::aes(.data$inclusion, .data$variable)) +
    ggplot2::geom_vline(
      xintercept = 1 / nrow(x),
      linetype = "dashed",
      colour = plot_colours[["accent"]]
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      colour = plot_colours[["main"]]
    ) +
    ggplot2::geom_point(colour = plot_colours[["main"]], size = 2) +
    ggplot2::expand_limits(x = 0) +
    ggplot2::labs(x = "Share of splits", y = NULL, caption = hidden_caption(nrow(table), nrow(x)))
}

hidden_caption <- function(shown, total, noun = "variables") {
  if (shown < total) sprintf("The first %d of %d %s", shown, total, noun)
}
