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

# The names that `expr` indexes by row and column, as in `m[, 1]`.
matrix_symbols <- function(expr) {
  if (!is.call(expr)) {
    return(NULL)
  }
  own <- if (rlang::is_call(expr, "[") && length(expr) > 3 && is.name(expr[[2]])) expr[[2]]
  c(as.character(own), unlist(lapply(as.list(expr)[-1], matrix_symbols)))
}

# Writes out what `get(name)` and `eval(code)` stand for. Returns the expression and those lookups.
resolve_lookups <- function(expr, data, env) {
  lookups <- list()
  resolve <- function(part) {
    target <- lookup_target(part, data, env)
    if (is.null(target)) {
      return(map_arguments(part, resolve))
    }
    lookups <<- c(lookups, list(part))
    target
  }
  list(expr = resolve(expr), lookups = lookups)
}

lookup_target <- function(expr, data, env) {
  is_lookup <- rlang::is_call(expr, c("get", "get0", "eval"), n = 1, ns = c("", "base"))
  if (!is_lookup || any(free_symbols(expr) %in% names(data))) {
    return(NULL)
  }
  target <- try_eval(expr[[2]], NULL, env)
  if (!rlang::is_call(expr, "eval")) {
    target <- if (rlang::is_string(target)) rlang::sym(target)
  } else if (is.expression(target)) {
    target <- target[[length(target)]]
  }
  if (rlang::is_symbolic(target)) target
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
  variable$env <- env
  rowwise_form(variable, columns, learning)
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
  expected <- variable$anchors$value
  if (is.factor(expected) || is.character(expected)) {
    columns <- Map(as_same_codes, columns, variable$prototypes)
  }
  value <- evaluate_variable(variable, Map(append_rows, variable$anchors$columns, columns))
  old <- seq_len(NROW(expected))
  if (!same_values(take(value, old), expected)) {
    refuse_dependent(variable)
  }
  value <- take(value, -old)
  check_computed(value, columns, variable$label, data)
  value
}

# Codes that were integers become so again, since 1e5 and 100000L make different labels.
as_same_codes <- function(x, prototype) {
  is_code <- is.integer(prototype) && !is.object(prototype) && is.double(x)
  if (is_code && all(x %% 1 == 0 & abs(x) <= .Machine$integer.max, na.rm = TRUE)) {
    storage.mode(x) <- "integer"
  }
  x
}

# Only the rows at `positions` are checked.
check_finite <- function(x, name, data, positions = seq_len(NROW(x))) {
  if (is.double(x) && cpp_any_infinite(x)) {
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
