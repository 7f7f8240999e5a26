# Held-out scores of pruned trees: list(elpd, weights, sizes, folds). As in a selection, `elpd` has
# a row for each held-out row, and a column for each of `sizes` and then one for the whole fit.

# From make_folds(), or none.
importance_folds <- function(folds, fit, seed) {
  rows <- model_rows(fit)
  if (is.null(folds)) {
    folds <- min(5, length(counted_rows(rows)$y))
    folds <- if (folds > 1 && length(fit$design$variables) > 0) folds else 0
  }
  if (!isTRUE(all.equal(folds, 0))) make_folds(read_folds(folds, fit), rows, seed)
}

# Every size up to 100, then sizes a fifth apart, so that time and memory stay within bounds.
scored_sizes <- function(count) {
  sizes <- 0:min(count, 100)
  while (max(sizes) < count) {
    sizes <- c(sizes, min(ceiling(1.2 * max(sizes)), count))
  }
  as.integer(sizes)
}

score_new_rows <- function(fit, order, newdata, executor) {
  weighted <- all(raw_columns(list(fit$design$weights)) %in% names(newdata))
  cases <- model_cases(fit, newdata, if (weighted) "weights" else "response")
  if (length(cases$y) == 0) {
    refuse("{.arg newdata} has no row whose response is known.")
  }
  list(
    elpd = pruned_elpd(fit, order, weighted_sample(fit, gap_rows), cases, executor),
    weights = cases$weights,
    sizes = scored_sizes(length(order)),
    folds = 0L
  )
}

score_folds <- function(fit, folds, fixed, seed, cores) {
  rows <- model_rows(fit)
  fit$settings <- brief_settings(fit$settings)
  refits <- refit_folds(fit, folds, seed, cores, draws = search_draws)
  executor <- new_executor(cores, "Pruning refitted trees")
  elpd <- lapply(seq_along(folds), function(i) {
    part <- executor_part(executor, i, length(folds))
    model <- refits[[i]]$model
    training <- `$<-`(rows, "weights", training_weights(rows$weights, folds[[i]]))
    model$rows <- take_rows(training, which(training$weights > 0))
    cases <- weighted_sample(model, importance_rows)
    score <- r_squared_scorer(thin_draws(model, search_draws / 2), cases, part)
    order <- search_backward(inclusion_order(model), fixed, score)
    held_out <- stored_cases(fit$design, take_rows(rows, folds[[i]]$positions))
    pruned_elpd(model, order, cases, held_out, part)
  })
  copies <- copy_counts(rows)
  list(
    elpd = do.call(rbind, elpd),
    weights = unlist(lapply(folds, function(fold) fold$weights / copies[fold$positions])),
    sizes = scored_sizes(length(fit$design$variables)),
    folds = length(folds)
  )
}

# A refit has only to predict. By default each of its two chains runs 1,000 + 500 sweeps.
brief_settings <- function(settings) {
  draws <- min(settings$draws, search_draws / 2)
  settings$thin <- as.integer(min(2, settings$draws %/% draws) * settings$thin)
  settings$draws <- as.integer(draws)
  settings$warmup <- as.integer(min(settings$warmup, max(1000, settings$warmup * 2 / 3)))
  settings
}

# The log predictive density of `held_out` under the submodels that prune_fit() would give, had it
# taken its gaps at `training`, and then under the whole fit.
pruned_elpd <- function(fit, order, training, held_out, executor) {
  sizes <- scored_sizes(length(order))
  entry <- match(fit$forest$columns$variable, order)
  first_kept_in <- findInterval(entry, sizes, left.open = TRUE) + 1L
  gaps <- pruning_gaps(fit, training, first_kept_in, length(sizes) - 1, executor)
  input <- predictive_input(fit, held_out)
  whole <- cpp_log_predictive_rows(input, executor)
  pruned <- lapply(seq_along(gaps), function(i) {
    model <- gap_absorbers[[fit$family$link]](fit, gaps[[i]])
    input[c("family", "aux")] <- list(model$family, aux_draws(model))
    input$source$trees <- model$forest$trees
    input$source$codes[first_kept_in > i] <- list(NULL)
    cpp_log_predictive_rows(input, executor)
  })
  matrix(c(unlist(pruned), whole, whole), length(whole))
}

# A row for each size that was scored, from 0.
importance_scores <- function(scores) {
  cbind(size = scores$sizes, compare_sizes(scores))
}
