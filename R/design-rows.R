# Which rows a fit uses, and how it stores them.

subset_positions <- function(quosure, data) {
  if (rlang::quo_is_null(quosure)) {
    return(seq_len(nrow(data)))
  }
  chosen <- tryCatch(
    eval(rlang::quo_squash(quosure), data, rlang::quo_get_env(quosure)),
    error = function(error) refuse("Can't compute {.arg subset}.", parent = error)
  )
  if (is.logical(chosen) && length(chosen) %in% c(1, nrow(data))) {
    return(which(rep_len(chosen, nrow(data))))
  }
  if (is.character(chosen)) {
    chosen <- match(chosen, rownames(data))
  }
  positions <- if (is.null(chosen) || is.numeric(chosen)) {
    tryCatch(seq_len(nrow(data))[chosen %||% TRUE], error = function(error) NA)
  }
  if (is.null(positions) || anyNA(positions)) {
    refuse("{.arg subset} must be TRUE or FALSE for each of the {nrow(data)} rows, or name rows.")
  }
  positions
}

read_weights <- function(value, data, positions = seq_len(nrow(data))) {
  if (is.null(value)) {
    return(rep(1, nrow(data)))
  }
  if (!is.numeric(value) && !is.logical(value) || NCOL(value) > 1) {
    refuse("{.arg weights} must be numbers, not {describe_value(value)}.")
  }
  negative <- positions[which(value[positions] < 0)]
  if (length(negative) > 0) {
    refuse("{.arg weights} is negative in {row_label(data, negative[1])}.")
  }
  as.double(value)
}

# Weights count observations, so those that were scaled to sum to 1 throw the data away. A few rows
# may be the parts of one observation, hence `least_rows`. The margin allows for rounded weights.
check_frequencies <- function(weights, least_rows = 2) {
  total <- sum(weights)
  remedy <- "If they only say how the rows compare, scale them to average 1: {.code w / mean(w)}."
  if (total >= length(weights) || sum(weights > 0) < least_rows) {
    return()
  }
  rows <- sum(weights > 0)
  if (total < 1.5) {
    refuse(
      "{.arg weights} can't be frequencies: those of {rows} rows sum to {signif(total, 3)}, which is
       one observation at most.",
      i = remedy
    )
  }
  percentages <- abs(total - 100) < 0.01 && !all(is_whole(weights)) && any(weights != weights[1])
  if (total < rows / 10 || percentages && rows > 100) {
    caution(
      "{.arg weights} are frequencies, so these {rows} rows count as {signif(total, 3)}
       observations.",
      i = remedy
    )
  }
}

total_offset <- function(variables, values, size) {
  for (i in seq_along(values)) {
    if (!is.numeric(values[[i]]) || NCOL(values[[i]]) > 1) {
      refuse("The offset {.var {variables[[i]]$label}} must be one number for each row.")
    }
  }
  Reduce(`+`, lapply(values, as.double), numeric(size))
}

check_values <- function(variables, values, data, positions) {
  for (i in seq_along(variables)) {
    label <- variables[[i]]$label
    check_finite(values[[i]], label, data, positions)
    if (is.call(variables[[i]]$expr)) {
      check_computed(values[[i]], .subset(data, raw_columns(variables[i])), label, data, positions)
    }
  }
}

# Applies `na_action` to the rows at `positions`, and says how many it drops.
complete_positions <- function(variables, values, data, positions, na_action) {
  action <- tryCatch(match.fun(na_action %||% stats::na.pass), error = function(error) {
    refuse("{.arg na.action} must be a function such as {.code na.omit}, or its name.")
  })
  suspects <- which(vapply(values, anyNA, TRUE))
  gaps <- lapply(values[suspects], function(value) is_missing_row(value)[positions])
  has_gap <- vapply(gaps, any, TRUE)
  if (!any(has_gap)) {
    return(list(positions = positions))
  }
  labels <- vapply(variables[suspects[has_gap]], `[[`, "", "label")
  missing <- Reduce(`|`, gaps)
  if (all(missing)) {
    empty <- labels[vapply(gaps[has_gap], all, TRUE)]
    refuse("Every row has a missing value, in {.var {if (length(empty) > 0) empty else labels}}.")
  }
  probe <- data.frame(
    x = ifelse(missing, NA, 0),
    row.names = make.unique(rownames(data)[positions])
  )
  dropped <- tryCatch(attr(action(probe), "na.action"), error = function(error) NULL)
  if (length(dropped) != sum(missing)) {
    first <- positions[gaps[has_gap][[1]]][1]
    refuse(
      "{.var {labels[1]}} is missing in {row_label(data, first)}, and {.arg na.action} does not
       drop such rows."
    )
  }
  note(
    "Dropped {sum(missing)} row{?s} of {length(missing)} with missing values in {.var {labels}}."
  )
  list(positions = positions[!missing], na_action = dropped)
}

stored_columns <- function(data, variables, positions) {
  columns <- new_table(.subset(data, raw_columns(variables)), .row_names_info(data, 0L))
  if (identical(positions, seq_len(nrow(data)))) columns else columns[positions, , drop = FALSE]
}

computed_values <- function(variables, values) {
  names(values) <- vapply(variables, `[[`, "", "label")
  values[!vapply(variables, function(variable) is.name(variable$expr), TRUE)]
}

stored_values <- function(variables, rows) {
  lapply(variables, function(variable) {
    if (is.name(variable$expr)) {
      .subset2(rows$data, as.character(variable$expr))
    } else {
      rows$computed[[variable$label]]
    }
  })
}

take_rows <- function(rows, positions) {
  numbers <- c("y", "trials", "weights", "offset")
  rows[numbers] <- lapply(rows[numbers], `[`, positions)
  rows$data <- rows$data[positions, , drop = FALSE]
  rows$computed <- lapply(rows$computed, take, positions)
  rows$copy_of <- rows$copy_of[positions]
  rows
}
