# Errors, warnings and messages. Each takes cli templates, which must be literal text: users' text
# goes in through `{}` and is never read as a template. Names give rlang bullets ("i" for a hint).

refuse <- function(message, ..., parent = NULL, env = parent.frame(), call = users_call()) {
  rlang::abort(
    fill_in(c(message, ...), env),
    class = "bayesift_error",
    parent = parent,
    call = call
  )
}

caution <- function(message, ..., env = parent.frame()) {
  rlang::warn(fill_in(c(message, ...), env), class = "bayesift_warning")
}

note <- function(message, ..., env = parent.frame()) {
  rlang::inform(fill_in(c(message, ...), env), class = "bayesift_message")
}

fill_in <- function(templates, env = parent.frame()) {
  templates[] <- gsub("\\s+", " ", templates)
  named <- !is.null(names(templates))
  filled <- vapply(templates, cli::format_inline, "", .envir = env, USE.NAMES = named)
  # A label that is already in backticks needs no more.
  gsub("`` (`[^`]+`) ``", "\\1", filled)
}

# The frame of the outermost package function among the current one's callers.
users_call <- function() {
  parents <- sys.parents()
  frame <- sys.nframe()
  found <- NULL
  while (frame > 0) {
    if (identical(environment(sys.function(frame)), topenv())) {
      found <- sys.frame(frame)
    }
    frame <- if (parents[frame] < frame) parents[frame] else 0
  }
  found
}

# TRUE the first time that it is asked about `topic` during one call of the user's.
is_first_in_call <- function(topic) {
  frame <- users_call()
  said <- frame$.topics_said
  frame$.topics_said <- c(said, topic)
  !topic %in% said
}

# "row 3", or 'row 3 (named "41")' when the data's row names are not the positions.
row_label <- function(data, position) {
  name <- as.character(attr(data, "row.names")[position])
  position <- sprintf("%d", position)
  paste0("row ", position, if (name != position) sprintf(' (named "%s")', name))
}

with_commas <- function(x) {
  format(x, big.mark = ",", decimal.mark = ".", scientific = FALSE, trim = TRUE)
}
