# The rows of a linear model that grows. They are in `rows` or, so that adding some need not copy
# the rest, in a list of `batches`, each more than twice the size of the next.

# New data as rows of an existing design. Returns list(rows, na_action).
replay_rows <- function(design, family, newdata, na_action, arg = "newdata") {
  data <- as_table(newdata, arg)
  # No row is predicted here, so any declared level will do.
  for (i in which(has_field(design$variables, "declared"))) {
    design$variables[[i]]$levels <- design$variables[[i]]$declared
  }
  cases <- new_cases(design, family, data, "weights", arg)
  variables <- c(design$variables, list(design$response), design$offsets, list(design$weights))
  variables <- Filter(Negate(is.null), variables)
  dropped <- if (anyNA(cases$places)) drop_incomplete(variables, data, cases$places, na_action)
  prototypes <- unlist(unname(lapply(variables, `[[`, "prototypes")), recursive = FALSE)
  columns <- lapply(stats::setNames(nm = raw_columns(variables)), function(name) {
    conform_column(.subset2(data, name), prototypes[[name]], name, data)
  })
  computed <- lapply(design$variables, function(variable) {
    if (!is.name(variable$expr)) replay_variable(variable, data)
  })
  rows <- c(
    lapply(cases[c("y", "trials", "weights", "offset")], `[`, cases$places),
    list(
      data = new_table(columns, .row_names_info(data, 0L)),
      computed = computed_values(design$variables, computed)
    )
  )
  kept <- which(rows$weights > 0)
  rows <- if (length(kept) < nrow(data)) take_rows(rows, kept) else own_copy(rows)
  list(rows = rows, na_action = dropped)
}

# A batch with no complete row adds nothing, which is no reason to stop a stream of them.
drop_incomplete <- function(variables, data, places, na_action) {
  if (all(is.na(places))) {
    probe <- data.frame(places, row.names = rownames(data))
    dropped <- tryCatch(attr(match.fun(na_action)(probe), "na.action"), error = function(error) {
      NULL
    })
    if (length(dropped) == nrow(data)) {
      note("Dropped {nrow(data)} row{?s} of {nrow(data)} with missing values.")
      return(dropped)
    }
  }
  values <- lapply(variables, replay_variable, data)
  complete_positions(variables, values, data, seq_len(nrow(data)), na_action)$na_action
}

keeps_rows <- function(fit) !is.null(fit$rows) || !is.null(fit$batches)

with_rows <- function(fit, rows, na_action, cores) {
  empty <- length(rows$y) == 0
  fit$statistics <- if (empty) list(count = 0L) else row_statistics(fit$design, rows, cores)
  fit[c("rows", "batches", "na.action")] <- list(rows, NULL, na_action)
  fit
}

# Of the dropped rows only their number is left, as a sequence, which takes no room.
without_rows <- function(fit, dropped = length(fit$na.action)) {
  fit[c("rows", "batches", "na.action")] <- list(NULL, NULL, if (dropped > 0) seq_len(dropped))
  fit
}

join_rows <- function(first, second) {
  if (!keeps_rows(first) || !keeps_rows(second)) {
    return(without_rows(first, length(first$na.action) + length(second$na.action)))
  }
  if (length(second$na.action) > 0) {
    later <- second$na.action + first$statistics$count + length(first$na.action)
    first$na.action <- structure(
      c(first$na.action, later),
      class = class(first$na.action %||% later)
    )
  }
  batches <- c(first$batches %||% list(first$rows), second$batches %||% list(second$rows))
  size <- function(back) length(batches[[length(batches) - back]]$y)
  while (length(batches) > 1 && size(1) <= 2 * size(0)) {
    batches <- c(utils::head(batches, -2), list(bind_batches(utils::tail(batches, 2))))
  }
  first[c("rows", "batches")] <- if (length(batches) == 1) {
    c(batches, list(NULL))
  } else {
    list(NULL, batches)
  }
  first
}

#' @export
model_rows.bayesift_lm <- function(model) {
  if (is.null(model$batches)) NextMethod() else bind_batches(model$batches)
}

bind_batches <- function(batches) {
  bind_all <- function(tables) {
    shared <- Reduce(intersect, lapply(tables, names))
    lapply(stats::setNames(nm = shared), function(name) bind_values(lapply(tables, `[[`, name)))
  }
  part <- function(name) lapply(batches, `[[`, name)
  c(
    bind_all(lapply(batches, `[`, c("y", "trials", "weights", "offset"))),
    list(
      data = new_table(bind_all(part("data")), bind_row_names(part("data"))),
      computed = bind_all(part("computed"))
    )
  )
}

bind_values <- function(values) {
  if (is.matrix(values[[1]])) {
    return(do.call(rbind, values))
  }
  factors <- vapply(values, is.factor, TRUE)
  do.call(c, if (any(factors) && !all(factors)) lapply(values, as.character) else values)
}

# Rows keep their names if those stay distinct, and are numbered otherwise.
bind_row_names <- function(tables) {
  names <- unlist(lapply(tables, attr, "row.names"))
  if (anyDuplicated(names) > 0) .set_row_names(length(names)) else names
}
