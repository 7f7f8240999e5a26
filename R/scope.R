# The terms that submodels may use. A scope is list(design, rows), like a prepared data set, with
# the reference's response, offsets, weights and rows.

# `formula` is NULL for the reference's own terms. `data` may add columns that it never used.
new_scope <- function(reference, formula, data, env, arg = "scope") {
  design <- reference$design
  rows <- model_rows(reference)
  design$allows_missing <- FALSE
  if (is.null(formula)) {
    if (!is.null(data)) {
      refuse("{.arg data} has no use without a formula as {.arg {arg}}.")
    }
    return(coded_scope(design, rows))
  }
  formula <- expand_scope(as_model_formula(formula, env, arg), design, arg)
  rows$data <- add_scope_columns(rows$data, data, formula, arg)
  parsed <- read_formula(formula, rows$data)
  check_scope(parsed, design, arg)
  learnt <- learn_variables(parsed$predictors, rows$data, environment(formula))
  check_values(learnt$variables, learnt$values, learnt$data, seq_along(rows$y))
  rows$data <- learnt$data
  rows$computed <- computed_values(learnt$variables, learnt$values)
  parsed$intercept <- parsed$intercept && design$intercept
  design[c("intercept", "terms", "variables")] <- learn_terms(parsed, learnt$variables, rows)
  design$env <- learnt$env
  coded_scope(design, rows)
}

coded_scope <- function(design, rows) {
  coded <- code_terms_apart(code_missing_values(design, rows))
  if (!identical(coded, design)) {
    coded$terms <- name_columns(coded$terms, coded$variables, TRUE)
  }
  list(design = coded, rows = rows)
}

# Writes out `.` as the reference's terms, which may call functions that only the fit still has.
expand_scope <- function(formula, design, arg) {
  if (length(formula) != 2) {
    refuse("{.arg {arg}} must be a one-sided formula such as {.code ~ a + b}.")
  }
  if (!"." %in% all.vars(formula)) {
    return(formula)
  }
  design$offsets <- list()
  own <- list(. = call("(", design_formula(design)[[3]]))
  rlang::new_formula(
    NULL,
    do.call(substitute, list(formula[[2]], own)),
    reopened_env(design, environment(formula))
  )
}

# The `stored` columns, with any others that the formula takes from `data`, matched by row name.
add_scope_columns <- function(stored, data, formula, arg) {
  terms <- resolve_lookups(formula[[2]], stored, environment(formula))$expr
  wanted <- setdiff(free_symbols(terms), c("", names(stored)))
  if (!is.null(data)) {
    data <- as_table(data)
    positions <- match(rownames(stored), rownames(data))
    same <- function(name) {
      column <- take(plain_column(data[[name]], name), positions)
      isTRUE(all.equal(as.vector(column), as.vector(stored[[name]])))
    }
    if (anyNA(positions) || !all(vapply(intersect(names(stored), names(data)), same, TRUE))) {
      refuse("{.arg data} must be the data that the reference was fitted to, in the same order.")
    }
    for (name in intersect(wanted, names(data))) {
      stored[[name]] <- take(plain_column(data[[name]], name), positions)
    }
  }
  absent <- Filter(
    function(name) !exists(name, environment(formula)),
    setdiff(wanted, names(stored))
  )
  if (length(absent) > 0) {
    refuse(
      "{.arg {arg}} needs {.var {absent}}, but the reference keeps only the columns that it used.",
      i = "Those are {.var {names(stored)}}. Give {.arg data} for any others."
    )
  }
  stored
}

check_scope <- function(parsed, design, arg) {
  if (length(parsed$offsets) > 0) {
    refuse("{.arg {arg}} can't hold an offset: every submodel has the reference's.")
  }
  response <- setdiff(raw_columns(list(design$response)), raw_columns(design$variables))
  used <- intersect(response, unlist(lapply(parsed$predictors, free_symbols)))
  if (length(used) > 0) {
    refuse("{.arg {arg}} uses the response {.var {used}} as a predictor.")
  }
}

# Positions of `names` among `labels`. Spaces, backticks and the order within `a:b` may differ.
match_labels <- function(names, labels) {
  key <- function(x) {
    parts <- strsplit(gsub("[` ]", "", x), ":", fixed = TRUE)
    vapply(parts, function(part) paste(sort(part), collapse = ":"), "")
  }
  positions <- match(names, labels)
  if (anyNA(positions)) {
    positions[is.na(positions)] <- match(key(names[is.na(positions)]), key(labels))
  }
  positions
}

# The indices of the terms that `names` call for, in order. A group's name stands for its terms.
find_terms <- function(names, design, arg, groups = list()) {
  if (!is.null(names) && !is.character(names) || anyNA(names)) {
    refuse("{.arg {arg}} must be names of terms, not {describe_value(names)}.")
  }
  members <- c(groups, as.list(seq_along(design$terms)))
  labels <- c(names(groups), term_labels(design))
  positions <- match_labels(names, labels)
  if (anyNA(positions)) {
    refuse(
      "{.arg {arg}} names {.val {names[is.na(positions)]}}, which {?is/are} not among the terms in
       scope.",
      i = "The choices are {.val {unique(labels)}}."
    )
  }
  unique(as.integer(unlist(members[positions])))
}

# A factor's interaction is coded as contrasts with its lower-order terms, so it needs them.
# `always` demands them of any interaction.
check_hierarchy <- function(terms, design, arg, always = FALSE) {
  lower <- lower_order_terms(design, powers = FALSE)
  for (term in terms[lengths(lower[terms]) > 0]) {
    absent <- term_labels(design)[setdiff(lower[[term]], terms)]
    levels <- lapply(design$variables[design$terms[[term]]$variables], `[[`, "levels")
    if (length(absent) > 0 && (always || any(lengths(levels) > 0))) {
      refuse(
        "{.arg {arg}} has {.val {design$terms[[term]]$label}} without its lower-order
         term{cli::qty(length(absent))}{?s} {.val {absent}}."
      )
    }
  }
}

# The columns of the data that each term needs.
term_columns <- function(design) {
  columns <- lapply(design$variables, function(variable) names(variable$prototypes))
  lapply(design$terms, function(term) unique(unlist(columns[term$variables])))
}
