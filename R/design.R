# From a fitting call's formula and data to a design and its rows.
#
# A design is list(intercept, terms, variables, response, offsets, weights, env, allows_missing).
# Rows are list(data, computed, y, trials, weights, offset): the raw columns in use, the values of
# the variables that are more than a column (by label), and one number a row.

# `special` holds the quosures of weights, offset and subset. With `allows_missing`, a row whose
# only missing values are predictors is kept. Rows that the caller will not keep need not be its
# `own` copy. Returns list(design, rows, na.action).
prepare_data <- function(
  formula,
  data,
  family,
  special,
  na_action,
  allows_missing = FALSE,
  own = TRUE
) {
  formula <- as_model_formula(formula, parent.frame(2))
  if (length(formula) != 3) {
    refuse("{.arg formula} needs a response, as in {.code y ~ x}.")
  }
  data <- training_table(data, formula)
  parsed <- read_formula(formula, without_empty_columns(data, formula))
  check_response_form(parsed$response, data, environment(formula))
  chosen <- subset_positions(special$subset, data)
  weighting <- learn_argument(special$weights, "weights", data, TRUE, own)
  weights <- read_weights(weighting$values[[1]], weighting$data, chosen)
  weighs <- if (isTRUE(min(weights) > 0)) TRUE else weights != 0 | is.na(weights)
  chosen <- if (all(weighs)) chosen else chosen[weighs[chosen]]
  offsetting <- learn_argument(
    special$offset,
    "offset",
    weighting$data,
    replace(logical(nrow(data)), chosen, TRUE),
    own
  )

  written <- c(parsed$response, parsed$offsets)
  names(written) <- vapply(written, deparse1, "")
  learnt <- learn_variables(
    c(parsed$predictors, written),
    offsetting$data,
    environment(formula),
    weighs,
    own
  )
  data <- learnt$data
  variables <- c(learnt$variables, offsetting$variables, weighting$variables)
  values <- c(learnt$values, offsetting$values, weighting$values)
  role <- rep(
    c("predictor", "response", "offset", "argument", "weights"),
    lengths(list(parsed$predictors, 1, parsed$offsets, offsetting$values, weighting$values))
  )
  is_offset <- role %in% c("offset", "argument")

  check_values(variables, values, data, chosen)
  required <- !allows_missing | role != "predictor"
  complete <- complete_positions(variables[required], values[required], data, chosen, na_action)
  kept <- complete$positions
  if (!identical(kept, seq_len(nrow(data)))) {
    values <- lapply(values, take, kept)
    weights <- weights[kept]
  }

  observed <- values[[which(role == "response")]]
  response <- learn_response(variables[[which(role == "response")]], observed, family, data, kept)
  rows <- read_response(response, observed, weights, family, data, kept)
  rows$offset <- total_offset(variables[is_offset], values[is_offset], length(kept))
  rows$data <- stored_columns(data, variables, kept)
  rows$computed <- computed_values(variables[role == "predictor"], values[role == "predictor"])
  if (any(rows$trials == 0)) {
    kept <- kept[rows$trials > 0]
    rows <- take_rows(rows, which(rows$trials > 0))
  }
  if (length(rows$y) == 0) {
    refuse("No rows of {.arg data} are left to fit.")
  }
  check_frequencies(rows$weights)

  design <- c(
    learn_terms(parsed, variables[role == "predictor"], rows),
    list(
      response = response,
      offsets = Map(c, variables[is_offset], in_formula = role[is_offset] == "offset"),
      weights = weighting$variables[[1]],
      # Where the fitted rows were in the data, if they are not all of it in order.
      origin = if (!identical(kept, seq_len(nrow(data)))) {
        list(count = nrow(data), positions = kept)
      },
      env = learnt$env,
      allows_missing = allows_missing
    )
  )
  note_swept(
    rows$data,
    intersect(parsed$swept, raw_columns(design$variables)),
    raw_columns(variables[is_offset | role == "weights"])
  )
  list(design = design, rows = rows, na.action = complete$na_action)
}

# With no `data`, the variables come from the formula's environment.
training_table <- function(data, formula) {
  if (is.null(data)) {
    size <- NROW(try_eval(formula[[2]], NULL, environment(formula)))
    if (size == 0) {
      refuse("{.arg data} is missing, and so is {.var {deparse1(formula[[2]])}}.")
    }
    return(new_table(list(), .set_row_names(size)))
  }
  data <- as_table(data)
  if (nrow(data) == 0) {
    refuse("{.arg data} has no rows.")
  }
  data
}

