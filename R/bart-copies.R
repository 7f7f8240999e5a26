# Trees can fit every distinct row, so exact copies of rows would pass for proof that there is no
# noise. Where copies are too many to be chance, the trees count each set of them once. The fit's
# rows keep their weights, and gain `copy_of`: for each row, a number that its copies share.

# Adds `copy_of` to `rows` if they need it, and says so.
mark_copies <- function(rows, design) {
  if (all(rows$weights <= 1) && anyDuplicated(rows$y) == 0) {
    return(rows)
  }
  predictors <- c(stored_cases(design, rows)$frame, list(rows$offset))
  cell <- row_groups(predictors)
  copy_of <- row_groups(list(cell, rows$y))
  first <- !duplicated(copy_of)
  weights <- group_totals(rows$weights, copy_of)[first]
  if (all(weights <= 1) || !exceeds_chance(rows$y[first], weights, cell[first])) {
    return(rows)
  }
  note(
    "{with_commas(sum(weights > 1))} of {with_commas(length(weights))} distinct rows
     {cli::qty(sum(weights > 1))}{?is/are} copied, or weighted above 1, more often than chance
     explains. The trees count each once.",
    i = "They would otherwise take exact copies as evidence that there is no noise.",
    i = "To count every copy, fix the noise with a number as {.arg prior_aux}."
  )
  rows$copy_of <- copy_of
  rows
}

# Numbers the distinct rows of a list of columns, in order of first appearance.
row_groups <- function(columns) {
  as.integer(vctrs::vec_group_id(vctrs::new_data_frame(`names<-`(columns, seq_along(columns)))))
}

# Do observations with the same predictors, a `cell`, share their response `y` more often than
# independent ones would? There is an entry for each distinct row.
exceeds_chance <- function(y, weights, cell) {
  twins <- pmax(weights - 1, 0)
  others <- group_totals(weights, cell) - weights
  ties <- tie_rate(y, weights, twins, others)
  chance <- chance_of_tie(y, weights, cell, others)
  # Ties beyond chance lower the variance in proportion, so under a tenth does little harm. The
  # factor allows for a chance that is underestimated, as it is when the noise varies.
  far_beyond <- ties > 0.1 + 3 * chance
  # Counts and ratings often tie by chance. Copies then show as cells with only one response.
  nearly_all <- ties > 0.9 && sum(twins[others == 0]) > 0.9 * sum(twins)
  every_row <- all(twins >= 1) && ties > 0.1 + chance && mean(others[!duplicated(cell)] == 0) > 0.5
  length(y) >= fewest_distinct_rows &&
    chance^sum(twins) < 0.01 &&
    any(far_beyond, nearly_all, every_row)
}

# Fewer rows than this, counted once, could not show the noise either.
fewest_distinct_rows <- 5

# For each entry, the total of `x` in its group.
group_totals <- function(x, group) rowsum(x, group, reorder = FALSE)[match(group, unique(group))]

# How often another observation of the cell is one of the `twins`, not the `others`. Each value of
# the response has one vote, since copying is blind to the value, whereas zeros may tie by chance.
tie_rate <- function(y, weights, twins, others) {
  paired <- twins + others > 0
  tied <- weights * twins / (twins + others)
  totals <- rowsum(cbind(tied, weights)[paired, , drop = FALSE], y[paired], reorder = FALSE)
  mean(totals[, 1] / totals[, 2])
}

# Two normal values, rounded to steps, tie with a chance of about step / (2 sd sqrt(pi)). The sd is
# judged from the pairs in a cell that differ.
chance_of_tie <- function(y, weights, cell, others) {
  values <- sort(unique(y))
  if (all(others == 0)) {
    return(1 / length(values))
  }
  size <- weights + others
  squares <- weights * (y - group_totals(weights * y, cell) / size)^2
  variance <- sum(squares) / sum(weights * others / size)
  min(max(1 / length(values), stats::median(diff(values)) / (2 * sqrt(pi * variance))), 1)
}

# For each row, the total weight of it and its copies.
copy_weights <- function(rows) group_totals(rows$weights, rows$copy_of)

# For each row, how many observations count as one.
copy_counts <- function(rows) {
  if (is.null(rows$copy_of)) rep(1, length(rows$y)) else pmax(copy_weights(rows), 1)
}

# The rows as the trees count them: one of each set of copies, with a weight of at most 1.
counted_rows <- function(rows) {
  if (is.null(rows$copy_of)) {
    return(rows)
  }
  rows$weights <- pmin(copy_weights(rows), 1)
  take_rows(rows, which(!duplicated(rows$copy_of)))
}

# A fold's training `rows`, less those that have a copy among the held-out part of `all_rows`.
without_held_out_copies <- function(rows, all_rows) {
  if (is.null(rows$copy_of)) {
    return(rows)
  }
  before <- copy_weights(all_rows)[match(rows$copy_of, all_rows$copy_of)]
  whole <- which(copy_weights(rows) >= before * (1 - 1e-9))
  if (length(whole) == 0) {
    refuse("Every row outside the fold is a copy of a row in it, so none is left to learn from.")
  }
  take_rows(rows, whole)
}
