# Raw columns: what readers and users hand over, made plain, and new data made to match.

# A plain data frame that shares its columns with `data`.
as_table <- function(data, arg = "data") {
  if (is.matrix(data) || is.table(data)) {
    data <- as.data.frame(data)
  }
  if (!is.list(data) || length(data) > 0 && is.null(names(data))) {
    refuse("{.arg {arg}} must be a data frame, not {describe_value(data)}.")
  }
  if (is.data.frame(data)) {
    return(new_table(as.list(data), .row_names_info(data, 0L)))
  }
  sizes <- unique(vapply(data, NROW, 0))
  if (length(sizes) > 1) {
    refuse("The columns of {.arg {arg}} differ in length: {sizes}.")
  }
  new_table(data, .set_row_names(as.integer(sum(sizes))))
}

new_table <- function(columns, row_names) {
  attributes(columns) <- list(
    names = as.character(names(columns)),
    row.names = row_names,
    class = "data.frame"
  )
  columns
}

# data.table sorts and edits the columns of any data frame in place, whoever else holds them. So
# what a model keeps, and what it hands out, is a copy.
own_copy <- function(x) if (is.double(x)) cpp_copy_doubles(x) else rlang::duplicate(x)

take <- function(x, rows) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]

is_missing_row <- function(x) if (is.matrix(x)) rowSums(is.na(x)) > 0 else is.na(x)

check_column_names <- function(data, used, arg = "data") {
  if (!all(nzchar(used))) {
    refuse("Column {which(!nzchar(names(data)))[1]} of {.arg {arg}} has no name.")
  }
  repeated <- intersect(used, names(data)[duplicated(names(data))])
  if (length(repeated) > 0) {
    refuse("{.arg {arg}} has more than one column named {.var {repeated}}.")
  }
  absent <- setdiff(used, names(data))
  if (length(absent) > 0) {
    refuse_absent(absent, data, arg)
  }
}

refuse_absent <- function(absent, data, arg) {
  present <- names(data)
  unheaded <- sum(grepl("^(X|V|[.]{2})[.]?\\d*$|^[.]{3}\\d+$", present[-1])) >
    length(present) / 2 &&
    !grepl("^[XV]", present[1])
  unsplit <- length(present) <= 2 && any(grepl("[;\t]|^[^.]+([.][^.]+){2,}$", present))
  refuse(
    "{.arg {arg}} has no column {.var {absent}}.",
    i = if (length(present) > 0) "Its columns are {.var {present}}.",
    i = if (unheaded) "Does the file have lines above its header?",
    i = if (unsplit) "Was the file read with the wrong separator?"
  )
}

# A matrix of one column, as scale() leaves, becomes a vector unless it must stay a `matrix`.
plain_column <- function(x, name, matrix = FALSE) {
  if (is.object(x)) {
    x <- without_wrapper(x, name)
  }
  if (!typeof(x) %in% c("double", "integer", "logical", "character") || length(dim(x)) > 2) {
    refuse("Column {.var {name}} holds {typeof(x)} values, not numbers or categories.")
  }
  if (is.matrix(x) && ncol(x) == 1 && !matrix) {
    x <- as.vector(x)
  } else if (length(dim(x)) == 1) {
    dim(x) <- NULL
  }
  if (is.character(x) || is.factor(x)) tidy_text(x, name) else x
}

without_wrapper <- function(x, name) {
  if (inherits(x, "Surv")) {
    refuse(
      "{.var {name}} holds censored times, which no family here can model.",
      i = "For a constant hazard, model the 0/1 event with {.code family = \"poisson\"} and
           {.code offset(log(time))}.",
      i = "For successes out of trials, write {.code cbind(successes, failures)}."
    )
  }
  if (inherits(x, c("haven_labelled", "hardhat_case_weights"))) {
    replace(as.vector(unclass(x)), is.na(x), NA)
  } else if (inherits(x, "integer64")) {
    as.double(x)
  } else if (inherits(x, "POSIXlt")) {
    as.POSIXct(x)
  } else if (inherits(x, "AsIs")) {
    `oldClass<-`(x, setdiff(oldClass(x), "AsIs"))
  } else {
    x
  }
}

# The first value usually settles it.
is_all_missing <- function(x) is.na(x[1]) && all(is.na(x))

