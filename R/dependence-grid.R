# The values at which partial dependence sets a column, and how its result labels them.

# A list of values, named by column.
dependence_grids <- function(rows, variables, by, grid, points) {
  names <- c(variables, by)
  if (!is.list(grid)) {
    grid <- stats::setNames(rep(list(grid), length(variables)), variables)
  } else if (!rlang::is_named2(grid)) {
    refuse("A list as {.arg grid} must be named by column.")
  }
  match_variables(as.character(names(grid)), names, "grid")
  lapply(stats::setNames(nm = names), function(name) {
    count <- if (name %in% by) min(points, 7) else points
    column_grid(rows$data[[name]], name, grid[[name]] %||% "quantiles", count, rows$weights)
  })
}

is_categorical <- function(x) is.factor(x) || is.character(x) || is.logical(x)

has_few_values <- function(x, points) is_categorical(x) || length(observed_values(x)) <= points

# Categories and a few whole numbers are drawn as points.
is_discrete <- function(x, points) {
  is_categorical(x) || has_few_values(x, max(points, 25)) && all(unclass(x) %% 1 == 0, na.rm = TRUE)
}

observed_values <- function(x) sort(unique(drop(x)))

column_grid <- function(x, name, grid, points, weights) {
  if (!rlang::is_string(grid, c("quantiles", "observed"))) {
    return(given_grid(x, name, grid))
  }
  if (grid == "observed" || has_few_values(x, points)) {
    return(observed_values(x))
  }
  order <- order(x, na.last = NA)
  rank <- cumsum(weights[order])
  wanted <- seq(0.01, 0.99, length.out = points) * rank[length(rank)]
  unique(x[order[findInterval(wanted, rank, left.open = TRUE) + 1]])
}

given_grid <- function(x, name, grid) {
  usable <- is.atomic(grid) && length(grid) > 0 && !anyNA(grid)
  if (usable && is_categorical(x)) {
    choices <- observed_values(x)
    grid <- choices[match(as.character(grid), as.character(choices))]
    if (anyNA(grid)) {
      refuse("The {.arg grid} of {.var {name}} must be among {.val {as.character(choices)}}.")
    }
  } else if (!usable || is_categorical(grid) || any(is.infinite(grid))) {
    refuse(
      "{.arg grid} must be \"quantiles\", \"observed\" or values of {.var {name}}, not
       {describe_value(grid)}."
    )
  }
  grid
}

# The columns that say which setting a row of the result is for.
label_settings <- function(settings, data) {
  describe <- function(setting, k) {
    values <- setting[[k]]
    named <- is_categorical(values)
    data.frame(
      name = names(setting)[k],
      value = as.double(
        if (named) match(values, observed_values(data[[names(setting)[k]]])) else values
      ),
      level = if (named) as.character(values) else NA_character_
    )
  }
  headings <- list(c("variable", "value", "level"), c("by", "by_value", "by_level"))
  tables <- lapply(seq_along(settings[[1]]), function(k) {
    table <- stats::setNames(do.call(rbind, lapply(settings, describe, k)), headings[[k]])
    if (all(is.na(table[[3]]))) table[1:2] else table
  })
  do.call(cbind, tables)
}
