# Checks of plain arguments. Each returns the value it accepted.

check_whole <- function(x, min = 0, max = .Machine$integer.max, arg = rlang::caller_arg(x)) {
  if (!rlang::is_scalar_integerish(x, finite = TRUE) || !is.numeric(x) || x < min || x > max) {
    range <- if (max == .Machine$integer.max) {
      paste("of at least", with_commas(min))
    } else {
      paste("from", with_commas(min), "to", with_commas(max))
    }
    refuse("{.arg {arg}} must be a whole number {range}, not {describe_value(x)}.")
  }
  as.integer(x)
}

# Numbers strictly between the bounds; one of them unless `single` is FALSE.
check_number <- function(x, above = -Inf, below = Inf, single = TRUE, arg = rlang::caller_arg(x)) {
  sized <- if (single) length(x) == 1 else length(x) > 0
  if (!is.numeric(x) || !sized || !isTRUE(all(x > above & x < below))) {
    limits <- c(if (above > -Inf) paste("above", above), if (below < Inf) paste("below", below))
    wanted <- trimws(paste(
      if (single) "a finite number" else "finite numbers",
      paste(limits, collapse = " and ")
    ))
    refuse("{.arg {arg}} must be {wanted}, not {describe_value(x)}.")
  }
  storage.mode(x) <- "double"
  x
}

check_flag <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_bool(x)) {
    refuse("{.arg {arg}} must be TRUE or FALSE, not {describe_value(x)}.")
  }
  x
}

# As match.arg() with no partial matching; `choices` defaults to the argument's own default.
check_choice <- function(x, choices = NULL, arg = rlang::caller_arg(x)) {
  force(arg)
  choices <- choices %||% eval(formals(sys.function(sys.parent()))[[arg]])
  if (identical(x, choices)) {
    return(choices[[1]])
  }
  if (!rlang::is_string(x) || !x %in% choices) {
    refuse("{.arg {arg}} must be one of {.or {.val {choices}}}, not {describe_value(x)}.")
  }
  x
}

# Refuses anything passed to `...`, so that a misspelt argument is never ignored.
check_no_dots <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  given <- rlang::names2(match.call(expand.dots = FALSE)$...)
  given[!nzchar(given)] <- "(unnamed)"
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  refuse("Unknown argument{?s} {.arg {given}}.", i = "The arguments are {.arg {known}}.")
}

# `defaults` with the entries of a user's `control` list laid over them.
check_control <- function(control, defaults) {
  if (!is.list(control) || !rlang::is_named2(control)) {
    refuse("{.arg control} must be a named list, not {describe_value(control)}.")
  }
  unknown <- setdiff(names(control), names(defaults))
  if (length(unknown) > 0) {
    refuse(
      "{.arg control} has no setting {.val {unknown}}.",
      i = "The settings are {.val {names(defaults)}}."
    )
  }
  defaults[names(control)] <- control
  defaults
}

describe_value <- function(x) {
  if (is.null(x) || is.atomic(x) && !is.object(x) && length(x) <= 5) {
    return(deparse1(as.vector(x), control = NULL))
  }
  sprintf("an object of class %s and length %d", class(x)[1], length(x))
}
