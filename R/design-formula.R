# Reads a formula into its variables and terms. A variable is an expression such as `log(x)`; a term
# multiplies variables, which it names by index.

as_model_formula <- function(formula, env, arg = "formula") {
  if (rlang::is_string(formula)) {
    formula <- tryCatch(str2lang(formula), error = function(error) formula)
  }
  if (!rlang::is_call(formula, "~")) {
    refuse("{.arg {arg}} must be a formula such as {.code y ~ x}, not {describe_value(formula)}.")
  }
  structure(formula, class = "formula", .Environment = environment(formula) %||% env)
}

# Returns the response and offset expressions, the predictor expressions named by label, and the
# terms. A term's `dummies` marks variables that get a column for every level, not contrasts.
read_formula <- function(formula, data) {
  has_dot <- "." %in% all.vars(formula)
  if (has_dot) {
    check_column_names(data, names(data))
    check_limit(ncol(data) - 1, "max_columns", sprintf("`.` has %d columns", ncol(data) - 1))
  }
  parsed <- tryCatch(stats::terms(formula, data = data), error = function(error) {
    refuse("Can't read the formula.", parent = error)
  })
  expressions <- as.list(attr(parsed, "variables"))[-1]
  labels <- attr(parsed, "term.labels")
  factors <- attr(parsed, "factors")
  cells <- if (length(labels) > 0) which(factors > 0, arr.ind = TRUE) else matrix(0L, 0, 2)
  used <- sort(unique(cells[, 1]))
  has_response <- attr(parsed, "response") == 1
  if (has_response && 1 %in% used) {
    refuse("The response {.var {deparse1(expressions[[1]])}} is also among the predictors.")
  }
  predictors <- stats::setNames(expressions[used], rownames(factors)[used])
  for (expression in Filter(is.call, predictors)) {
    check_supported(expression, environment(formula))
  }
  term_of <- factor(cells[, 2], seq_along(labels))
  list(
    response = if (has_response) expressions[[1]],
    offsets = lapply(expressions[attr(parsed, "offset")], `[[`, 2),
    predictors = predictors,
    terms = unname(Map(
      function(label, variables, dummies) {
        list(label = label, variables = variables, dummies = dummies)
      },
      labels,
      split(match(cells[, 1], used), term_of),
      split(factors[cells] == 2, term_of)
    )),
    intercept = attr(parsed, "intercept") == 1,
    swept = if (has_dot) setdiff(names(data), all.vars(formula[[length(formula)]]))
  )
}

# A separator at the end of each line leaves a column with nothing in it, which `.` should not take.
without_empty_columns <- function(data, formula) {
  named <- all.vars(formula)
  if (!"." %in% named) {
    return(data)
  }
  is_empty <- function(x) is.atomic(x) && is_all_missing(x)
  empty <- vapply(data, is_empty, TRUE) & !names(data) %in% named
  if (any(empty)) {
    note("Left out the empty column{?s} {.var {names(data)[empty]}}.")
  }
  new_table(.subset(data, !empty), .row_names_info(data, 0L))
}

check_supported <- function(expression, env) {
  if (rlang::is_call(expression, c("|", "||"))) {
    refuse(
      "Group-level terms such as {.code ({deparse1(expression)})} are not supported.",
      i = "Use the group as a factor, or write {.code I(a | b)} for a logical OR."
    )
  }
  if (rlang::is_call(expression, c("s", "te", "ti", "t2"))) {
    own <- get0(rlang::call_name(expression), env, mode = "function")
    if (is.null(own) || isNamespace(environment(own))) {
      refuse(
        "Smooth terms such as {.code {deparse1(expression)}} are not supported.",
        i = "Use {.code splines::ns()} or {.code poly()}, or fit {.fn bayes_bart}."
      )
    }
  }
}

# The formula with `.` written out.
design_formula <- function(design) {
  parts <- c(
    if (!design$intercept) list(0),
    lapply(term_labels(design), str2lang),
    lapply(Filter(function(offset) offset$in_formula, design$offsets), function(offset) {
      call("offset", offset$written)
    })
  )
  right <- Reduce(function(left, part) call("+", left, part), parts) %||% 1
  structure(call("~", design$response$written, right), class = "formula", .Environment = design$env)
}

term_labels <- function(design) vapply(design$terms, `[[`, "", "label")

# An environment for a changed formula: what the design has kept, and behind that `env`.
reopened_env <- function(design, env) {
  kept <- if (!isNamespace(design$env)) as.list(design$env, all.names = TRUE)
  list2env(as.list(kept), parent = env)
}
