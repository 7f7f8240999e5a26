#' Plot a selection
#'
#' Shows each submodel's score, with one standard error either side, against the terms added or
#' their total cost. The dashed line and its band are the reference. The diamond is the submodel
#' that [selected_terms()] chooses.
#'
#' @param x A selection from [select_terms()].
#' @param statistic A string: any statistic of [as.data.frame()][as.data.frame.bayesift_selection].
#' @param relative A flag: plot differences from the reference, whose standard errors are the ones
#'   to judge a size by?
#' @param min_size A whole number: the smallest size to show.
#' @param against A string: `"size"` or `"cost"`. `NULL` means cost if the selection has costs.
#' @param ... Must be empty.
#' @return A ggplot, drawn from `as.data.frame(x, statistics = statistic)`.
#' @examples
#' sel <- select_terms(bayes_glm(Fertility ~ ., swiss))
#' plot(sel)
#' plot(sel, "rmse", relative = TRUE, min_size = 1)
#' @export
plot.bayesift_selection <- function(
  x,
  statistic = "elpd",
  ...,
  relative = FALSE,
  min_size = 0,
  against = NULL
) {
  check_no_dots(...)
  statistic <- check_choice(statistic, names(statistic_table()))
  table <- as.data.frame(x, statistics = statistic)
  against <- against %||% if (is.null(x$costs)) "size" else "cost"
  if (check_choice(against, c("size", "cost")) == "cost" && is.null(x$costs)) {
    refuse("This selection has no costs.", i = "Give {.arg cost} to {.fn select_terms}.")
  }
  reference <- if (check_flag(relative)) list(estimate = 0, se = 0) else attr(table, "reference")
  table <- table[table$size >= check_whole(min_size, max = max(table$size)), ]
  value <- paste0(statistic, if (relative) "_diff")
  se <- paste0(value, "_se")
  label <- paste0(statistic_table()[[statistic]]$label, if (relative) " minus the reference's")
  ggplot2::ggplot(table, ggplot2::aes(.data[[against]], .data[[value]])) +
    reference_band(reference) +
    (if (nrow(table) > 1) ggplot2::geom_line(colour = plot_colours[["main"]], alpha = 0.5)) +
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data[[value]] - .data[[se]], ymax = .data[[value]] + .data[[se]]),
      colour = plot_colours[["main"]],
      size = 0.3
    ) +
    ggplot2::geom_point(
      data = table[table$size == choose_size(x)$size, ],
      colour = plot_colours[["accent"]],
      shape = 18,
      size = 5
    ) +
    submodel_axis(table, against) +
    ggplot2::labs(y = label, caption = "Dashed: the reference. Diamond: the submodel to keep.")
}

reference_band <- function(reference) {
  list(
    ggplot2::annotate(
      "rect",
      xmin = -Inf,
      xmax = Inf,
      ymin = reference$estimate - reference$se,
      ymax = reference$estimate + reference$se,
      fill = "grey50",
      alpha = 0.2
    ),
    ggplot2::geom_hline(yintercept = reference$estimate, linetype = "dashed", colour = "grey40")
  )
}

# Against cost, the terms go on a second axis, and those that share a cost share a label.
submodel_axis <- function(table, against) {
  labels <- ifelse(table$size == 0, table$term, paste("+", table$term))
  breaks <- unique(table[[against]])
  labels <- vapply(split(labels, match(table[[against]], breaks)), paste, "", collapse = " ")
  labels <- unname(ifelse(nchar(labels) > 36, paste0(substr(labels, 1, 33), "..."), labels))
  guide <- ggplot2::guide_axis(angle = if (against == "size") 45 else 90, check.overlap = TRUE)
  if (against == "size") {
    return(ggplot2::scale_x_continuous("Term added", breaks, NULL, labels = labels, guide = guide))
  }
  terms <- ggplot2::dup_axis(name = NULL, breaks = breaks, labels = labels, guide = guide)
  ggplot2::scale_x_continuous("Total cost", sec.axis = terms)
}

#' @rdname term_stability
#' @export
plot.bayesift_stability <- function(x, ...) {
  check_no_dots(...)
  sizes <- unique(x$size)
  ggplot2::ggplot(x, ggplot2::aes(.data$size, .data$term, fill = .data$proportion)) +
    ggplot2::geom_tile(colour = "grey85") +
    ggplot2::scale_fill_gradient(
      low = "white",
      high = plot_colours[["main"]],
      limits = c(0, 1),
      breaks = 0:2 / 2
    ) +
    ggplot2::scale_x_continuous(
      breaks = if (length(sizes) > 20) pretty(sizes) else sizes,
      expand = c(0, 0)
    ) +
    ggplot2::scale_y_discrete(limits = rev(unique(x$term)), expand = c(0, 0)) +
    ggplot2::labs(x = "Size", y = NULL, fill = "Share of folds")
}
