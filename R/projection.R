# The core's view of a projection.
#
# A job is list(reference, layout, sample, cores). Its layout is list(intercept, widths, products,
# penalty), with the width of each unit. A sample is list(cases, x): rows as the reference reads
# them, and as the submodels do. The job's sample holds all the reference's rows, and `factors`
# is from plain_factors().

# `units` is a list of term indices, and so is `given`: submodels that may lack lower-order terms.
new_job <- function(reference, scope, units, penalty, cores, given = list()) {
  scope$design <- subset_design(scope$design, unlist(units))
  widths <- lengths(lapply(scope$design$terms, `[[`, "columns"))
  cases <- stored_cases(scope$design, scope$rows)
  sample <- list(
    cases = stored_cases(reference$design, model_rows(reference)),
    x = design_matrix(scope$design, cases)
  )
  list(
    reference = reference,
    design = scope$design,
    layout = list(
      intercept = scope$design$intercept,
      widths = as.integer(diff(c(0, cumsum(widths)[cumsum(lengths(units))]))),
      products = product_columns(scope$design, lapply(given, match, unlist(units))),
      penalty = penalty
    ),
    sample = sample,
    factors = plain_factors(scope$design, cases$frame),
    cores = cores
  )
}

# By term.
column_positions <- function(design) {
  widths <- lengths(lapply(design$terms, `[[`, "columns"))
  unname(split(seq_len(sum(widths)) + design$intercept, rep(seq_along(widths), widths)))
}

# Each factor that is a term and in no other: the positions of its columns, and each row's level.
plain_factors <- function(design, frame) {
  variables <- lapply(design$terms, `[[`, "variables")
  uses <- tabulate(as.integer(unlist(variables)), length(design$variables))
  plain <- which(uses == 1 & has_field(design$variables, "levels"))
  terms <- which(lengths(variables) == 1 & vapply(variables, `[`, 0L, 1) %in% plain)
  Map(list, columns = column_positions(design)[terms], codes = frame[unlist(variables[terms])])
}

# Each term that has lower-order terms wherever it is `given`, lowest first: the positions of its
# columns and of theirs.
product_columns <- function(design, given) {
  lower <- lower_order_terms(design)
  for (terms in lapply(given, stats::na.omit)) {
    lower[terms] <- lapply(lower[terms], intersect, terms)
  }
  columns <- column_positions(design)
  products <- which(lengths(lower) > 0)
  lapply(unname(products[order(lengths(lower[products]))]), function(term) {
    list(columns = columns[[term]], lower = unlist(columns[lower[[term]]], use.names = FALSE))
  })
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
# Returns list(draws, failed).
project_draws <- function(job, positions, validated_gap) {
  executor <- new_executor(job$cores, "Projecting")
  batches <- split_evenly(positions, max(5e6 / nrow(job$sample$x), 10))
  projected <- lapply(seq_along(batches), function(i) {
    input <- projection_input(take_draws(job$reference, batches[[i]]), job$sample, job$layout)
    cpp_project(input, validated_gap, executor_part(executor, i, length(batches)))
  })
  list(draws = do.call(rbind, lapply(projected, `[[`, "draws")), failed = count_failed(projected))
}

count_failed <- function(results) sum(vapply(results, `[[`, 0, "failed"))

caution_failed <- function(failed, what) {
  if (failed > 0) {
    caution(
      "{failed} projection{?s} did not converge, so {what} may be wrong.",
      i = "Look for extreme values in the predictors or in the reference's draws, or give a small
           {.arg penalty}."
    )
  }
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
