# Finds a form of a variable that gives a row the same value whichever rows come with it, which is
# what makes it right for new data.

# Enough for a function that calls a helper of a helper, and a bound on one that calls itself.
most_function_depth <- 3

# `variable` has its `expr` as written, and `learning` the complete rows of its `columns`. Returns
# list(variable, value).
rowwise_form <- function(variable, columns, learning) {
  written <- variable$expr
  forms <- list(
    function() freeze(written, learning, variable$env),
    function() written,
    function() freeze(written, learning, variable$env, most_function_depth)
  )
  failure <- NULL
  for (i in seq_along(forms)) {
    variable$expr <- forms[[i]]()
    value <- tryCatch(evaluate_variable(variable, columns), bayesift_error = identity)
    if (inherits(value, "error")) {
      failure <- if (i == 1) value else failure
      next
    }
    anchors <- anchor_rows(c(columns, list(value)))
    plain <- is_plainly_rowwise(variable$expr, variable$env)
    if (plain || passes_trials(variable, columns, value, anchors)) {
      variable$anchors <- list(
        columns = lapply(columns, take, anchors),
        value = take(value, anchors)
      )
      return(list(variable = variable, value = value))
    }
  }
  if (!is.null(failure)) {
    stop(failure)
  }
  refuse_dependent(variable)
}

refuse_dependent <- function(variable) {
  refuse(
    "{.var {variable$label}} depends on the other rows, so it can't be computed for new ones.",
    i = "Store it as a column of the data, or give it fixed arguments, and fit again."
  )
}

# A few training rows that are computed along with any new ones. They give `factor()` all its
# levels, and they expose a variable that depends on the other rows.
anchor_rows <- function(columns) {
  rows <- lapply(columns, function(x) {
    x <- first_column(x)
    few <- !is_measured(x) || length(unique(utils::head(x, 1000))) <= 100
    c(
      if (is_measured(x)) extreme_rows(x),
      if (few) utils::head(which(!duplicated(x)), limits[["max_levels"]])
    )
  })
  sort(unique(c(1L, unlist(rows))))
}

first_column <- function(x) if (is.matrix(x)) x[, 1] else x

is_measured <- function(x) is.numeric(unclass(x)) && !is.factor(x)

same_values <- function(a, b) isTRUE(all.equal(as.vector(a), as.vector(b), tolerance = 1e-7))

# The usual transformations need no trial. scale() is here because freeze() always fixes it.
rowwise_functions <- c(
  c("(", "I", "+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!=", "!", "&", "|"),
  c("pmin", "pmax", "ifelse", "is.na", "floor", "ceiling", "%%", "%/%"),
  c("log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "cbind", "scale")
)

is_plainly_rowwise <- function(expr, env, outermost = TRUE) {
  if (!is.call(expr)) {
    return(TRUE)
  }
  known <- any(
    rlang::is_call(expr, rowwise_functions),
    outermost & rlang::is_call(expr, c("factor", "as.factor"), n = 1),
    rlang::is_call(expr, "cut") & is.numeric(expr$breaks) & length(expr$breaks) > 1,
    rlang::is_call(expr, c("poly", "ns", "bs")) & c("coefs", "knots") %in% names(expr)
  )
  known &&
    !is_users_function(called_function(expr, env)) &&
    all(vapply(as.list(expr)[-1], is_plainly_rowwise, TRUE, env, FALSE))
}

# Enough rows to show up a rank, a lag or a running total.
trial_rows <- 20

# Computes the variable in different company: among a few rows, and in crowds of a column's extreme
# rows, which drag any mean or quantile there. Training rows must keep their values, and a stranger
# (a row that new data may bring) must get the same value in each.
passes_trials <- function(variable, columns, value, anchors) {
  some <- c(rev(spread_positions(NROW(value), trial_rows)), anchors)
  compute <- function(rows, stranger = NULL) {
    given <- lapply(columns, take, rows)
    given <- if (is.null(stranger)) given else Map(append_rows, given, stranger)
    result <- try_eval(variable$expr, given, variable$env)
    if (NROW(result) == NROW(given[[1]])) plain_column(result, variable$label)
  }
  keeps_values <- function(rows) same_values(compute(rows), take(value, rows))
  # The codes of levels move when a level is added, but a new level is an error in any case.
  coded <- any(c("factor", "as.factor", "ordered", "as.ordered") %in% all.names(variable$expr))
  passes_for <- function(name) {
    crowd <- function(row) c(some, rep(row, 3 * length(some)))
    companies <- c(list(anchors), lapply(extreme_rows(columns[[name]]), crowd))
    strangers <- lapply(strange_values(take(columns[[name]], anchors), !coded), function(x) {
      replace(lapply(columns, take, 1), name, list(x))
    })
    all(vapply(companies, keeps_values, TRUE)) &&
      all(vapply(strangers, is_steady, TRUE, compute, companies, value))
  }
  all(vapply(names(columns), passes_for, TRUE))
}

# A function may reject the stranger, as it would in new data.
is_steady <- function(stranger, compute, companies, value) {
  first <- NULL
  for (rows in companies) {
    result <- compute(rows, stranger)
    if (!is.null(result)) {
      own <- take(result, length(rows) + 1)
      first <- first %||% own
      kept <- same_values(take(result, seq_along(rows)), take(value, rows))
      if (!kept || !same_values(own, first)) {
        return(FALSE)
      }
    }
  }
  TRUE
}

# The rows with the least and the greatest number, or with the first and the last label.
extreme_rows <- function(x) {
  x <- first_column(x)
  x <- if (is.character(x)) match(x, unique(x)) else unclass(x)
  unname(c(which.min(x), which.max(x)))
}

# A missing value and, if `beyond`, one below the range of `x` and one above it.
strange_values <- function(x, beyond) {
  values <- list(take(x, NA_integer_))
  if (beyond && is_measured(x) && !is.matrix(x) && !all(is.na(x))) {
    ends <- x[extreme_rows(x)]
    outside <- ends + c(-1, 1) * (diff(as.double(unclass(ends))) + 1)
    values <- c(values, lapply(1:2, function(i) as_same_codes(outside[i], x)))
  }
  values
}

append_rows <- function(old, new) if (is.matrix(old)) rbind(old, new) else c(old, new)
