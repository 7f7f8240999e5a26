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
  places <- dependence_places(table)
  paired <- !is.null(table[["by"]])
  ggplot2::ggplot(places$move(table), ggplot2::aes(.data$position, .data$estimate)) +
    curve_layer(attr(x, "curves"), places) +
    ggplot2::geom_hline(yintercept = attr(x, "null"), linetype = "dashed", colour = "grey45") +
    dependence_layers(paired) +
    series_scale(nlevels(table$series), table[["by"]][1]) +
    ggplot2::scale_x_continuous(breaks = places$breaks, labels = places$labels) +
    ggplot2::facet_wrap("variable", scales = "free_x", strip.position = "bottom") +
    ggplot2::labs(x = NULL, y = paste("Average prediction of", attr(x, "response"))) +
    ggplot2::theme(strip.placement = "outside")
}

is_level <- function(table) !is.na(table$level %||% NA)

# Panels share one continuous scale, so each factor's levels get their own places on it, beyond
# every number. Returns a function that adds `position` to a table, and the scale's breaks and labels.
dependence_places <- function(table) {
  levels <- table[is_level(table) & !duplicated(table[c("variable", "value")]), ]
  labels <- levels$level
  gap <- 2 * max(abs(table$value), 1)
  spots <- gap * (1 + seq_along(labels))
  list(
    move = function(rows) {
      spot <- spots[match(paste(rows$value, rows$variable), paste(levels$value, levels$variable))]
      rows$position <- ifelse(is.na(spot), rows$value, spot)
      rows$variable <- factor(rows$variable, unique(table$variable))
      rows[!is.na(rows$variable), ]
    },
    breaks = function(limits) {
      if (mean(limits) > gap) spots else pretty(limits, 4)
    },
    labels = function(breaks) {
      names <- labels[match(breaks, spots)]
      if (all(is.na(names))) plain_numbers(breaks) else abbreviate(names, 10, named = FALSE)
    }
  )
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

# Bands and lines, or points with intervals where a variable is discrete. Lines also join the points
# of a pair's numbers, since several series are hard to follow without them.
dependence_layers <- function(paired) {
  joined <- function(table) table[!table$discrete | paired & !is_level(table), ]
  apart <- function(table) table[table$discrete & !(paired & !is_level(table)), ]
  bounds <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper, colour = .data$series)
  list(
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper, fill = .data$series),
      joined,
      alpha = if (paired) 0.12 else 0.25
    ),
    ggplot2::geom_line(ggplot2::aes(colour = .data$series), joined),
    ggplot2::geom_linerange(bounds, apart),
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$series),
      function(table) table[table$discrete, ],
      size = if (paired) 0.9 else 1.4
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
