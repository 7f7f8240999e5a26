# The predictive distribution of one new case.

plot_prediction <- function(model, newdata, level) {
  if (is.null(newdata)) {
    refuse("The {.val prediction} plot needs {.arg newdata}: one row, the case to predict.")
  }
  newdata <- one_case(newdata)
  case <- model_cases(model, newdata, "trials")
  if (anyNA(case$places)) {
    refuse("{.arg newdata} has a missing value, so there is nothing to predict.")
  }
  executor <- new_executor(1)
  summarize <- function(level) {
    lapply(summarize_cases(model, case, "response", level, executor), `*`, case$trials)
  }
  widest <- max(0.995, 1 - (1 - level) / 4)
  discrete <- model$family$response %in% c("count", "trials")
  central <- summarize(level)
  table <- if (discrete) {
    predictive_masses(model, newdata, summarize(widest), central)
  } else {
    predictive_curve(summarize, level, widest)
  }
  label <- sprintf(
    "Mean %s; %s interval %s to %s",
    plain_numbers(signif(central$estimate, 3)),
    as_percent(level),
    plain_numbers(signif(central$lower, 3)),
    plain_numbers(signif(central$upper, 3))
  )
  response <- model$design$response
  bars <- discrete && nrow(table) <= 60
  ggplot2::ggplot(table, ggplot2::aes(.data$value, .data$density)) +
    (if (bars) mass_layers(table$value, response$classes) else curve_layers()) +
    ggplot2::geom_vline(xintercept = central$estimate, colour = plot_colours[["accent"]]) +
    ggplot2::labs(x = response$label, y = if (discrete) "Probability" else "Density", title = label)
}

# The density is the slope of the distribution function, which is known through its quantiles at
# normal scores z: density = dnorm(z) / q'(z).
predictive_curve <- function(summarize, level, widest) {
  score <- function(level) stats::qnorm((1 + level) / 2)
  knots <- score(widest) * (1:16 - 0.5) / 15
  bounds <- vapply(2 * stats::pnorm(knots) - 1, function(x) unlist(summarize(x)[3:4]), c(0, 0))
  quantile <- stats::splinefun(c(-knots, knots), c(bounds[1, ], bounds[2, ]))
  z <- sort(c(seq(-1, 1, length.out = 200) * score(widest), c(-1, 1) * score(level)))
  data.frame(
    part = ifelse(abs(z) <= score(level), "inside", "outside"),
    value = quantile(z),
    density = stats::dnorm(z) / quantile(z, deriv = 1)
  )
}

predictive_masses <- function(model, newdata, wide, central) {
  edges <- round(c(central$lower, central$upper))
  values <- sort(unique(c(round(seq(wide$lower, wide$upper, length.out = 200)), edges)))
  cases <- model_cases(model, newdata[rep(1, length(values)), , drop = FALSE], "trials")
  cases$y <- values
  data.frame(
    part = ifelse(values >= edges[1] & values <= edges[2], "inside", "outside"),
    value = values,
    density = exp(cpp_log_predictive_rows(predictive_input(model, cases), new_executor(1)))
  )
}

curve_layers <- function() {
  list(
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = 0, ymax = .data$density),
      rows_of("inside"),
      fill = plot_colours[["sky"]],
      alpha = 0.6
    ),
    ggplot2::geom_line(colour = plot_colours[["main"]]),
    ggplot2::scale_x_continuous(labels = plain_numbers)
  )
}

mass_layers <- function(values, classes) {
  breaks <- unique(round(pretty(values)))
  list(
    ggplot2::geom_col(ggplot2::aes(fill = .data$part), width = 0.8),
    ggplot2::scale_fill_manual(
      values = c(inside = plot_colours[["sky"]], outside = plot_colours[["grey"]])
    ),
    ggplot2::scale_x_continuous(breaks = breaks, labels = classes[breaks + 1] %||% breaks),
    ggplot2::theme(legend.position = "none")
  )
}
