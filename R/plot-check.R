# Posterior predictive checks: the data against replicates of them that the model simulates.

plot_check <- function(model, level, seed) {
  simulated <- replicate_data(model, 400, 5000, seed)
  cases <- simulated$cases
  replicates <- simulated$replicates
  switch(
    model$family$response,
    trials = compare_calibration(model, cases, replicates, level),
    count = compare_frequencies(model, cases$y, replicates, level),
    compare_densities(model, cases$y, utils::head(replicates, 40))
  )
}

# Returns at most `most` of the fitted `cases`, with weights written out as copies, their
# `positions` among the fitted rows, and a matrix of `count` `replicates` of their responses.
replicate_data <- function(model, count, most, seed) {
  rows <- model_rows(model)
  positions <- weighted_positions(rows$weights, most)
  cases <- stored_cases(model$design, take_rows(rows, positions))
  seed <- resolve_seed(seed)
  available <- nrow(model$draws)
  chosen <- with_own_seed(seed, sample.int(available, count, replace = available < count))
  input <- predictive_input(take_draws(model, chosen), cases)
  executor <- new_executor(default_cores())
  replicates <- cpp_draw_rows(input, "response", seed, executor)
  list(cases = cases, positions = positions, replicates = replicates)
}

compare_densities <- function(model, y, replicates) {
  window <- range(y, stats::quantile(replicates, c(0.005, 0.995)))
  # One bandwidth for all, so that the curves differ only where the data do.
  width <- stats::bw.nrd0(rep_len(y, max(length(y), 2)))
  curve <- function(part, values, id) cbind(density_curve(part, values, window, bw = width), id)
  curves <- lapply(seq_len(nrow(replicates)), function(i) curve("simulated", replicates[i, ], i))
  table <- do.call(rbind, c(curves, list(curve("observed", y, 0L))))
  mapping <- ggplot2::aes(.data$value, .data$density, colour = .data$part, group = .data$id)
  ggplot2::ggplot(table, mapping) +
    ggplot2::geom_line(data = rows_of("simulated"), linewidth = 0.25, alpha = 0.6) +
    ggplot2::geom_line(data = rows_of("observed"), linewidth = 0.9) +
    comparison_colours() +
    ggplot2::scale_x_continuous(labels = plain_numbers) +
    ggplot2::labs(x = model$design$response$label, y = "Density")
}

# Counts fall in at most 25 bins of whole numbers, the last of them open.
compare_frequencies <- function(model, y, replicates, level) {
  ends <- stats::quantile(c(y, utils::head(replicates, 1)), c(0, 0.995), names = FALSE, type = 1)
  width <- ceiling((diff(ends) + 1) / 25)
  starts <- seq(ends[1], ends[2], by = width)
  tally <- function(counts) tabulate(pmax(findInterval(counts, starts), 1), length(starts))
  simulated <- matrix(apply(replicates, 1, tally), length(starts))
  draw_comparison(starts + (width - 1) / 2, tally(y), simulated, level) +
    ggplot2::labs(
      x = paste0(model$design$response$label, if (width > 1) paste(", in bins of", width)),
      y = "Rows"
    )
}

# Rows are grouped by their fitted probability.
compare_calibration <- function(model, cases, replicates, level) {
  fitted <- case_moments(model, cases, "mean")$estimate
  bins <- max(min(length(fitted) %/% 10, 12), 2)
  group <- ceiling(rank(fitted, ties.method = "max") * bins / length(fitted))
  share <- function(successes) rowsum(successes, group) / drop(rowsum(cases$trials, group))
  draw_comparison(c(share(fitted * cases$trials)), c(share(cases$y)), share(t(replicates)), level) +
    ggplot2::labs(x = "Fitted probability", y = "Proportion of successes")
}

# `simulated` has a row for each `value` and a column for each replicate.
draw_comparison <- function(value, observed, simulated, level) {
  bounds <- apply(simulated, 1, stats::quantile, (1 + c(-level, level)) / 2, names = FALSE)
  table <- data.frame(value, observed, lower = bounds[1, ], upper = bounds[2, ], row.names = NULL)
  ggplot2::ggplot(table, ggplot2::aes(.data$value, .data$observed)) +
    ggplot2::geom_segment(
      ggplot2::aes(y = .data$lower, xend = .data$value, yend = .data$upper, colour = "simulated"),
      linewidth = 2
    ) +
    ggplot2::geom_point(ggplot2::aes(colour = "observed"), size = 1.8) +
    comparison_colours() +
    ggplot2::labs(caption = paste("Bars hold", as_percent(level), "of the simulated data sets"))
}

comparison_colours <- function() {
  colours <- c(observed = plot_colours[["accent"]], simulated = plot_colours[["sky"]])
  ggplot2::scale_colour_manual(NULL, values = colours)
}
