#' Plot a selection
#'
#' Shows each submodel's score against the terms added or their total cost, with what the rule of
#' [selected_terms()] uses. The dashed line is the reference. A bar is one standard error either
#' side, of the *difference* from the reference, and for the ELPD the band reaches 4 below the
#' line. A point is filled if it meets the rule: its bar reaches the line or it lies in the band,
#' and it is not clearly worse than the best submodel. The diamond is the submodel to keep.
#'
#' @param x A selection from [select_terms()].
#' @param statistic A string: any statistic of [as.data.frame()][as.data.frame.bayesift_selection].
#' @param relative A flag: subtract the reference's score?
#' @param min_size,max_size Whole numbers: the smallest and largest sizes to show. By default a long
#'   search is shown for 50 sizes, or to 5 past the size to keep.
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
  max_size = NULL,
  against = NULL
) {
  check_no_dots(...)
  statistic <- check_choice(statistic, names(statistic_table()))
  table <- as.data.frame(x, statistics = statistic)
  against <- against %||% if (is.null(x$costs)) "size" else "cost"
  if (check_choice(against, c("size", "cost")) == "cost" && is.null(x$costs)) {
    refuse("This selection has no costs.", i = "Give {.arg cost} to {.fn select_terms}.")
  }
  reference <- if (check_flag(relative)) 0 else attr(table, "reference")$estimate
  chosen <- choose_size(x)
  table$meets_rule <- chosen$meets
  largest <- max(table$size)
  min_size <- check_whole(min_size, max = largest)
  max_size <- check_whole(max_size %||% max(min_size + 50, chosen$size + 5), min = min_size)
  table <- table[table$size >= min_size & table$size <= max_size, ]
  value <- paste0(statistic, if (relative) "_diff")
  se <- paste0(statistic, "_diff_se")
  label <- paste0(statistic_table()[[statistic]]$label, if (relative) " minus the reference's")
  margin <- elpd_margin * switch(statistic, elpd = 1, mlpd = 1 / sum(x$scores$weights), 0)
  ggplot2::ggplot(table, ggplot2::aes(.data[[against]], .data[[value]])) +
    reference_band(reference, margin) +
    (if (nrow(table) > 1) ggplot2::geom_line(colour = plot_colours[["main"]], alpha = 0.5)) +
    ggplot2::geom_pointrange(
      ggplot2::aes(
        ymin = .data[[value]] - .data[[se]],
        ymax = .data[[value]] + .data[[se]],
        fill = .data$meets_rule
      ),
      colour = plot_colours[["main"]],
      shape = 21,
      size = 0.35,
      stroke = 0.6
    ) +
    chosen_point(table[table$size == chosen$size, ]) +
    rule_fill() +
    submodel_axis(table, against, chosen$size) +
    ggplot2::labs(
      y = label,
      caption = rule_caption(if (max_size < largest) sprintf("Sizes run to %d.", largest))
    )
}

chosen_point <- function(row) {
  ggplot2::geom_point(data = row, colour = plot_colours[["accent"]], shape = 18, size = 5)
}

rule_fill <- function() {
  colours <- c(`TRUE` = plot_colours[["main"]], `FALSE` = "white")
  ggplot2::scale_fill_manual(values = colours, guide = "none")
}

rule_caption <- function(more) {
  paste0(
    "Dashed: the reference. Bars: one standard error of the difference from it.\n",
    paste(c("Filled: meets the rule. Diamond: the submodel to keep.", more), collapse = " ")
  )
}

reference_band <- function(reference, margin) {
  list(
    ggplot2::annotate(
      "rect",
      xmin = -Inf,
      xmax = Inf,
      ymin = reference - margin,
      ymax = reference,
      fill = "grey50",
      alpha = 0.2
    ),
    ggplot2::geom_hline(yintercept = reference, linetype = "dashed", colour = "grey40")
  )
}

# How many upright labels fit along a figure six inches wide, in the smallest type that is legible.
most_axis_labels <- 60

# Against cost, the terms go on a second axis, and those of nearly the same cost share a label.
submodel_axis <- function(table, against, chosen) {
  positions <- table[[against]]
  crowded <- nrow(table) > 20
  gap <- diff(range(positions)) / (most_axis_labels * if (crowded) 1 else 0.7)
  shown <- spaced_labels(positions, c(which(table$size == chosen), which(table$size > 0)), gap)
  breaks <- positions[shown]
  labels <- ifelse(table$size == 0, table$term, paste("+", table$term))
  small <- if (crowded) ggplot2::element_text(size = 7) else ggplot2::element_text()
  if (against == "cost") {
    nearest <- vapply(positions, function(cost) which.min(abs(breaks - cost)), 1L)
    named <- table$size > 0 | seq_along(positions) %in% shown
    labels <- vapply(split(labels[named], nearest[named]), paste, "", collapse = " ")
    upright <- ggplot2::guide_axis(angle = 90)
    terms <- ggplot2::sec_axis(identity, NULL, breaks, shorten(labels), upright)
    return(list(
      ggplot2::scale_x_continuous("Total cost", sec.axis = terms),
      ggplot2::theme(axis.text.x.top = small)
    ))
  }
  sizes <- ggplot2::sec_axis(identity, "Size", pretty(breaks), guide = ggplot2::guide_axis())
  list(
    ggplot2::scale_x_continuous(
      "Term added",
      breaks,
      NULL,
      labels = shorten(labels[shown]),
      guide = ggplot2::guide_axis(angle = if (crowded) 90 else 45),
      sec.axis = if (crowded) sizes else ggplot2::waiver(),
      expand = ggplot2::expansion(add = 0.6)
    ),
    ggplot2::theme(axis.text.x.bottom = small)
  )
}

shorten <- function(labels) {
  unname(ifelse(nchar(labels) > 36, paste0(substr(labels, 1, 33), "..."), labels))
}

# Which `positions` can be labelled over `gap` apart. The `first` have priority, then the earliest.
spaced_labels <- function(positions, first, gap) {
  shown <- integer()
  for (i in union(first, seq_along(positions))) {
    shown <- c(shown, if (all(abs(positions[i] - positions[shown]) > gap)) i)
  }
  sort(shown)
}

#' @rdname term_stability
#' @param max_terms A whole number: the most terms, and sizes, to draw.
#' @export
plot.bayesift_stability <- function(x, ..., max_terms = 25) {
  check_no_dots(...)
  terms <- unique(x$term)
  shown <- utils::head(terms, check_whole(max_terms, min = 1))
  x <- x[x$term %in% shown & x$size %in% utils::head(unique(x$size), max_terms), ]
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
    ggplot2::labs(
      x = "Size",
      y = NULL,
      fill = "Share of folds",
      caption = hidden_caption(length(shown), length(terms), "terms")
    ) +
    row_label_size(length(shown))
}

# Shrinks the labels of `count` rows to fit the 200 points that a small figure has for them.
row_label_size <- function(count) {
  if (count > 20) ggplot2::theme(axis.text.y = ggplot2::element_text(size = max(200 / count, 6)))
}
