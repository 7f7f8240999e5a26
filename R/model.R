# What every fit and submodel is: plain R data of class "bayesift_model".
#
#   format     the version of this layout
#   call, family, design, rows, na.action
#   draws      draws by parameters: any coefficients, then the auxiliary parameters
#   chains     how many equal runs the draws come in
#
# A kind of model gives methods for link_source() and model_title(); a fit also for refit().

current_format <- 2L

# `prepared` comes from prepare_data().
new_model <- function(class, call, family, prepared, draws, chains, ...) {
  if (!prepared$design$allows_missing) {
    note_shared_names(prepared$design, family)
  }
  structure(
    list(
      format = current_format,
      call = plain_call(call, prepared$design$env),
      family = family,
      design = prepared$design,
      rows = prepared$rows,
      na.action = prepared$na.action,
      draws = draws,
      chains = as.integer(chains),
      ...
    ),
    class = c(class, "bayesift_model")
  )
}

# do.call() and update() leave functions and formulas in a call. A formula holds its whole
# environment, so it gets `env`, which has only what the design needs.
plain_call <- function(call, env) {
  if (is.function(call[[1]])) {
    exported <- mget(getNamespaceExports(topenv()), topenv(), inherits = TRUE)
    name <- names(Filter(function(fun) identical(fun, call[[1]]), exported))
    call[[1]] <- if (length(name) > 0) call("::", quote(bayesift), as.name(name[1])) else call[[1]]
  }
  for (i in which(vapply(as.list(call), inherits, TRUE, "formula"))) {
    attributes(call[[i]]) <- list(class = "formula", .Environment = env)
  }
  call
}

# An auxiliary parameter yields its name to a coefficient: it becomes "sigma.1".
parameter_names <- function(coefficients, family) make.unique(c(coefficients, family$aux))

note_shared_names <- function(design, family) {
  for (term in design$terms[has_field(design$terms, "renamed")]) {
    note(
      "Another column has the name {.var {names(term$renamed)}}, so that of {.var {term$label}} is
       called {.var {term$renamed}}."
    )
  }
  columns <- column_names(design)
  aux <- parameter_names(columns, family)[length(columns) + seq_along(family$aux)]
  for (i in which(aux != family$aux)) {
    note(
      "{.var {family$aux[i]}} is a predictor's coefficient, so the {family$label} family's own
       {family$aux[i]} is called {.var {aux[i]}}."
    )
  }
}

# For any object that can be saved.
check_format <- function(x) {
  version <- if (is.list(x)) x[["format"]]
  if (!rlang::is_scalar_integerish(version, finite = TRUE) || version < 1) {
    refuse_damaged("format version")
  }
  if (version > current_format) {
    refuse(
      "This object has format {version}, from a newer bayesift; this one reads up to format
       {current_format}.",
      i = "Update bayesift."
    )
  }
}

refuse_damaged <- function(part) {
  refuse("This object is damaged: something is wrong with its {part}.", i = "Fit the model again.")
}

check_model <- function(x, arg = rlang::caller_arg(x)) {
  if (!inherits(x, "bayesift_model")) {
    refuse("{.arg {arg}} must be a bayesift fit or submodel, not {describe_value(x)}.")
  }
  check_format(x)
  if (!is.list(x$family) || !isTRUE(x$family$name %in% names(family_table()))) {
    refuse_damaged("family")
  }
  if (!is.list(x$design) || !is.list(x$design$terms) || !is.list(x$design$variables)) {
    refuse_damaged("design")
  }
  check_draws(x$draws, x$chains, length(x$family$aux))
  invisible(x)
}

check_draws <- function(draws, chains, aux_count) {
  shaped <- all(is.matrix(draws), is.double(draws), nrow(draws) > 0, ncol(draws) >= aux_count)
  if (!shaped || anyNA(draws) || any(draws[, ncol(draws) + 1 - seq_len(aux_count)] <= 0)) {
    refuse_damaged("draws")
  }
  if (!rlang::is_scalar_integerish(chains, finite = TRUE) || !isTRUE(nrow(draws) %% chains == 0)) {
    refuse_damaged("chains")
  }
}

model_rows <- function(model) UseMethod("model_rows")

#' @export
model_rows.bayesift_model <- function(model) {
  if (is.null(model$rows)) {
    refuse("This model keeps no rows.", i = "Give {.arg newdata}, or fit it with its rows kept.")
  }
  model$rows
}

coefficient_count <- function(model) ncol(model$draws) - length(model$family$aux)

coefficient_draws <- function(model) model$draws[, seq_len(coefficient_count(model)), drop = FALSE]

aux_draws <- function(model) {
  model$draws[, coefficient_count(model) + seq_along(model$family$aux), drop = FALSE]
}

# What the core needs to produce the linear predictor's draws at `cases`.
link_source <- function(model, cases) UseMethod("link_source")

#' @export
link_source.bayesift_model <- function(model, cases) {
  source <- list(
    kind = "linear",
    coefficients = coefficient_draws(model),
    x = design_matrix(model$design, cases),
    offset = cases$offset
  )
  add_absent_effects(source, model, cases)
}

predictive_input <- function(model, cases) {
  list(
    source = link_source(model, cases),
    family = model$family,
    aux = aux_draws(model),
    rows = cases[c("y", "trials", "weights")],
    chains = model$chains
  )
}

# The first line of the printout.
model_title <- function(model) UseMethod("model_title")

# The same model, design and priors on other `rows` (see take_rows()), with no messages. Cross-
# validation calls it, so it may draw fewer samples than the original did.
refit <- function(fit, rows, seed, cores) UseMethod("refit")

# The model with only the draws at `positions`, as one chain. It keeps their `draw_numbers`.
take_draws <- function(model, positions) UseMethod("take_draws")

#' @export
take_draws.bayesift_model <- function(model, positions) {
  model$draw_numbers <- (model$draw_numbers %||% seq_len(nrow(model$draws)))[positions]
  model$draws <- model$draws[positions, , drop = FALSE]
  model$chains <- 1L
  model
}
