# Text columns: tidies what is certain, and names the cause where text is probably not categories.

# Spaces around a label mean nothing, and an empty cell is missing.
trim_text <- function(x, name) {
  labels <- if (is.factor(x)) levels(x) else unique(as.vector(x))
  if (!all(validEnc(labels))) {
    refuse(
      "Column {.var {name}} holds text that is not valid in this encoding.",
      i = "Read the file again with its encoding, such as {.code fileEncoding = \"latin1\"}."
    )
  }
  trimmed <- trimws(enc2utf8(labels), whitespace = "[\\h\\v]")
  trimmed[!nzchar(trimmed)] <- NA
  if (identical(trimmed, labels)) {
    return(x)
  }
  if (is.factor(x)) {
    return(factor(trimmed[x], unique(trimmed[!is.na(trimmed)]), ordered = is.ordered(x)))
  }
  x[] <- trimmed[match(x, labels)]
  x
}

number_pattern <- paste0(
  "^[-+(<>\u2212]?\\p{Sc}?\\h?-?(\\d[\\d.,'\\h]*|[.,]\\d+)([eE][-+]?\\d+)?",
  "\\h?[%\\p{Sc})-]?$"
)
date_pattern <- "^\\d{1,4}([-/.])(\\d{1,2}|[[:alpha:]]{3})\\1\\d{1,4}([ T].*)?$"
missing_pattern <- "^(n[/.]?a[.]?|nan|null|missing|[-.?]+|#[a-z/0]+[!?]?)$"

# Says why `labels`, the distinct values of a text column, look like numbers or dates; else NULL.
misread_cause <- function(labels) {
  dates <- grepl(date_pattern, labels, perl = TRUE)
  if (mean(dates) >= 0.5) {
    return(fill_in(
      "dates stored as text, such as {.val {labels[dates][1]}}; convert it with {.fn as.Date}"
    ))
  }
  units <- sub("^-?[0-9][0-9.,]*\\h*(\\D+[23]?)$|.*", "\\1", labels, perl = TRUE)
  if (length(labels) > 10 && max(0, table(units[nzchar(units)])) > length(labels) / 2) {
    return(fill_in("numbers with a unit, such as {.val {labels[nzchar(units)][1]}}; remove it"))
  }
  if (mean(grepl(number_pattern, labels, perl = TRUE)) < 0.5) {
    return(NULL)
  }
  unreadable <- utils::head(labels[is.na(suppressWarnings(as.double(labels)))], 3)
  if (length(unreadable) == 0) {
    return("numbers stored as text; convert it with `as.numeric()`")
  }
  fill_in(
    "numbers stored as text, because of {.val {unreadable}}; read the file again with its decimal
     mark, thousands separator and missing-value codes"
  )
}

# For a text or factor column that the formula uses as it stands. `factor(x)` skips these checks.
check_categories <- function(x, name) {
  labels <- unique(as.character(unique(x[!is.na(x)])))
  if (length(labels) == 0) {
    return()
  }
  rows <- sum(!is.na(x))
  one_each <- rows >= 8 && length(labels) > 0.9 * rows
  many <- length(labels) > 20 || length(labels) > max(3, rows / 2)
  deliberate <- is.factor(x) && !one_each && !anyNA(suppressWarnings(as.double(labels)))
  cause <- if (!deliberate) misread_cause(labels)
  escape <- "If it really holds categories, write {.code factor({name})} in the formula."
  if (!is.null(cause)) {
    (if (many) refuse else note)("Column {.var {name}} seems to hold {cause}.", i = escape)
  } else if (one_each) {
    refuse(
      "Column {.var {name}} has {length(labels)} different values in {rows} rows, like an id.",
      i = "Leave it out with {.code y ~ . - {name}}.",
      i = escape
    )
  } else {
    note_odd_labels(labels, name)
  }
}

note_odd_labels <- function(labels, name) {
  folded <- gsub("[\\h\\v]+", " ", tolower(labels), perl = TRUE)
  alike <- labels[folded %in% folded[duplicated(folded)]]
  if (length(alike) > 0) {
    note("Column {.var {name}} has levels that differ only in case or spacing: {.val {alike}}.")
  }
  codes <- labels[grepl(missing_pattern, folded)]
  if (length(codes) > 0) {
    note("Column {.var {name}} has {.val {codes}} as a level. If that means missing, make it NA.")
  }
}

# Numeric columns that `.` took in, but that are probably not predictors.
note_swept <- function(data, swept, special) {
  for (name in intersect(swept, special)) {
    note(
      "{.code .} makes {.var {name}} a predictor, though it also gives the weights or offset.",
      i = "Leave it out with {.code y ~ . - {name}}."
    )
  }
  id_name <- "(?i:(^|[._ ])id$|^(row|obs|case|index|subject|no|nr)$)|[a-z]I[Dd]$|^(X|[.]{3}1)$"
  for (name in grep(id_name, swept, perl = TRUE, value = TRUE)) {
    x <- data[[name]]
    if (all(is.numeric(x), length(x) >= 8, rlang::is_integerish(x), !anyDuplicated(x))) {
      note(
        "{.code .} makes {.var {name}} a predictor, though it looks like an id.",
        i = "Leave it out with {.code y ~ . - {name}}."
      )
    }
  }
}
