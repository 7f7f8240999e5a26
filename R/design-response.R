# Checks a response against its family and turns it into y, trials and weights.

# brms writes the trials after a bar. Only between two flags is that a logical OR.
check_response_form <- function(response, data, env) {
  while (rlang::is_call(response, "(")) {
    response <- response[[2]]
  }
  if (!rlang::is_call(response, c("|", "||"))) {
    return()
  }
  sides <- as.list(response)[-1]
  if (!all(vapply(sides, function(side) is.logical(try_eval(side, data, env)), TRUE))) {
    trials <- if (rlang::is_call(sides[[2]], "trials", n = 1)) sides[[2]][[2]] else sides[[2]]
    counts <- call("cbind", sides[[1]], call("-", trials, sides[[1]]))
    refuse(
      "The response {.code {deparse1(response)}} can't hold a bar.",
      i = if (!is.call(trials)) "For successes out of trials, write {.code {deparse1(counts)}}.",
      i = "Weights go in {.arg weights}, and a logical OR is {.code I(a | b)}."
    )
  }
}

# What new responses need: the `classes` of a binary response, and whether the weights are trials.
learn_response <- function(variable, value, family, data, positions) {
  if (family$response != "trials") {
    return(variable)
  }
  if (is.logical(value) && !is.matrix(value)) {
    variable$classes <- c("FALSE", "TRUE")
  } else if (is.factor(value) || is.character(value)) {
    classes <- levels(if (nlevels(value) == 2) value else factor(value))
    if (length(classes) != 2) {
      refuse_classes(variable$label, factor(value), data, positions)
    }
    variable$classes <- classes
  }
  variable$proportion <- is.numeric(value) && NCOL(value) == 1 && any(value > 0 & value < 1)
  variable
}

refuse_classes <- function(label, value, data, positions) {
  rarest <- match(which.min(tabulate(value)), as.integer(value))
  refuse(
    "A binomial response needs two classes, but {.var {label}} has {nlevels(value)}:
     {.val {levels(value)}}.",
    i = if (nlevels(value) > 2) {
      "The rarest, {.val {as.character(value[rarest])}}, is in
       {row_label(data, positions[rarest])}."
    }
  )
}

# `value` and `weights` are the rows of `data` at `positions`, and have no missing values.
read_response <- function(variable, value, weights, family, data, positions) {
  label <- variable$label
  demand <- function(holds, rule) {
    if (!all(holds)) {
      bad <- which(!holds)[1]
      refuse(
        "The {family$label} response {.var {label}} must {rule}, but
         {row_label(data, positions[bad])} has {as.vector(take(value, bad))}."
      )
    }
  }
  if (!is.null(variable$classes)) {
    value <- level_codes(value, variable$classes, label, data, positions) - 1
  }
  if (is.character(value) || is.factor(value)) {
    cause <- misread_cause(value, data, positions) %||%
      "categories, not numbers; two classes need `family = \"binomial\"`"
    refuse("The response {.var {label}} holds {cause}.")
  }
  if (NCOL(value) > 1 + (family$response == "trials")) {
    refuse("The {family$label} response {.var {label}} can't have {NCOL(value)} columns.")
  }
  if (family$response == "trials") {
    return(read_trials(unclass(value), weights, variable$proportion, demand))
  }
  y <- as.double(value)
  if (family$response == "count") {
    demand(y >= 0 & is_whole(y), "be counts: whole numbers, none negative")
    y <- round(y)
  } else if (family$response == "positive") {
    demand(y > 0, "be positive")
  }
  list(y = y, trials = rep(1, length(y)), weights = weights)
}

is_whole <- function(x) abs(x - round(x)) < 1e-7

read_trials <- function(value, weights, proportion, demand) {
  if (NCOL(value) == 2) {
    demand(
      rowSums(value < 0 | !is_whole(value)) == 0,
      "be counts of successes and failures, with no more successes than trials"
    )
    counts <- round(matrix(as.double(value), ncol = 2))
    return(list(y = counts[, 1], trials = rowSums(counts), weights = weights))
  }
  y <- as.double(value)
  demand(y >= 0 & y <= 1, "be 0 or 1, or a proportion with no more successes than trials")
  if (!proportion) {
    demand(y == 0 | y == 1, "be 0 or 1")
    return(list(y = y, trials = rep(1, length(y)), weights = weights))
  }
  # A proportion typed to two decimals is still a whole number of successes.
  successes <- round(y * weights)
  demand(
    is_whole(weights) & abs(y - successes / weights) <= 0.00501,
    "be 0 or 1, or a proportion of the whole number of trials in `weights`"
  )
  list(y = successes, trials = round(weights), weights = rep(1, length(y)))
}
