# The core's view of a projection.
#
# A job is list(reference, layout, sample, cores). Its layout is list(intercept, widths, penalty),
# with the width of each unit. A sample is list(cases, x): rows as the reference reads them, and as
# the submodels do. The job's sample holds the reference's rows at `positions`.

# `units` is a list of term indices.
new_job <- function(reference, scope, units, penalty, cores) {
  scope$design <- subset_design(scope$design, unlist(units))
  widths <- lengths(lapply(scope$design$terms, `[[`, "columns"))
  positions <- seq_along(scope$rows$y)
  sample <- list(
    cases = stored_cases(reference$design, model_rows(reference)),
    x = design_matrix(scope$design, stored_cases(scope$design, scope$rows))
  )
  list(
    reference = reference,
    design = scope$design,
    layout = list(
      intercept = scope$design$intercept,
      widths = as.integer(diff(c(0, cumsum(widths)[cumsum(lengths(units))]))),
      penalty = penalty
    ),
    sample = take_sample(sample, positions),
    positions = positions,
    cores = cores
  )
}

take_cases <- function(cases, positions) {
  numbers <- c("offset", "y", "trials", "weights", "names")
  cases[numbers] <- lapply(cases[numbers], `[`, positions)
  cases$frame <- lapply(cases$frame, take, positions)
  cases$places <- seq_along(positions)
  cases
}

take_sample <- function(sample, positions, weights = sample$cases$weights[positions]) {
  force(weights)
  if (!identical(positions, seq_len(nrow(sample$x)))) {
    sample <- list(cases = take_cases(sample$cases, positions), x = take(sample$x, positions))
  }
  sample$cases$weights <- weights
  sample
}

projection_input <- function(model, sample, layout) {
  c(
    list(
      reference = predictive_input(model, sample$cases),
      x = sample$x,
      offset = sample$cases$offset
    ),
    layout
  )
}

# The positions of at most `count` evenly spaced draws.
spaced_draws <- function(model, count) {
  available <- nrow(model$draws)
  as.integer(round(seq(1, available, length.out = min(count, available))))
}

# The draws at `positions` projected onto all the job's units, in batches that bound the memory.
project_draws <- function(job, positions) {
  executor <- new_executor(job$cores, "Projecting")
  batches <- split_evenly(positions, max(5e6 / nrow(job$sample$x), 10))
  draws <- lapply(seq_along(batches), function(i) {
    input <- projection_input(take_draws(job$reference, batches[[i]]), job$sample, job$layout)
    cpp_project(input, executor_part(executor, i, length(batches)))
  })
  do.call(rbind, draws)
}

# Consecutive pieces of about `size`, and no longer.
split_evenly <- function(x, size) {
  unname(split(x, ceiling(seq_along(x) * ceiling(length(x) / size) / length(x))))
}

# Reports progress as the `index`-th of `count` equal parts.
executor_part <- function(executor, index, count) {
  report <- executor$report
  executor$report <- function(share) report((index - 1 + share) / count)
  executor
}