# Makes a column of new data the same type as `prototype`, its empty counterpart from the fit.
conform_column <- function(x, prototype, name, data) {
  x <- plain_column(x, name)
  if (!is.matrix(x) && is_all_missing(x)) {
    return(take(prototype, rep(NA_integer_, length(x))))
  }
  if (any(is.matrix(x), is.matrix(prototype))) {
    x <- conform_shape(x, prototype, name)
  }
  if (is.factor(prototype)) {
    codes <- level_codes(x, levels(prototype), name, data)
    return(structure(codes, levels = levels(prototype), class = class(prototype)))
  }
  if (is.character(prototype)) {
    return(as_labels(x))
  }
  converted <- convert_like(if (is.factor(x)) as.character(x) else x, prototype)
  lost <- if (anyNA(converted)) which(is_missing_row(converted) & !is_missing_row(x))
  if (length(lost) > 0) {
    refuse(
      "Column {.var {name}} was {class(prototype)[1]} when fitted, but {row_label(data, lost[1])}
       holds the {class(x)[1]} value {.val {as.character(x[lost[1]])}}."
    )
  }
  converted
}

# The columns of a matrix are matched by name where both have names, and otherwise by position.
conform_shape <- function(x, prototype, name) {
  wanted <- colnames(prototype)
  given <- colnames(x)
  named <- all(length(wanted) > 0, length(given) > 0, !anyDuplicated(wanted), nzchar(wanted))
  if (named && !identical(wanted, given)) {
    if (!all(wanted %in% given) || anyDuplicated(given[given %in% wanted]) > 0) {
      refuse(
        "{.var {name}} had the columns {.var {wanted}} when fitted, but now has {.var {given}}.",
        i = "To match them by position, remove their names with {.fn unname}."
      )
    }
    return(x[, wanted, drop = FALSE])
  }
  if (NCOL(x) != NCOL(prototype)) {
    refuse("{.var {name}} had {NCOL(prototype)} column{?s} when fitted, but now has {NCOL(x)}.")
  }
  if (is.matrix(prototype)) as.matrix(x) else x
}

# Converts only where the meaning is certain; anything else becomes NA.
convert_like <- function(x, prototype) {
  if (inherits(prototype, c("Date", "POSIXct"))) {
    return(convert_time(x, prototype))
  }
  if (inherits(x, c("Date", "POSIXct", "difftime")) != inherits(prototype, "difftime")) {
    return(rep(NA, length(x)))
  }
  if (inherits(prototype, "difftime")) {
    return(`units<-`(x, units(prototype)))
  }
  if (is.logical(prototype)) {
    as_flag(x)
  } else if (is.character(x)) {
    suppressWarnings(as.double(x))
  } else {
    x
  }
}

as_flag <- function(x) if (is.numeric(x)) c(FALSE, TRUE)[match(x, 0:1)] else `mode<-`(x, "logical")

convert_time <- function(x, prototype) {
  if (inherits(prototype, "POSIXct") && inherits(x, "POSIXct")) {
    return(`attr<-`(x, "tzone", attr(prototype, "tzone")))
  }
  text <- as.character(x)
  text[!grepl("^\\d{4}-\\d{2}-\\d{2}( \\d{2}:\\d{2}(:[0-9.]+)?)?$", text)] <- NA
  if (inherits(prototype, "Date")) {
    return(as.Date(text, "%Y-%m-%d"))
  }
  text <- paste0(text, substring(" 00:00:00", nchar(text) - 9))
  as.POSIXct(text, attr(prototype, "tzone")[1] %||% "", format = "%Y-%m-%d %H:%M:%OS")
}

# Matches by label. `positions` are the places of `x` in `data`, for the error.
level_codes <- function(x, levels, name, data, positions = seq_along(x)) {
  codes <- if (is.factor(x)) match_levels(levels(x), levels)[x] else match_levels(x, levels)
  unseen <- which(is.na(codes) & !is.na(x))
  if (length(unseen) > 0) {
    refuse(
      "{.var {name}} has the level {.val {as.character(x[unseen[1]])}} in
       {row_label(data, positions[unseen[1]])}, which the model has never seen.",
      i = "The known levels are {.val {levels}}."
    )
  }
  codes
}

# One label may be spelt in two ways: "1e+05" and "100000", or with an accent composed or not.
match_levels <- function(x, levels) {
  labels <- as.character(x)
  codes <- match(labels, levels)
  others <- which(is.na(codes) & !is.na(labels))
  if (length(others) > 0) {
    spelling <- function(labels) without_exponents(utf8::utf8_normalize(labels))
    codes[others] <- match(spelling(labels[others]), spelling(levels))
  }
  codes
}

as_labels <- function(x) if (is.numeric(x)) without_exponents(as.character(x)) else as.character(x)

without_exponents <- function(labels) {
  short <- grep("^-?[1-9]([.][0-9]+)?e[+][0-9]{2}$", labels)
  replace(labels, short, sprintf("%.0f", as.double(labels[short])))
}
