# Levels that a factor declares, but that no fitted row has. They have no coefficient.
#
# Such a variable has `declared`, all its labels; `counts`, the weight of each of its `levels`; and
# the `schemes` of contrasts to code more of them by. In a frame the absent levels' codes follow
# those of `levels`; trees get them as missing.

absent_levels <- function(variable) setdiff(variable$declared, variable$levels)

# The indices of the variables that have an absent level somewhere in `frame`.
with_absent_codes <- function(design, frame) {
  Filter(
    function(i) any(frame[[i]] > length(design$variables[[i]]$levels), na.rm = TRUE),
    which(has_field(design$variables, "declared"))
  )
}

# The frame of new rows as the design's kind of model takes it, with a warning.
admit_absent_levels <- function(design, frame) {
  found <- character()
  affected <- FALSE
  for (i in with_absent_codes(design, frame)) {
    variable <- design$variables[[i]]
    codes <- frame[[i]] - length(variable$levels)
    absent <- codes > 0 & !is.na(codes)
    labels <- absent_levels(variable)[sort(unique(codes[absent]))]
    found <- c(found, fill_in("{.val {labels}} of {.var {variable$label}}"))
    affected <- affected | absent
    if (design$allows_missing) {
      frame[[i]][absent] <- NA
    }
  }
  if (any(affected) && is_first_in_call("absent levels")) {
    caution(
      "{sum(affected)} row{?s} ha{?s/ve} a level that no fitted row has:
       {paste(found, collapse = '; ')}.",
      i = if (design$allows_missing) {
        "The trees treat such a level as missing."
      } else {
        "Its effect comes from a prior, centred on the average of the factor's other levels."
      }
    )
  }
  frame
}

# Which of the cases have an absent level.
absent_cases <- function(design, cases) {
  is_absent <- function(i) cases$frame[[i]] > length(design$variables[[i]]$levels)
  which(Reduce(`|`, lapply(with_absent_codes(design, cases$frame), is_absent), FALSE))
}

# design_matrix() puts an absent level at the average of the factor's coding. This adds columns to
# a linear `source` for how the level differs from that average. In each draw it takes on the
# effects of one fitted level, interactions included, chosen by their counts. It also gets a normal
# shift, as if a prior as wide as the response were one more level.
add_absent_effects <- function(source, model, cases) {
  design <- model$design
  parts <- list()
  for (i in with_absent_codes(design, cases$frame)) {
    variable <- design$variables[[i]]
    known <- length(variable$levels)
    spread <- (if (model$family$link == "identity") response_spread(model) else 1) / sqrt(known)
    for (code in sort(unique(cases$frame[[i]][cases$frame[[i]] > known]))) {
      chance <- level_chances(model, paste(variable$label, absent_levels(variable)[code - known]))
      lender <- findInterval(chance[1, ] * sum(variable$counts), cumsum(variable$counts)) + 1L
      has_level <- as.double(cases$frame[[i]] %in% code)
      parts <- c(
        parts,
        list(list(x = has_level, coefficients = spread * stats::qnorm(chance[2, ]))),
        borrowed_effects(design, i, lender, source$coefficients, cases$frame, has_level)
      )
    }
  }
  if (length(parts) > 0) {
    for (name in c("x", "coefficients")) {
      source[[name]] <- do.call(cbind, lapply(c(list(source), parts), `[[`, name))
    }
  }
  source
}

# For each term with the variable at `index`, the columns of its other variables in the rows that
# have the level, and each draw's coefficients for them: the `lender` level's, less the average's.
borrowed_effects <- function(design, index, lender, coefficients, frame, has_level) {
  variable <- design$variables[[index]]
  term_of <- column_terms(design)
  involved <- which(vapply(design$terms, function(term) index %in% term$variables, TRUE))
  lapply(involved, function(position) {
    term <- design$terms[[position]]
    own <- term$variables == index
    variables <- design$variables[term$variables]
    average <- rep(length(variable$levels) + 1L, length(lender))
    change <- variable_columns(variable, lender, term$dummies[own]) -
      variable_columns(variable, average, term$dummies[own])
    widths <- variable_widths(term, design)
    columns <- which(term_of == position)
    level_of <- arrayInd(seq_along(columns), widths)[, own]
    products <- lapply(seq_len(widths[own]), function(j) {
      coefficients[, columns[level_of == j], drop = FALSE] * change[, j]
    })
    entries <- frame[term$variables]
    others <- Map(variable_columns, variables[!own], entries[!own], term$dummies[!own])
    list(x = Reduce(interact, others, has_level), coefficients = Reduce(`+`, products))
  })
}

# Two uniform numbers for each draw. They depend only on `key` and on the draw's place in the whole
# model, so every call gives a level the same effect.
level_chances <- function(model, key) {
  draws <- model$draw_numbers %||% seq_len(nrow(model$draws))
  seed <- Reduce(
    function(hash, byte) (257 * hash + byte) %% .Machine$integer.max,
    as.integer(charToRaw(enc2utf8(key))),
    0
  )
  with_own_seed(seed, matrix(stats::runif(2 * max(draws)), 2))[, draws, drop = FALSE]
}

# The standard deviation of the fitted response, less its offset.
response_spread <- function(model) {
  if (!is.null(model$statistics)) {
    root <- model$statistics$root
    return(sqrt(sum(root[-1, ncol(root)]^2) / model$statistics$weight))
  }
  rows <- model_rows(model)
  cpp_column_moments(as.matrix(rows$y - rows$offset), rows$weights)$sd
}

# Exact `summaries` know only the average level, so cases with an absent one take their spread from
# the draws.
widen_for_absent_levels <- function(summaries, model, cases, quantity, level, executor) {
  absent <- absent_cases(model$design, cases)
  if (length(absent) > 0) {
    input <- predictive_input(model, take_cases(cases, absent))
    drawn <- cpp_summarize_rows(input, quantity, level, executor)
    summaries$sd[absent] <- drawn$sd
    for (end in c("lower", "upper")) {
      summaries[[end]][absent] <- summaries$estimate[absent] + drawn[[end]] - drawn$estimate
    }
  }
  summaries
}
