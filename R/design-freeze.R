# Rewrites an expression so that what it learns from the training data is written into it.

# These describe the rows at hand, and are no summary to carry over to other rows.
row_queries <- c("which", "any", "all", "anyNA")

# Replaces summaries of the data, such as mean(x), by their values, and fixes bases such as poly().
# Does the same inside the user's functions, to a `depth` of calls.
freeze <- function(expr, data, env, depth = 0) {
  if (!is.call(expr) || !any(free_symbols(expr) %in% names(data))) {
    return(expr)
  }
  if (rlang::is_call(expr, c("<-", "="))) {
    expr[3] <- list(freeze(expr[[3]], data, env, depth))
    return(expr)
  }
  value <- try_eval(expr, data, env)
  if (is_summary(expr, value, nrow(data))) {
    return(value)
  }
  expr <- map_arguments(expr, function(part) freeze(part, data, env, depth))
  fix_basis(expr, value, data, env, depth)
}

is_summary <- function(expr, value, rows) {
  !is.null(value) &&
    is.atomic(value) &&
    NROW(value) != rows &&
    !rlang::is_call(expr, row_queries) &&
    !any(c("<-", "=") %in% all.names(expr))
}

fix_basis <- function(expr, value, data, env, depth) {
  if (rlang::is_call(expr, "scale", ns = c("", "base"))) {
    expr <- call("scale", match.call(scale, expr)$x, center = FALSE, scale = FALSE)
  } else if (rlang::is_call(expr, "cut", ns = c("", "base")) && is.factor(value)) {
    expr <- freeze_intervals(expr, data, env)
  } else if (rlang::is_call(expr, "poly") && identical(ncol(try_eval(expr[[2]], data, env)), 1L)) {
    # poly() can't replay its basis on a matrix of one column, as in poly(scale(x), 2).
    expr[[2]] <- call("drop", expr[[2]])
  } else if (depth > 0) {
    expr[[1]] <- freeze_function(expr, data, env, depth - 1) %||% expr[[1]]
  }
  tryCatch(stats::makepredictcall(value, expr), error = function(error) expr)
}

# cut(x, 3) divides the range of x, and moves the outer limits out by a thousandth of it.
freeze_intervals <- function(expr, data, env) {
  matched <- match.call(cut.default, expr)
  x <- try_eval(matched$x, data, env)
  count <- try_eval(matched$breaks, data, env)
  if (!is.numeric(x) || !is.numeric(count) || length(count) != 1) {
    return(expr)
  }
  ends <- range(x, na.rm = TRUE)
  breaks <- seq.int(ends[1], ends[2], length.out = count + 1)
  matched$breaks <- replace(breaks, c(1, length(breaks)), ends + c(-1, 1) * diff(ends) / 1000)
  matched
}

# The user's function that `expr` calls, with its statements frozen one after another as they run on
# `data`. NULL if it calls some other function, or if freezing changes what it does.
freeze_function <- function(expr, data, env, depth) {
  fun <- called_function(expr, env)
  if (!is_users_function(fun)) {
    return(NULL)
  }
  opened <- fun
  body(opened) <- quote(environment())
  frame <- try_eval(as.call(c(opened, as.list(expr)[-1])), data, env)
  statements <- if (rlang::is_call(body(fun), "{")) as.list(body(fun))[-1] else list(body(fun))
  is_column <- function(name) NROW(try_eval(as.name(name), NULL, frame)) == nrow(data)
  for (i in seq_along(statements)) {
    columns <- new_table(mget(Filter(is_column, ls(frame)), frame), .set_row_names(nrow(data)))
    statements[i] <- list(freeze(statements[[i]], columns, frame, depth))
    try_eval(statements[[i]], frame, frame)
  }
  body(fun) <- as.call(c(as.name("{"), statements))
  frozen <- as.call(c(fun, as.list(expr)[-1]))
  if (acts_alike(frozen, expr, data, env)) fun
}

# The same values on `data`, which is complete, and no less of a value for a row of gaps.
acts_alike <- function(frozen, written, data, env) {
  with_gap <- lapply(data, take, c(seq_len(nrow(data)), NA))
  leaves_gap <- function(expr) anyNA(try_eval(expr, with_gap, env) %||% NA)
  same_values(try_eval(frozen, data, env), try_eval(written, data, env)) &&
    leaves_gap(frozen) <= leaves_gap(written)
}

called_function <- function(expr, env) {
  if (is.name(expr[[1]])) {
    return(get0(as.character(expr[[1]]), env, mode = "function"))
  }
  try_eval(expr[[1]], NULL, env)
}

is_users_function <- function(fun) rlang::is_closure(fun) && !isNamespace(environment(fun))
