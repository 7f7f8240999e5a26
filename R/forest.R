# The stored trees of a BART fit or pruned submodel: its `forest`.
#
#   columns      what the trees split, with an entry in each of these for each column:
#     variable     its index in the design, or NA once it is pruned
#     part         which of the variable's columns it is
#     cuts         rising numbers; a value's code is 1 + the count of cuts below it; 0 if missing
#     unordered    is it split by subsets of its codes?
#   trees        with an entry in each of these for each draw, whose trees are laid out in preorder:
#     nodes        integer: 0 for a leaf, else the split's column
#     rules        raw: for each split, the lowest and highest code that go left or, if the column
#                  is unordered, 32 bytes with a bit for each code that does, lowest bit first
#     counts       double: for each split, the weight of the training rows that go left
#     leaves       integer
#     scale, shift the draw predicts shift + scale * (the sum of a row's leaves)
#   total_count  the weight of all the training rows

max_codes <- 255L

# `frame` and `weights` are those of the training cases.
learn_columns <- function(variables, frame, weights, cuts) {
  widths <- vapply(frame, NCOL, 1L)
  columns <- list(variable = rep(seq_along(frame), widths), part = sequence(widths))
  variables <- variables[columns$variable]
  levels <- vapply(variables, function(variable) length(variable$levels), 1L)
  if (any(levels > max_codes)) {
    refuse(
      "{.var {variables[[which.max(levels)]]$label}} has {max(levels)} levels, but trees can split
       at most {max_codes}.",
      i = "Merge its rare levels, or describe the levels by numbers."
    )
  }
  columns$cuts <- Map(
    function(values, count) {
      if (count > 0) seq_len(count - 1) + 0.5 else cut_points(values, weights, cuts)
    },
    column_values(columns, frame),
    levels
  )
  columns$unordered <- levels > 2 & !vapply(variables, function(x) isTRUE(x$ordered), TRUE)
  columns
}

# NULL for a pruned column.
column_values <- function(columns, frame) {
  Map(
    function(entry, part) if (is.matrix(entry)) entry[, part] else entry,
    unname(frame[as.integer(columns$variable)]),
    columns$part
  )
}

# At most `count` midpoints of neighbouring values. They are evenly spaced in a blend of rank and
# value, so that a skewed column is resolved both where it is dense and in its long tail.
cut_points <- function(values, weights, count) {
  order <- order(values, na.last = NA, method = "radix")
  values <- values[order]
  gaps <- which(values[-1] > values[-length(values)])
  if (length(gaps) > count) {
    rank <- cumsum(weights[order])
    extent <- (values[gaps] / 2 - values[1] / 2) / (values[length(values)] / 2 - values[1] / 2)
    position <- 0.75 * rank[gaps] / rank[length(rank)] + 0.25 * extent
    gaps <- gaps[unique(pmax(findInterval(seq_len(count) / (count + 1), position), 1))]
  }
  middles <- values[gaps] / 2 + values[gaps + 1] / 2
  # The midpoint of adjacent doubles may round up to the larger.
  rounded <- middles >= values[gaps + 1]
  replace(middles, rounded, values[gaps][rounded])
}

column_codes <- function(columns, frame) {
  Map(
    function(values, cuts) {
      if (!is.null(values)) {
        codes <- findInterval(values, cuts, left.open = TRUE) + 1L
        as.raw(if (anyNA(codes)) replace(codes, is.na(codes), 0L) else codes)
      }
    },
    column_values(columns, frame),
    columns$cuts
  )
}

# The core checks the trees themselves.
check_forest <- function(model) {
  forest <- model$forest
  if (!is.list(forest) || !is.list(forest$trees) || !are_columns(forest$columns, model$design)) {
    refuse_damaged("trees")
  }
  forest
}

are_columns <- function(columns, design) {
  are_cuts <- function(x) is.double(x) && length(x) < max_codes && isFALSE(is.unsorted(x))
  widths <- pmax(lengths(lapply(design$variables, `[[`, "suffixes")), 1)
  is.list(columns) &&
    all(
      lengths(columns[c("variable", "part", "unordered")]) == length(columns$cuts),
      columns$variable %in% c(NA, seq_along(widths)),
      is.na(columns$variable) | columns$part %in% seq_len(max(widths, 1)),
      columns$part <= widths[as.integer(columns$variable)],
      vapply(columns$cuts, are_cuts, TRUE),
      na.rm = TRUE
    )
}

#' @export
link_source.bayesift_bart <- function(model, cases) {
  forest <- check_forest(model)
  list(
    kind = "forest",
    trees = forest$trees,
    unordered = forest$columns$unordered,
    total_count = forest$total_count,
    codes = column_codes(forest$columns, cases$frame),
    offset = cases$offset
  )
}

#' @export
link_source.bayesift_pruned <- link_source.bayesift_bart

#' @export
take_draws.bayesift_bart <- function(model, positions) {
  model <- NextMethod()
  model$forest$trees <- lapply(model$forest$trees, `[`, positions)
  model
}

#' @export
take_draws.bayesift_pruned <- take_draws.bayesift_bart

variable_labels <- function(design) vapply(design$variables, `[[`, "", "label")

# At most `count` of the positions up to `size`, spread over all of them with no fixed stride, which
# could match a cycle in the rows.
spread_positions <- function(size, count) {
  if (size <= count) {
    return(seq_len(size))
  }
  ends <- floor(0:count * (size / count) + 1e-6)
  ends[-1] - floor(diff(ends) * (seq_len(count) * 0.6180339887) %% 1)
}

# The training cases, or an even sample of `count` of them.
sampled_cases <- function(model, count) {
  rows <- model_rows(model)
  stored_cases(model$design, take_rows(rows, spread_positions(length(rows$y), count)))
}

thin_draws <- function(model, count) take_draws(model, spread_positions(nrow(model$draws), count))

case_shares <- function(cases) cases$weights / sum(cases$weights)

# At most `count` of `cases`, weighted to stand for them all. Half are taken by weight, and half by
# their part in the variance of the trees' predictions, most of which may lie in a few rows.
weighted_sample <- function(model, count, cases = stored_cases(model$design, model_rows(model))) {
  if (length(cases$y) <= count) {
    return(cases)
  }
  shares <- case_shares(cases)
  without_offset <- `$<-`(cases, "offset", 0 * cases$offset)
  eta <- case_moments(thin_draws(model, 20), without_offset, "link")$estimate
  squares <- shares * (eta - sum(shares * eta))^2
  chance <- pmin(count * (shares + if (any(squares > 0)) squares / sum(squares) else shares) / 2, 1)
  sorted <- order(eta)
  taken <- sort(sorted[diff(floor(cumsum(c(0.5, chance[sorted])))) > 0])
  cases$weights <- cases$weights / chance
  take_cases(cases, taken)
}
