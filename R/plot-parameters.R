# Plots of a model's parameters.

plot_intervals <- function(model, parameters, level) {
  count <- coefficient_count(model)
  slopes <- setdiff(seq_len(count), if (model$design$intercept && count > 1) 1)
  chosen <- shown_parameters(model, parameters, slopes, most = 30)
  table <- parameter_table(model, level)[chosen, ]
  inner <- parameter_table(model, min(level, 0.5))[chosen, ]
  table[c("inner.low", "inner.high")] <- inner[c("conf.low", "conf.high")]
  table$term <- factor(table$term, rev(unique(table$term)))
  span <- function(low, high, width) {
    ggplot2::geom_segment(
      ggplot2::aes(x = .data[[low]], xend = .data[[high]], yend = .data$term),
      colour = plot_colours[["main"]],
      linewidth = width
    )
  }
  ggplot2::ggplot(table, ggplot2::aes(.data$estimate, .data$term)) +
    ggplot2::geom_vline(xintercept = 0, colour = plot_colours[["grey"]], linetype = "dashed") +
    span("conf.low", "conf.high", 0.5) +
    span("inner.low", "inner.high", 1.6) +
    ggplot2::geom_point(colour = plot_colours[["accent"]], size = 2) +
    own_axes(table) +
    ggplot2::scale_x_continuous(labels = plain_numbers) +
    ggplot2::labs(
      x = paste("Posterior mean, with 50% and", as_percent(level), "intervals"),
      y = NULL,
      caption = omission_note(parameters, chosen, slopes)
    )
}

# A few parameters in very different units each get an axis, or the small ones would be dots.
own_axes <- function(table) {
  widths <- table$conf.high - table$conf.low
  if (nrow(table) <= 8 && max(widths) > 30 * min(widths)) {
    list(
      ggplot2::facet_wrap("term", ncol = 1, scales = "free", as.table = FALSE),
      ggplot2::theme(strip.text = ggplot2::element_blank())
    )
  }
}

plot_trace <- function(model, parameters) {
  everything <- seq_len(ncol(model$draws))
  chosen <- shown_parameters(model, parameters, everything, most = 12)
  names <- colnames(model$draws)[chosen]
  run <- nrow(model$draws) / model$chains
  table <- data.frame(
    term = factor(rep(names, each = nrow(model$draws)), unique(names)),
    chain = factor(rep(seq_len(model$chains), each = run)),
    draw = seq_len(run),
    value = as.vector(model$draws[, chosen])
  )
  ggplot2::ggplot(table, ggplot2::aes(.data$draw, .data$value, colour = .data$chain)) +
    ggplot2::geom_line(linewidth = 0.2, alpha = 0.8) +
    ggplot2::facet_wrap("term", scales = "free_y") +
    ggplot2::scale_colour_manual(values = rep_len(unname(plot_colours), model$chains)) +
    ggplot2::guides(colour = ggplot2::guide_legend(override.aes = list(linewidth = 1))) +
    ggplot2::labs(
      x = "Draw",
      y = NULL,
      colour = "Chain",
      caption = omission_note(parameters, chosen, everything)
    )
}

plot_prior <- function(model, parameters, seed) {
  coefficients <- seq_len(coefficient_count(model))
  chosen <- shown_parameters(model, parameters, coefficients, most = 12)
  names <- colnames(model$draws)
  prior <- if (!is.null(model$priors$coefficients)) prior_draws(model, 10000, resolve_seed(seed))
  curves <- lapply(chosen, function(j) {
    cbind(term = names[j], density_pair(if (!is.null(prior)) prior[, j], model$draws[, j]))
  })
  table <- do.call(rbind, curves)
  table$term <- factor(table$term, unique(names[chosen]))
  colours <- c(prior = plot_colours[["accent"]], posterior = plot_colours[["main"]])
  ggplot2::ggplot(table, ggplot2::aes(.data$value, .data$density, colour = .data$part)) +
    ggplot2::geom_line(ggplot2::aes(linetype = .data$part), linewidth = 0.7) +
    ggplot2::facet_wrap("term", scales = "free") +
    ggplot2::scale_colour_manual(values = colours) +
    ggplot2::scale_x_continuous(
      labels = short_numbers,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_y_continuous(breaks = 0, limits = c(0, NA)) +
    ggplot2::labs(
      x = NULL,
      y = "Density",
      colour = NULL,
      linetype = NULL,
      caption = omission_note(parameters, chosen, coefficients)
    )
}

# For narrow panels: 50k in place of 50,000.
short_numbers <- function(x) {
  power <- min(floor(log10(max(abs(x), 1, na.rm = TRUE) / 10) / 3), 2)
  if (power < 1) {
    return(plain_numbers(x))
  }
  ifelse(x == 0, "0", paste0(plain_numbers(x / 1000^power), c("k", "M")[power]))
}

# A prior far wider than the posterior is shown only near it, or the posterior would be a spike.
density_pair <- function(prior, posterior) {
  window <- stats::quantile(posterior, c(0.002, 0.998), names = FALSE)
  window <- window + c(-0.1, 0.1) * diff(window)
  draws <- list(posterior = posterior)
  if (length(prior) > 0 && !anyNA(prior)) {
    draws$prior <- prior
    wide <- stats::quantile(prior, c(0.01, 0.99), names = FALSE)
    near <- window + c(-2, 2) * diff(window)
    window <- range(
      window,
      if (diff(wide) > diff(near)) pmin(pmax(wide, near[1]), near[2]) else wide
    )
  }
  curves <- Map(density_curve, names(draws), draws, list(window), adjust = 1.4)
  do.call(rbind, unname(curves))
}

density_curve <- function(part, values, window, ...) {
  curve <- stats::density(
    rep_len(values, max(length(values), 2)),
    ...,
    from = window[1],
    to = window[2],
    n = 256
  )
  data.frame(part = part, value = curve$x, density = curve$y)
}

# Positions among the draws' columns: those named, or else at most `most` of the `usual` ones.
shown_parameters <- function(model, parameters, usual, most) {
  names <- colnames(model$draws)
  if (!is.null(parameters)) {
    chosen <- match(parameters, names)
    if (anyNA(chosen) || length(chosen) == 0) {
      refuse("{.arg parameters} must be among {.val {names}}, not {describe_value(parameters)}.")
    }
    return(chosen)
  }
  if (length(names) == 0) {
    refuse("This model has no parameters to plot.", i = "Try {.code type = \"check\"}.")
  }
  if (length(usual) <= most) {
    return(if (length(usual) > 0) usual else seq_along(names))
  }
  table <- parameter_table(model, 0)[usual, ]
  sort(usual[order(-abs(table$estimate) / table$std.error)[seq_len(most)]])
}

omission_note <- function(parameters, chosen, usual) {
  if (is.null(parameters) && length(chosen) < length(usual)) {
    paste("The", length(chosen), "of", length(usual), "that lie most standard deviations from zero")
  }
}
