# Text columns: tidies what is certain, and names the cause where text is probably not categories.

# Spaces around a label mean nothing, and an empty cell is missing. Labels that differ only in how
# their accents are encoded are one label.
tidy_text <- function(x, name) {
  labels <- if (is.factor(x)) levels(x) else unique(as.vector(x))
  if (!all(validEnc(labels))) {
    refuse(
      "Column {.var {name}} holds text that is not valid in this encoding.",
      i = "Read the file again with its encoding, such as {.code fileEncoding = \"latin1\"}."
    )
  }
  trimmed <- trimws(enc2utf8(labels), whitespace = "[\\h\\v]")
  trimmed[!nzchar(trimmed)] <- NA
  composed <- utf8::utf8_normalize(trimmed)
  respelt <- composed %in% composed[trimmed != trimmed[match(composed, composed)]]
  trimmed[respelt] <- composed[respelt]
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

# Says why the text `x`, the rows of `data` at `positions`, looks like numbers or dates; else NULL.
misread_cause <- function(x, data, positions = seq_along(x)) {
  labels <- distinct_labels(x)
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
  numbers <- grepl(number_pattern, labels, perl = TRUE)
  if (mean(numbers) < 0.5 && (!any(numbers) || mean(x %in% labels[numbers]) < 0.9)) {
    return(NULL)
  }
  unreadable <- utils::head(labels[is.na(suppressWarnings(as.double(labels)))], 3)
  if (length(unreadable) == 0) {
    return("numbers stored as text; convert it with `as.numeric()`")
  }
  fill_in(
    "numbers stored as text, because of {.val {unreadable}} (first in
     {row_label(data, positions[match(unreadable[1], x)])}); read the file again with its decimal
     mark, thousands separator and missing-value codes"
  )
}

distinct_labels <- function(x) as.character(unique(x[!is.na(x)]))

# For a text or factor column that the formula uses as it stands. These are guesses, so they refuse
# nothing, and `factor(x)` silences them.
note_doubtful_text <- function(x, name, data) {
  labels <- distinct_labels(x)
  if (length(labels) == 0) {
    return()
  }
  rows <- sum(!is.na(x))
  one_each <- rows >= 8 && length(labels) > 0.9 * rows
  cause <- if (one_each || !is_deliberate_factor(x, labels)) misread_cause(x, data)
  escape <- "It is fitted as {length(labels)} categor{?y/ies}. If that is meant, write
             {.code factor({name})} in the formula."
  if (!is.null(cause)) {
    note("Column {.var {name}} seems to hold {cause}.", i = escape)
  } else if (one_each) {
    note(
      "Column {.var {name}} has {length(labels)} different values in {rows} rows, like an id.",
      i = "Leave it out with {.code y ~ . - {name}}.",
      i = escape
    )
  } else {
    note_odd_labels(labels, name)
  }
}

# A reader makes unordered factors with sorted levels, and none of plain numbers. Dates that repeat
# in a factor are periods, as from cut().
is_deliberate_factor <- function(x, labels) {
  is.factor(x) &&
    (is.ordered(x) ||
      is.unsorted(levels(x), na.rm = TRUE) ||
      !anyNA(suppressWarnings(as.double(labels))) ||
      all(grepl(date_pattern, labels, perl = TRUE)))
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
