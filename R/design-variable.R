# One variable: learnt from the training data, then replayed on new data.
#
# A variable is list(label, written, expr, env, prototypes, anchors). `expr` is `written` with what
# it learnt from the data (means, knots) frozen in; `prototypes` are its raw columns with no rows.

opaque_calls <- c("function", "~", "quote", "::", ":::", "$", "@")

map_arguments <- function(expr, fun) {
  if (is.call(expr) && !rlang::is_call(expr, opaque_calls)) {
    for (i in seq_along(expr)[-1]) {
      if (is.language(expr[[i]]) && !identical(expr[[i]], rlang::missing_arg())) {
        expr[i] <- list(fun(expr[[i]]))
      }
    }
  }
  expr
}

free_symbols <- function(expr) {
  if (is.name(expr)) {
    return(as.character(expr))
  }
  if (rlang::is_call(expr, c("$", "@"))) {
    return(free_symbols(expr[[2]]))
  }
  if (rlang::is_call(expr, c("::", ":::")) || !is.call(expr)) {
    return(character())
  }
  unique(as.character(unlist(lapply(as.list(expr)[-1], free_symbols))))
}

try_eval <- function(expr, data, env) {
  tryCatch(suppressWarnings(eval(expr, data, env)), error = function(error) NULL)
}

# As glm() does, takes values with a row for each row of `data` from outside it. They become
# columns, so that new data must supply them. Returns the new expression and data.
adopt_outside_columns <- function(expr, data, env, label) {
  adopt <- function(part) {
    part <- map_arguments(part, adopt)
    if (any(free_symbols(part) %in% names(data))) {
      return(part)
    }
    value <- try_eval(part, NULL, env)
    if (is.null(value) || !is.atomic(value) || NROW(value) != nrow(data)) {
      return(part)
    }
    name <- if (is.language(part)) substr(deparse1(part), 1, 200) else label
    data[[name]] <<- value
    as.name(name)
  }
  adopted <- adopt(expr)
  if (!any(free_symbols(adopted) %in% names(data))) {
    refuse_unusable(expr, data, env, label)
  }
  list(expr = adopted, data = data)
}

refuse_unusable <- function(expr, data, env, label) {
  value <- try_eval(expr, NULL, env)
  if (!is.null(value) && is.atomic(value)) {
    refuse("{.var {label}} has {NROW(value)} value{?s}, but the data have {nrow(data)} row{?s}.")
  }
  refuse_absent(if (is.name(expr)) as.character(expr) else all.vars(expr), data, "data")
}

# Replaces summaries of the data, such as mean(x), by their values, and fixes bases such as poly().
freeze <- function(expr, data, env) {
  if (!is.call(expr) || !any(free_symbols(expr) %in% names(data))) {
    return(expr)
  }
  value <- try_eval(expr, data, env)
  if (!is.null(value) && is.atomic(value) && NROW(value) != nrow(data)) {
    return(value)
  }
  expr <- map_arguments(expr, function(part) freeze(part, data, env))
  if (rlang::is_call(expr, "scale", ns = c("", "base"))) {
    expr <- call("scale", match.call(scale, expr)$x, center = FALSE, scale = FALSE)
  }
  tryCatch(stats::makepredictcall(value, expr), error = function(error) expr)
}

evaluate_variable <- function(variable, columns) {
  value <- tryCatch(eval(variable$expr, columns, variable$env), error = function(error) {
    absent <- Filter(
      function(name) nzchar(name) && !exists(name, variable$env),
      setdiff(free_symbols(variable$expr), names(columns))
    )
    if (length(absent) > 0) {
      refuse("The data have no column {.var {absent}}, which {.var {variable$label}} needs.")
    }
    refuse("Can't compute {.var {variable$label}}.", parent = error)
  })
  if (is.null(value) || NROW(value) != NROW(columns[[1]])) {
    refuse(
      "{.var {variable$label}} gives {NROW(value)} value{?s} for {NROW(columns[[1]])} row{?s}."
    )
  }
  plain_column(value, variable$label)
}

