#' Plot a variable importance
#'
#' @param x The result of [variable_importance()].
#' @param type A string. `"r2"` draws each size against the reference's line and band. `"elpd"`
#'   draws the held-out difference from the whole fit, with one standard error each way, as
#'   [for a selection][plot.bayesift_selection]. In both, a diamond marks the size to keep.
#'   `"predictions"` draws each size's pruned posterior means against the whole fit's, on the link
#'   scale, at up to 500 training rows.
#' @param sizes A vector of whole numbers: the sizes to draw. `NULL` means the first 30, or the
#'   first 6 for `"predictions"`.
#' @param ... Must be empty.
#' @return A ggplot, whose `data` is what it draws.
#' @examples
#' fit <- bayes_bart(mpg ~ wt + hp + qsec + gear, mtcars, trees = 50, draws = 250)
#' importance <- variable_importance(fit)
#' plot(importance)
#' plot(importance, type = "elpd")
#' plot(importance, type = "predictions")
#' @export
plot.bayesift_importance <- function(x, type = c("r2", "elpd", "predictions"), sizes = NULL, ...) {
  check_no_dots(...)
  source <- importance_source(x)
  type <- check_choice(type)
  sizes <- sizes %||% utils::head(x$size, if (type == "predictions") 6 else 30)
  if (length(sizes) == 0 || !all(sizes %in% x$size)) {
    refuse("{.arg sizes} must be among {x$size}, not {describe_value(sizes)}.")
  }
  table <- as.data.frame(x)[x$size %in% sizes, ]
  table$label <- paste0(ifelse(table$size > 1, "+ ", ""), table$variable)
  table$label <- factor(table$label, table$label)
  if (type == "predictions") {
    return(plot_pruned_predictions(source, table))
  }
  caption <- hidden_caption(nrow(table), length(source$order))
  kept <- importance_size(source)
  table$meets_rule <- TRUE
  if (type == "r2") {
    label <- expression(R^2 ~ "with the whole fit")
    caption <- paste(c(describe_kept(kept, sizes), caption), collapse = " ")
    return(plot_sizes(table, "r2", source$reference, kept, label, caption))
  }
  if (is.null(table$elpd)) {
    refuse(
      "An ELPD needs {.arg folds}, or {.arg newdata} with the response, in
       {.fn variable_importance}."
    )
  }
  if (!is.null(source$scores)) {
    chosen <- choose_size(source)
    table$meets_rule <- table$size %in% chosen$sizes[chosen$meets]
    caption <- rule_caption(c(if (!kept %in% sizes) describe_kept(kept, sizes), caption))
  }
  table <- table[!is.na(table$elpd), ]
  table[c("lower", "upper")] <- table$elpd_diff + outer(table$elpd_diff_se, c(-1, 1))
  label <- "ELPD less that of the whole fit"
  plot_sizes(table, "elpd_diff", c(0, -elpd_margin, 0), kept, label, caption)
}

describe_kept <- function(kept, sizes) {
  if (kept %in% sizes) "Diamond: the size to keep." else fill_in("Keep {kept} variable{?s}.")
}

# Sizes run downwards, which keeps long names readable. `reference` is a line and its band's ends.
plot_sizes <- function(table, column, reference, kept, label, caption) {
  line <- ggplot2::geom_line(colour = plot_colours[["main"]], alpha = 0.4, orientation = "y")
  ggplot2::ggplot(table, ggplot2::aes(.data[[column]], .data$label, group = 1)) +
    ggplot2::scale_y_discrete(limits = rev(levels(table$label))) +
    ggplot2::annotate(
      "rect",
      xmin = reference[[2]],
      xmax = reference[[3]],
      ymin = -Inf,
      ymax = Inf,
      fill = plot_colours[["accent"]],
      alpha = 0.15
    ) +
    ggplot2::geom_vline(
      xintercept = reference[[1]],
      linetype = "dashed",
      colour = plot_colours[["accent"]]
    ) +
    (if (nrow(table) > 1) line) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      colour = plot_colours[["main"]]
    ) +
    ggplot2::geom_point(
      ggplot2::aes(fill = .data$meets_rule),
      colour = plot_colours[["main"]],
      shape = 21,
      size = 2
    ) +
    chosen_point(table[table$size == kept, ]) +
    rule_fill() +
    ggplot2::labs(x = label, y = NULL, caption = caption) +
    row_label_size(nrow(table))
}

plot_pruned_predictions <- function(source, sizes) {
  fit <- thin_draws(source$fit, 400)
  cases <- weighted_sample(fit, 500)
  variables <- fit$forest$columns$variable
  link_means <- function(size) {
    fit$forest$columns$variable[!variables %in% source$order[seq_len(size)]] <- NA
    case_moments(fit, cases, "link")$estimate
  }
  table <- data.frame(
    size = rep(sizes$size, each = length(cases$y)),
    label = rep(sizes$label, each = length(cases$y)),
    reference = link_means(length(source$order)),
    submodel = unlist(lapply(sizes$size, link_means))
  )
  ggplot2::ggplot(table, ggplot2::aes(.data$reference, .data$submodel)) +
    ggplot2::geom_point(colour = plot_colours[["main"]], alpha = 0.4, size = 0.8) +
    ggplot2::geom_abline(linetype = "dashed", colour = plot_colours[["accent"]]) +
    ggplot2::facet_wrap("label") +
    ggplot2::labs(x = "Linear predictor of the whole fit", y = "Linear predictor of pruned trees")
}
