# Cases are rows made ready for a model: list(frame, offset, y, trials, weights, places, names).
# Incomplete rows are left out; `places` gives each input row's case, or NA. A fit's own rows are
# marked `stored`.

stored_cases <- function(design, rows, na_action = NULL) {
  values <- stored_values(design$variables, rows)
  places <- seq_along(rows$y)
  names <- attr(rows$data, "row.names")
  if (inherits(na_action, "exclude")) {
    places <- stats::naresid(na_action, stats::setNames(places, names))
    names <- names(places)
  }
  c(
    list(frame = Map(frame_entry, design$variables, values, MoreArgs = list(data = rows$data))),
    rows[c("offset", "y", "trials", "weights")],
    list(places = unname(places), names = names, stored = TRUE)
  )
}

# Fewer new rows than this may be the imputed copies of one observation, with weights that sum to 1.
least_batch_rows <- 30

# `need` is what is wanted beyond the predictors: nothing, the "trials" of a new observation, its
# "response", or also its frequency "weights".
new_cases <- function(design, family, data, need = "predictors", arg = "newdata") {
  data <- as_table(data, arg)
  observed <- need %in% c("response", "weights")
  weighted <- need == "weights" || observed && isTRUE(design$response$proportion)
  groups <- list(
    frame = design$variables,
    offsets = design$offsets,
    response = if (observed) list(design$response),
    weights = if (weighted && !is.null(design$weights)) list(design$weights)
  )
  check_column_names(data, raw_columns(unlist(groups, recursive = FALSE)), arg)
  values <- lapply(groups, lapply, function(variable) {
    value <- replay_variable(variable, data)
    check_finite(value, variable$label, data)
    value
  })
  values$frame <- Map(frame_entry, design$variables, values$frame, MoreArgs = list(data = data))
  values$weights <- list(read_weights(unlist(values$weights), data))
  values$trials <- list(if (need == "trials") new_trials(design, data) else rep(1, nrow(data)))

  routed <- has_field(design$variables, "flags_missing") | design$allows_missing
  required <- c(values$frame[!routed], unlist(values[-1], recursive = FALSE))
  missing <- Reduce(`|`, lapply(Filter(anyNA, required), is_missing_row), logical(nrow(data)))
  kept <- which(!missing)
  if (any(missing)) {
    values <- lapply(values, lapply, take, kept)
  }
  weights <- values$weights[[1]]
  if (!isTRUE(design$response$proportion)) {
    check_frequencies(weights, least_batch_rows)
  }
  c(
    list(
      frame = admit_absent_levels(design, values$frame),
      offset = total_offset(design$offsets, values$offsets, length(kept))
    ),
    if (observed) {
      read_response(design$response, values$response[[1]], weights, family, data, kept)
    } else {
      list(y = numeric(length(kept)), trials = values$trials[[1]], weights = weights)
    },
    list(places = match(seq_len(nrow(data)), kept), names = attr(data, "row.names"))
  )
}

# The trials of new binomial rows, from the columns that gave them in the fit; else one each.
# Absent columns count as zero, so that `cbind(k, n - k)` needs only `n`.
new_trials <- function(design, data) {
  response <- design$response
  source <- if (isTRUE(response$proportion)) design$weights else response
  paired <- NCOL(response$anchors$value %||% response$prototypes[[1]]) == 2
  present <- names(source$prototypes) %in% names(data)
  if (!paired && !isTRUE(response$proportion) || !any(present)) {
    return(rep(1, nrow(data)))
  }
  data[names(source$prototypes)[!present]] <- list(numeric(nrow(data)))
  trials <- rowSums(as.matrix(replay_variable(source, data)))
  bad <- which(trials < 1 | !is_whole(trials) | is.infinite(trials))
  if (length(bad) > 0) {
    refuse("{.var {source$label}} gives {trials[bad[1]]} trials in {row_label(data, bad[1])}.")
  }
  unname(round(trials))
}

# The fit's own rows when `newdata` is NULL.
model_cases <- function(model, newdata = NULL, need = "predictors") {
  if (!is.null(newdata)) {
    return(new_cases(model$design, model$family, newdata, need))
  }
  stored_cases(model$design, model_rows(model), model$na.action)
}
