#' @rdname partial_dependence
#' @export
plot.bayesift_dependence <- function(x, ...) {
  check_no_dots(...)
  if (is.null(attr(x, "null")) || nrow(x) == 0) {
    refuse("Plot the result of {.fn partial_dependence}, with all its columns and some rows.")
  }
  table <- new_table(c(x), .set_row_names(nrow(x)))
  table$discrete <- table$variable %in% attr(x, "discrete")
  series <- table$by_value %||% 0
  labels <- table$by_level %||% format_number(series, 6)
  table$series <- factor(series, unique(series), labels[!duplicated(series)])
  places <- dependence_places(table, attr(x, "prototypes"))
  paired <- !is.null(table[["by"]])
  ggplot2::ggplot(places$move(table), ggplot2::aes(.data$position, .data$estimate)) +
    curve_layer(attr(x, "curves"), places) +
    ggplot2::geom_hline(yintercept = attr(x, "null"), linetype = "dashed", colour = "grey45") +
    dependence_layers(paired) +
    series_scale(nlevels(table$series), table[["by"]][1]) +
    ggplot2::scale_x_continuous(
      breaks = places$breaks,
      minor_breaks = NULL,
      labels = places$labels,
      expand = ggplot2::expansion(add = 0.08),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::facet_wrap("variable", scales = "free_x", strip.position = "bottom") +
    ggplot2::labs(x = NULL, y = paste("Average prediction of", attr(x, "response"))) +
    ggplot2::theme(strip.placement = "outside")
}

is_level <- function(table) !is.na(table$level %||% NA)

# The panels share one continuous scale, on which variable k has the stretch from 2k to 2k + 1. Each
# can then have its own kind of labels: numbers, levels or dates. Returns the scale's breaks and
# labels, and a function that adds `position` to a table.
dependence_places <- function(table, prototypes) {
  variables <- unique(table$variable)
  axes <- lapply(variables, function(name) {
    dependence_axis(table[table$variable == name, ], prototypes[[name]])
  })
  ends <- vapply(axes, `[[`, c(0, 0), "ends")
  place <- function(value, k) 2 * k + (value - ends[1, k]) / (ends[2, k] - ends[1, k])
  ticks <- lapply(axes, `[[`, "ticks")
  list(
    breaks = place(unlist(ticks), rep(seq_along(ticks), lengths(ticks))),
    labels = unlist(lapply(axes, `[[`, "labels")),
    move = function(rows) {
      rows$variable <- factor(rows$variable, variables)
      rows$position <- place(rows$value, as.integer(rows$variable))
      rows[!is.na(rows$variable), ]
    }
  )
}

dependence_axis <- function(rows, prototype) {
  ends <- range(rows$value)
  named <- any(is_level(rows))
  if (named) {
    ticks <- unique(rows$value)
    labels <- abbreviate(rows$level[match(ticks, rows$value)], 12, named = FALSE)
  } else if (inherits(prototype, c("Date", "POSIXct"))) {
    ticks <- pretty(`attributes<-`(ends, attributes(prototype)), 5)
    labels <- attr(ticks, "labels")
  } else {
    ticks <- pretty(ends, 4)
    labels <- plain_numbers(ticks)
  }
  ends <- ends + if (named || ends[1] == ends[2]) c(-0.5, 0.5) else 0
  shown <- as.double(ticks) >= ends[1] & as.double(ticks) <= ends[2]
  list(ends = ends, ticks = as.double(ticks)[shown], labels = labels[shown])
}

curve_layer <- function(curves, places) {
  if (!is.null(curves)) {
    curves$curve <- paste(curves$row, curves$by_value)
    ggplot2::geom_line(
      ggplot2::aes(group = .data$curve),
      places$move(curves),
      colour = plot_colours[["grey"]],
      alpha = 0.35,
      linewidth = 0.25
    )
  }
}

# Bands and lines, or points with intervals where a variable is discrete. A pair's numbers are
# always joined, since several series are hard to follow otherwise.
dependence_layers <- function(paired) {
  joined <- function(table) !table$discrete | paired & !is_level(table)
  dodge <- if (paired) ggplot2::position_dodge(0.06) else "identity"
  list(
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper, fill = .data$series),
      function(table) table[joined(table), ],
      alpha = if (paired) 0.12 else 0.25
    ),
    ggplot2::geom_line(ggplot2::aes(colour = .data$series), function(table) table[joined(table), ]),
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper, colour = .data$series),
      function(table) table[!joined(table), ],
      position = dodge,
      size = 0.2
    )
  )
}

# `title` is NULL for a lone series.
series_scale <- function(count, title) {
  aesthetics <- c("colour", "fill")
  if (count > length(plot_colours)) {
    return(ggplot2::scale_colour_viridis_d(name = title, aesthetics = aesthetics))
  }
  ggplot2::scale_colour_manual(
    name = title,
    values = unname(plot_colours),
    aesthetics = aesthetics,
    guide = if (is.null(title)) "none" else "legend"
  )
}
