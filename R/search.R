# Runs the searches of a plan (see validation.R), and scores their submodels. The job also has the
# search's `method` and `rules`, and the number of `draws` to project.
#
# Scores are list(y, trials, offset, weights, elpd, mean). The last two have a row for each held-out
# row, and a column for each submodel and then one for the reference.

# With no `max_terms`, the search goes on until this many terms in a row have brought no gain.
search_patience <- 5

# The noise in a term's columns is measured from at most this many draws, to a few percent.
most_noise_draws <- 200

# Returns list(order, scores, fold_orders, votes, failed), where the orders are of units.
search_and_score <- function(job, plan, max_terms) {
  most <- min(length(job$layout$widths), max_terms)
  forced <- length(job$rules$forced)
  size <- if (!is.null(max_terms) || most <= forced + 15) most else forced + 10L
  refitted <- !vapply(plan$parts, function(part) is.null(part$model), TRUE)
  scores <- NULL
  failed <- 0
  repeat {
    job$rules$size <- size
    own <- search_reference(job, plan)
    searched <- lapply(plan$parts, function(part) {
      if (is.null(part$model)) own else search_once(job, part$model, training_sample(job, part))
    })
    paths <- lapply(searched, `[[`, "orders")
    scored <- score_parts(job, plan, paths, max(NCOL(scores$elpd) - 1L, 0L):size)
    scores <- bind_scores(scores, scored$scores)
    failed <- failed + scored$failed
    if (size == most || !worth_going_on(job, scores)) {
      break
    }
    size <- min(most, max(size + search_patience, ceiling(1.5 * size)))
  }
  votes <- unlist(lapply(plan$parts, `[[`, "votes"), use.names = FALSE)
  list(
    order = own$orders[[1]],
    scores = scores,
    fold_orders = unlist(paths, recursive = FALSE)[votes > 0],
    votes = votes[votes > 0],
    failed = failed + count_failed(c(list(own), searched[refitted]))
  )
}

# Reaching the reference is no reason to stop, since a submodel may beat it. Falling short is a
# reason to go on: to the end if the candidates can rebuild the reference, else for twice as long.
worth_going_on <- function(job, scores) {
  elpd <- utils::head(colSums(scores$elpd * scores$weights), -1)
  gained_within <- function(steps) max(elpd) > max(elpd[1], utils::head(elpd, -steps)) + 1
  if (length(elpd) > nrow(job$sample$x)) {
    return(FALSE)
  }
  if (any(near_reference(scores)[seq_along(elpd) > length(job$rules$forced)])) {
    return(gained_within(search_patience))
  }
  job$can_rebuild || gained_within(2 * search_patience)
}

# Returns list(orders, failed): the whole data's order, then each importance-sampled fold's.
search_reference <- function(job, plan, at_once = folds_at_once(job)) {
  folds <- max(plan$fold_of, 0)
  if (folds == 0 || !is.null(plan$weights)) {
    return(search_once(job, job$reference, job$sample, plan$weights, plan$fold_of))
  }
  batches <- lapply(split_evenly(seq_len(folds), at_once), function(batch) {
    fold_of <- match(plan$fold_of, batch, nomatch = 0L)
    rows <- which(fold_of > 0)
    weighed <- weigh_folds(job, take_cases(job$sample$cases, rows), fold_of[rows])
    search_once(job, job$reference, job$sample, weighed$weights, fold_of)
  })
  orders <- lapply(batches, `[[`, "orders")
  list(
    orders = c(orders[[1]][1], unlist(lapply(orders, `[`, -1), recursive = FALSE)),
    failed = count_failed(batches)
  )
}

# `weights` is from weigh_folds() of `fold_of`. Both are NULL for the whole data alone.
search_once <- function(job, model, sample, weights = NULL, fold_of = NULL) {
  cpp_search(
    projection_input(model, sample, job$layout),
    job$rules,
    job$method,
    weights %||% matrix(1 / nrow(model$draws), nrow(model$draws)),
    fold_columns(fold_of %||% integer(nrow(sample$x))),
    min(job$draws, most_noise_draws),
    new_executor(job$cores, "Searching")
  )
}

training_sample <- function(job, part) {
  if (is.null(part$model)) {
    return(job$sample)
  }
  weights <- training_weights(job$sample$cases$weights, part$held)
  take_sample(job$sample, which(weights > 0), weights[weights > 0])
}

# `paths` holds a list of paths for each part, whose submodels end at `ends`. Returns list(scores,
# failed).
score_parts <- function(job, plan, paths, ends) {
  executor <- new_executor(job$cores, "Projecting")
  parts <- lapply(seq_along(paths), function(i) {
    score_part(job, plan$parts[[i]], paths[[i]], ends, executor_part(executor, i, length(paths)))
  })
  gather <- function(name, bind) do.call(bind, lapply(parts, `[[`, name))
  rows <- gather("row", c)
  scores <- c(
    lapply(rlang::set_names(c("y", "trials", "offset", "weights")), gather, c),
    lapply(rlang::set_names(c("elpd", "mean")), gather, rbind)
  )
  repeats <- plan$repeats %||% 1L
  if (repeats > 1) {
    scores <- pool_repeats(scores, rows, repeats)
  } else {
    scores <- lapply(scores, take, order(rows))
  }
  list(scores = scores, failed = count_failed(parts))
}

# A row's log score is averaged. Its prediction is the first split's, since an average of different
# submodels' predictions would be better than that of any one.
pool_repeats <- function(scores, rows, repeats) {
  pooled <- lapply(scores, take, match(sort(unique(rows)), rows))
  totals <- as.vector(rowsum(scores$weights, rows))
  pooled$elpd <- unname(rowsum(scores$elpd * scores$weights, rows)) / totals
  pooled$weights <- totals / repeats
  pooled
}

score_part <- function(job, part, paths, ends, executor) {
  model <- part$model %||% job$reference
  model <- take_draws(model, spaced_draws(model, job$draws))
  held <- part$sample %||% take_sample(job$sample, part$held$positions, part$held$weights)
  held_out <- c(
    projection_input(model, held, job$layout),
    list(
      seen_as = as.integer(if (is.null(part$model)) part$held$positions),
      new_levels = new_levels(job, part),
      elpd = part$elpd,
      path_of = part$path_of %||% rep(1L, length(part$elpd))
    )
  )
  training <- projection_input(model, training_sample(job, part), job$layout)
  scores <- cpp_score_paths(training, held_out, paths, ends, executor)
  list(
    row = part$held$positions %||% seq_along(part$elpd),
    y = held$cases$y,
    trials = held$cases$trials,
    offset = held$cases$offset,
    weights = part$counts %||% held$cases$weights,
    elpd = cbind(scores$elpd, part$elpd),
    mean = scores$mean,
    failed = scores$failed
  )
}

# For each factor, its columns, and the part's rows whose level no other training row has.
new_levels <- function(job, part) {
  if (is.null(part$held)) {
    return(list())
  }
  weights <- job$sample$cases$weights
  refitted <- !is.null(part$model)
  training <- if (refitted) training_weights(weights, part$held) > 0 else TRUE
  lapply(unname(job$factors), function(factor) {
    codes <- match(factor$codes, unique(factor$codes))
    others <- tabulate(codes[training], max(codes))[codes] - (!refitted & weights <= 1)
    list(columns = factor$columns, rows = which(others[part$held$positions] == 0))
  })
}

bind_scores <- function(earlier, later) {
  if (!is.null(earlier)) {
    for (name in c("elpd", "mean")) {
      later[[name]] <- cbind(earlier[[name]][, -ncol(earlier[[name]])], later[[name]])
    }
  }
  later
}