# Learns expressions that are named by label. Returns their variables and values, the data with the
# columns in use made plain, and an environment with all else that they need.
learn_variables <- function(written, data, env, counts = TRUE, own = TRUE) {
  expressions <- written
  lookups <- list()
  is_column <- vapply(written, is.name, TRUE)
  is_column[is_column] <- vapply(written[is_column], as.character, "") %in% names(data)
  for (i in which(!is_column)) {
    resolved <- resolve_lookups(written[[i]], data, env)
    lookups <- c(lookups, resolved$lookups)
    adopted <- adopt_outside_columns(resolved$expr, data, env, names(written)[i])
    expressions[[i]] <- adopted$expr
    data <- adopted$data
  }
  used <- intersect(unlist(lapply(expressions, free_symbols)), names(data))
  check_column_names(data, used)
  columns <- as.list(data)
  note_labelled(columns[used])
  indexed <- unlist(lapply(Filter(is.call, expressions), matrix_symbols))
  columns[used] <- Map(plain_column, columns[used], used, used %in% indexed)
  row_names <- .row_names_info(data, 0L)
  if (own) {
    columns[used] <- lapply(columns[used], own_copy)
    row_names <- own_copy(row_names)
  }
  data <- new_table(columns, row_names)

  env <- self_contained_env(c(expressions, lookups), used, env)
  learnt <- unname(Map(
    learn_variable,
    expressions,
    names(written),
    MoreArgs = list(data = data, env = env, counts = counts)
  ))
  for (i in seq_along(learnt)) {
    learnt[[i]]$variable$written <- if (is.language(written[[i]])) written[[i]]
  }
  list(
    variables = lapply(learnt, `[[`, "variable"),
    values = lapply(learnt, `[[`, "value"),
    data = data,
    env = env
  )
}

note_labelled <- function(columns) {
  is_coded <- function(x) inherits(x, "haven_labelled") && is.numeric(unclass(x))
  labelled <- names(Filter(is_coded, columns))
  if (length(labelled) > 0) {
    note(
      "{.var {labelled}} ha{?s/ve} value labels, and {?is/are} read as numbers.",
      i = "For categories, convert with {.fn haven::as_factor}."
    )
  }
}

# The `weights` or `offset` argument, as learn_variables() gives it; no variable if it is NULL.
learn_argument <- function(quosure, arg, data, counts, own) {
  expr <- rlang::quo_squash(quosure)
  env <- rlang::quo_get_env(quosure)
  outside <- !any(free_symbols(expr) %in% names(data))
  if (outside && tryCatch(is.null(eval(expr, env)), error = function(error) FALSE)) {
    return(list(data = data))
  }
  label <- if (is.language(expr)) paste(arg, "=", substr(deparse1(expr), 1, 60)) else arg
  learn_variables(stats::setNames(list(expr), label), data, env, counts, own)
}

# Learns the coding of the predictors from the rows. Returns list(intercept, terms, variables).
learn_terms <- function(parsed, variables, rows) {
  variables <- Map(
    function(variable, value) {
      if (is.name(variable$expr) && (is.character(value) || is.factor(value))) {
        note_doubtful_text(value, variable$label, rows$data)
      }
      learn_coding(variable, value, rows$weights)
    },
    variables,
    stored_values(variables, rows)
  )
  list(
    intercept = parsed$intercept,
    terms = name_columns(parsed$terms, variables, parsed$intercept),
    variables = variables
  )
}

has_field <- function(records, field) lengths(lapply(records, `[[`, field)) > 0

raw_columns <- function(variables) {
  unique(as.character(unlist(lapply(variables, function(variable) names(variable$prototypes)))))
}

# The design with only some of its terms, given by index. It needs only those terms' columns.
subset_design <- function(design, terms) {
  design$terms <- design$terms[terms]
  used <- sort(unique(unlist(lapply(design$terms, `[[`, "variables"))))
  design$variables <- design$variables[used]
  design$terms <- lapply(design$terms, function(term) {
    term$variables <- match(term$variables, used)
    term
  })
  design
}
