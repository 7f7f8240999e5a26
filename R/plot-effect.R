# The response against one predictor, with the others held still.

plot_effect <- function(model, variable, newdata, data, level) {
  columns <- raw_columns(model$design$variables)
  if (length(columns) == 0) {
    refuse("This model has no predictor to plot against.")
  }
  variable <- check_choice(variable %||% columns[1], columns, arg = "variable")
  if (is.null(data) && !keeps_rows(model)) {
    refuse("This model keeps no rows.", i = "Give {.arg data} to show and to take ranges from.")
  }
  rows <- if (is.null(data)) {
    model_rows(model)
  } else {
    replay_rows(model$design, model$family, data, "na.omit", "data")$rows
  }
  if (is.matrix(rows$data[[variable]])) {
    refuse("{.var {variable}} is a matrix, so it can't be an axis.")
  }
  grid <- effect_grid(model$design, rows$data, variable, newdata)
  # A new binomial response says little beyond its probability.
  intervals <- c(if (model$family$response != "trials") "prediction", "credible")
  bands <- lapply(intervals, function(interval) {
    summaries <- predict(model, grid, interval = interval, level = level)
    data.frame(part = interval, x = grid[[variable]], summaries[c("estimate", "lower", "upper")])
  })
  shown <- weighted_positions(rows$weights > 0 & !is.na(rows$data[[variable]]), 5000)
  observed <- data.frame(
    part = "data",
    x = rows$data[[variable]][shown],
    estimate = (rows$y / rows$trials)[shown],
    lower = NA_real_,
    upper = NA_real_
  )
  table <- `rownames<-`(do.call(rbind, c(bands, list(observed))), NULL)
  draw_effect(table, level) + ggplot2::labs(x = variable, y = response_label(model), fill = NULL)
}

response_label <- function(model) {
  response <- model$design$response
  if (!is.null(response$classes)) {
    return(sprintf("Probability that %s is %s", response$label, response$classes[2]))
  }
  paste0(response$label, if (model$family$response == "trials") ", as a proportion")
}

# At most `most` positions, evenly spread over the `weights`; a whole-number weight is its copies.
weighted_positions <- function(weights, most) {
  count <- min(max(round(sum(weights)), sum(weights > 0)), most)
  findInterval((seq_len(count) - 0.5) * sum(weights) / count, cumsum(weights)) + 1
}

effect_grid <- function(design, data, variable, newdata) {
  values <- data[[variable]]
  distinct <- sort(unique(values))
  coded <- Filter(function(candidate) !is.null(candidate$levels), design$variables)
  along <- if (is_category(values)) {
    distinct
  } else if (variable %in% raw_columns(coded)) {
    distinct[weighted_positions(rep(1, length(distinct)), 100)]
  } else {
    distinct[1] + (distinct[length(distinct)] - distinct[1]) * seq(0, 1, length.out = 100)
  }
  held <- lapply(data, typical_value)
  if (!is.null(newdata)) {
    newdata <- one_case(newdata)
    if (!any(names(newdata) %in% names(held))) {
      refuse("{.arg newdata} has none of the model's columns: {.var {names(held)}}.")
    }
    held[names(newdata)] <- newdata
  }
  grid <- new_table(lapply(held, take, rep(1, length(along))), .set_row_names(length(along)))
  grid[[variable]] <- along
  grid
}

is_category <- function(values) is.factor(values) || is.character(values) || is.logical(values)

# An observed value, so that it is valid wherever the column is used.
typical_value <- function(values) {
  if (is.matrix(values)) {
    return(`[<-`(values[1, , drop = FALSE], TRUE, apply(values, 2, typical_value)))
  }
  values <- values[!is.na(values)]
  if (is_category(values)) {
    return(values[which.max(tabulate(match(values, values)))])
  }
  sort(values)[ceiling(length(values) / 2)]
}

one_case <- function(newdata) {
  newdata <- as_table(newdata, "newdata")
  if (nrow(newdata) != 1) {
    refuse("{.arg newdata} must have one row for this plot, not {nrow(newdata)}.")
  }
  newdata
}

draw_effect <- function(table, level) {
  categories <- is_category(table$x)
  count <- sum(table$part == "data")
  points <- ggplot2::geom_point(
    data = rows_of("data"),
    position = if (categories) ggplot2::position_jitter(0.15, 0, seed = 1) else "identity",
    colour = plot_colours[["accent"]],
    alpha = min(max(8 / sqrt(count), 0.15), 0.9),
    size = if (count > 300) 0.7 else 1.6
  )
  band <- function(part) {
    label <- paste(as_percent(level), part, "interval")
    bounds <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper, fill = !!label)
    if (categories) {
      ggplot2::geom_tile(
        ggplot2::aes(
          y = (.data$lower + .data$upper) / 2,
          height = .data$upper - .data$lower,
          fill = !!label
        ),
        rows_of(part),
        width = 0.5,
        alpha = 0.45
      )
    } else {
      ggplot2::geom_ribbon(bounds, rows_of(part), alpha = 0.45)
    }
  }
  centre <- if (categories) ggplot2::geom_point else ggplot2::geom_line
  ggplot2::ggplot(table, ggplot2::aes(.data$x, .data$estimate)) +
    (if ("prediction" %in% table$part) band("prediction")) +
    points +
    band("credible") +
    centre(data = rows_of("credible"), colour = plot_colours[["main"]]) +
    ggplot2::scale_fill_manual(values = unname(plot_colours[c("main", "sky")])) +
    ggplot2::scale_y_continuous(labels = plain_numbers)
}
