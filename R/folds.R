# Splits rows into folds, and refits a model without each. A fold is list(positions, weights,
# label): the rows that it holds out, how much of each, and what a message calls it.

# `folds` is a count, or a label for each row. Returns the count, or codes from 1 with `labels`.
read_folds <- function(folds, fit, arg = "folds") {
  rows <- model_rows(fit)
  size <- length(rows$y)
  pieces <- sum(fold_pieces(rows$weights))
  if (pieces < 2) {
    refuse("Cross-validation needs at least two rows.")
  }
  if (length(folds) <= 1) {
    return(check_whole(folds %||% min(10, pieces), min = 2, max = min(pieces, 1e9), arg = arg))
  }
  if (length(folds) == size + length(fit$na.action) && length(fit$na.action) > 0) {
    folds <- folds[-fit$na.action]
  }
  if (!is.atomic(folds) || length(folds) != size) {
    refuse(
      "{.arg {arg}} has length {length(folds)}, but the fit has {size} rows.",
      i = "Rows outside its {.arg subset}, or with a weight of zero, are not part of a fit."
    )
  }
  if (anyNA(folds)) {
    refuse("{.arg {arg}} is missing in {row_label(rows$data, which(is.na(folds))[1])}.")
  }
  if (all(folds == folds[1])) {
    refuse("{.arg {arg}} must have at least two different values.")
  }
  labels <- sort(unique(folds), method = "radix")
  structure(match(folds, labels), labels = encodeString(as.character(labels), quote = "\""))
}

# A row of weight w can be shared out in floor(w) equal pieces.
fold_pieces <- function(weights) pmax(floor(weights), 1)

# From read_folds(). Given a count, rows with neighbouring responses go to different folds.
make_folds <- function(folds, rows, seed) {
  if (length(folds) > 1) {
    members <- unname(split(seq_along(folds), folds))
    weights <- lapply(members, function(held) rows$weights[held])
    labels <- paste("fold", attr(folds, "labels") %||% seq_along(members))
    return(Map(list, positions = members, weights = weights, label = labels))
  }
  if (!is.null(rows$copy_of)) {
    return(make_folds(deal_copies(folds, rows, seed), rows, seed))
  }
  size <- length(rows$y)
  dealt <- with_own_seed(seed, {
    sorted <- order(rows$y / rows$trials, stats::runif(size))
    sorted[order((seq_len(size) - 1) %/% folds, stats::runif(size))]
  })
  pieces <- fold_pieces(rows$weights)
  last <- cumsum(pieces[dealt])[order(dealt)]
  lapply(seq_len(folds), function(fold) {
    count <- (last - fold) %/% folds - (last - pieces - fold) %/% folds
    held <- which(count > 0)
    weights <- rows$weights[held] * (count[held] / pieces[held])
    list(positions = held, weights = weights, label = paste("fold", fold))
  })
}

# A fold for each row, such that a row and its copies (see mark_copies()) are held out together.
deal_copies <- function(count, rows, seed) {
  first <- !duplicated(rows$copy_of)
  distinct <- list(y = rows$y[first], trials = rows$trials[first], weights = rep(1, sum(first)))
  held <- lapply(make_folds(count, distinct, seed), `[[`, "positions")
  rep(seq_along(held), lengths(held))[match(rows$copy_of, rows$copy_of[first][unlist(held)])]
}

# Each row's weight outside the fold.
training_weights <- function(weights, fold) {
  weights[fold$positions] <- weights[fold$positions] - fold$weights
  weights
}

# For each fold: `elpd`, the score of each held-out row under the model fitted without the fold,
# and as `model` at most `draws` of that model's draws.
refit_folds <- function(fit, folds, seed, cores, draws = 0) {
  seeds <- with_own_seed(seed, sample.int(.Machine$integer.max, length(folds)))
  tasks <- Map(c, folds, seed = seeds)
  unlist(across_workers(tasks, refit_each, fit, cores, draws), recursive = FALSE)
}

refit_each <- function(folds, fit, cores, draws) {
  rows <- model_rows(fit)
  executor <- new_executor(cores, "Refitting")
  lapply(seq_along(folds), function(i) {
    fold <- folds[[i]]
    executor$report((i - 1) / length(folds))
    training <- rows
    training$weights <- training_weights(rows$weights, fold)
    training <- take_rows(training, which(training$weights > 0))
    model <- tryCatch(
      refit(fit, check_varies(training, fit$family), fold$seed, cores),
      error = function(error) refuse("Can't refit without {fold$label}.", parent = error)
    )
    held_out <- stored_cases(fit$design, take_rows(rows, fold$positions))
    elpd <- cpp_log_predictive_rows(predictive_input(model, held_out), new_executor(cores))
    model["rows"] <- list(NULL)
    list(elpd = elpd, model = if (draws > 0) take_draws(model, spaced_draws(model, draws)))
  })
}

# A gamma model of a constant has no spread, and would give any other value an absurd score.
check_varies <- function(rows, family) {
  if (family$response == "positive" && length(rows$y) > 1 && all(rows$y == rows$y[1])) {
    refuse("The response is constant in the other rows, so there is no spread to estimate.")
  }
  rows
}
