# Default and shrinkage priors are on the coefficients of freed columns: what remains of each column
# after least squares on its lower-order terms and on earlier columns that it nearly copies.
#
# Links are list(column, parent, multiple). Freeing takes `multiple` times the freed `parent` from
# `column`, link by link. NULL links free nothing.

# Returns list(links, sd, copy_share, confounded): see the core's FreedColumns.
learn_freeing <- function(design, statistics, observations, is_indicator = NULL) {
  cpp_free_columns(statistics, design$intercept, freeing_steps(design, is_indicator), observations)
}

# A list of list(columns, lower), with every term after its lower-order terms. Terms made only of
# variables that `is_indicator` marks come first: freed of a number, an indicator would have no
# step left to be scaled by. NULL marks them all.
freeing_steps <- function(design, is_indicator) {
  columns <- columns_by_term(design)
  lower <- lower_order_terms(design)
  level <- intercept_term(design)
  if (length(level) > 0) {
    lower <- lapply(lower, union, level)
    lower[[level]] <- integer()
  }
  is_raw <- vapply(design$variables, is_raw_polynomial, TRUE)
  has_number <- vapply(design$terms, function(term) !all(is_indicator[term$variables]), TRUE)
  is_late <- has_number | vapply(lower, function(below) any(has_number[below]), TRUE)
  steps <- lapply(order(is_late, lengths(lower)), function(i) {
    below <- as.integer(unlist(columns[lower[[i]]]))
    term <- design$terms[[i]]
    raw <- is_raw[term$variables]
    if (!any(raw)) {
      return(list(list(columns = columns[[i]], lower = below)))
    }
    index <- arrayInd(seq_along(columns[[i]]), variable_widths(term, design))
    degree <- rowSums(index[, raw, drop = FALSE])
    lapply(sort(unique(degree)), function(own) {
      list(columns = columns[[i]][degree == own], lower = c(below, columns[[i]][degree < own]))
    })
  })
  as.list(unlist(steps, recursive = FALSE))
}

is_raw_polynomial <- function(variable) {
  expr <- variable$expr
  is.call(expr) && rlang::is_call(expr, "poly", ns = c("", "stats")) && is.null(expr$coefs)
}

# A coefficient with a prior of the user's own must stay as it is printed, so no column is freed of
# it. `adaptable` are the other columns.
links_within <- function(links, adaptable) {
  kept <- links$parent %in% adaptable
  if (any(kept)) lapply(links, `[`, kept)
}

# `x` has the design's columns, after `skip` others.
freed_columns <- function(x, links, skip = 0L) {
  if (is.null(links)) {
    return(x)
  }
  cpp_subtract_columns(x, links$column + skip, links$parent + skip, links$multiple)
}

# From draws of the freed columns' coefficients, and any auxiliary parameters, to those printed.
printed_coefficients <- function(draws, links) {
  if (is.null(links)) {
    return(draws)
  }
  cpp_subtract_columns(draws, rev(links$parent), rev(links$column), rev(links$multiple))
}

# The reverse.
freed_coefficients <- function(draws, links) {
  if (is.null(links)) {
    return(draws)
  }
  cpp_subtract_columns(draws, links$parent, links$column, -links$multiple)
}

# The names of the columns that the data can't tell apart, those of narrow terms first.
confounded_names <- function(design, scales) {
  term_of <- column_terms(design)
  columns <- as.integer(scales$confounded)
  column_names(design)[columns[order(tabulate(term_of)[term_of[columns]])]]
}

caution_confounded <- function(design, scales) {
  names <- confounded_names(design, scales)
  if (length(names) > 0) {
    caution(
      "Only the prior separates the effect{?s} of {.var {names}}.",
      x = "Each such column is constant, or an exact combination of others, so its estimate is not
           evidence. Predictions for rows like these are still sound.",
      i = "Drop a redundant term, such as a factor whose levels fix another predictor."
    )
  }
}