# Learns from the rows that `counts` marks. Returns the variable and its value on all the rows.
learn_variable <- function(expr, label, data, env, counts = TRUE) {
  columns <- .subset(data, intersect(free_symbols(expr), names(data)))
  variable <- list(label = label, expr = expr, prototypes = lapply(columns, take, 0))
  if (is.name(expr)) {
    return(list(variable = variable, value = columns[[1]]))
  }
  usable <- counts & !Reduce(`|`, lapply(columns, is_missing_row))
  for (name in names(columns)) {
    check_finite(columns[[name]], name, data, which(usable))
  }
  learning <- new_table(lapply(columns, take, usable), .set_row_names(sum(usable)))
  variable$expr <- freeze(expr, learning, env)
  variable$env <- env
  value <- evaluate_variable(variable, columns)
  anchors <- anchor_rows(c(columns, list(value)))
  variable$anchors <- list(columns = lapply(columns, take, anchors), value = take(value, anchors))
  list(variable = variable, value = value)
}

# A few training rows that are computed along with any new ones. They give `factor()` all its
# levels and `cut()` its range, and they expose a variable that depends on the other rows.
anchor_rows <- function(columns) {
  rows <- lapply(columns, function(x) {
    x <- if (is.matrix(x)) x[, 1] else x
    numeric <- is.numeric(unclass(x)) && !is.factor(x)
    few <- !numeric || length(unique(utils::head(x, 1000))) <= 100
    c(
      if (numeric) c(which.min(x), which.max(x)),
      if (few) utils::head(which(!duplicated(x)), limits[["max_levels"]])
    )
  })
  sort(unique(c(1L, unlist(rows))))
}

# The variable's value on new `data`.
replay_variable <- function(variable, data) {
  columns <- Map(
    function(name, prototype) conform_column(.subset2(data, name), prototype, name, data),
    names(variable$prototypes),
    variable$prototypes
  )
  if (is.null(variable$anchors)) {
    return(columns[[1]])
  }
  for (name in names(columns)) {
    check_finite(columns[[name]], name, data)
  }
  append <- function(old, new) if (is.matrix(old)) rbind(old, new) else c(old, new)
  value <- evaluate_variable(variable, Map(append, variable$anchors$columns, columns))
  expected <- variable$anchors$value
  old <- seq_len(NROW(expected))
  if (!isTRUE(all.equal(as.vector(take(value, old)), as.vector(expected), tolerance = 1e-7))) {
    refuse(
      "{.var {variable$label}} depends on the other rows, so it can't be computed for new ones.",
      i = "Store it as a column of the data, or give it fixed arguments, and fit again."
    )
  }
  value <- take(value, -old)
  check_computed(value, columns, variable$label, data)
  value
}

# Only the rows at `positions` are checked.
check_finite <- function(x, name, data, positions = seq_len(NROW(x))) {
  if (is.double(x) && !is.finite(sum(unclass(x), na.rm = TRUE))) {
    bad <- positions[rowSums(as.matrix(is.infinite(take(unclass(x), positions)))) > 0]
    if (length(bad) > 0) {
      refuse("{.var {name}} is infinite in {row_label(data, bad[1])}.")
    }
  }
}

# A NaN made from real values, as by log(-1), is a mistake and not a missing value.
check_computed <- function(value, columns, label, data, positions = seq_len(NROW(value))) {
  if (is.double(value) && anyNA(value)) {
    made <- rowSums(as.matrix(is.nan(value))) > 0 & !Reduce(`|`, lapply(columns, is_missing_row))
    bad <- positions[made[positions]]
    if (length(bad) > 0) {
      refuse("{.var {label}} is not a number in {row_label(data, bad[1])}.")
    }
  }
}
