# How a selection is scored. A plan is list(method, parts, ...), and a part scores some rows:
#
#   held       a fold of the job's sample, or
#   sample     rows from outside it
#   elpd       the reference's score for each
#   model      the reference refitted without `held`, which then has a search of its own, or
#   path_of    for each row, which of the reference's own searches it follows; 1 is the whole data's
#   votes      what each search counts for in term_stability()

most_exact_refits <- 10

# `validate = "auto"` gives each row its own search up to this many rows.
most_row_searches <- 1000

read_validation <- function(validate, folds, repeats, test, reference) {
  given <- c(kfold = "folds", kfold = "repeats", test = "test")
  given <- given[!c(is.null(folds), is.null(repeats), is.null(test))]
  given <- given[!duplicated(names(given))]
  if (length(given) == 2) {
    refuse("Give {.arg {given[1]}} or {.arg test}, not both.")
  }
  if (length(given) == 1) {
    if (!validate %in% c("auto", names(given))) {
      refuse("{.arg {given}} has no use with {.code validate = \"{validate}\"}.")
    }
    validate <- names(given)
  }
  if (validate == "test" && is.null(test)) {
    refuse("{.code validate = \"test\"} needs a data frame as {.arg test}.")
  }
  if (validate == "kfold") {
    check_refittable(reference)
  }
  validate
}

# `folds` is from read_folds(), or NULL.
read_repeats <- function(repeats, folds) {
  repeats <- check_whole(repeats %||% 1L, min = 1, arg = "repeats")
  if (repeats > 1 && length(folds) > 1) {
    refuse(
      "{.arg repeats} needs random splits, but {.arg folds} fixes each row's fold.",
      i = "Give {.arg folds} as a number."
    )
  }
  repeats
}

plan_validation <- function(job, validate, folds, repeats, test, seed) {
  switch(
    validate,
    test = plan_test(job, test),
    kfold = plan_kfold(job, folds, repeats, seed),
    plan_loo(job, validate, seed)
  )
}

plan_test <- function(job, test) {
  reference <- job$reference
  cases <- new_cases(reference$design, reference$family, test, "weights", "test")
  linear <- new_cases(job$design, reference$family, test, "weights", "test")
  complete <- which(!is.na(cases$places + linear$places))
  usable <- complete[(cases$weights * cases$trials)[cases$places[complete]] > 0]
  if (length(usable) == 0) {
    refuse("{.arg test} has no complete rows.")
  }
  dropped <- length(cases$places) - length(complete)
  if (dropped > 0) {
    note("Dropped {dropped} row{?s} of {.arg test} with missing values.")
  }
  sample <- list(
    cases = take_cases(cases, cases$places[usable]),
    x = take(design_matrix(job$design, linear), linear$places[usable])
  )
  input <- predictive_input(reference, sample$cases)
  elpd <- cpp_log_predictive_rows(input, new_executor(job$cores, "Scoring"))
  part <- list(sample = sample, elpd = elpd, path_of = rep(1L, length(usable)))
  list(method = "test", parts = list(part), cases = take_cases(linear, linear$places[usable]))
}

plan_kfold <- function(job, folds, repeats, seed) {
  seed <- resolve_seed(seed)
  seeds <- c(seed, with_own_seed(seed, sample.int(.Machine$integer.max, repeats - 1)))
  folds <- folds %||% read_folds(NULL, job$reference)
  splits <- lapply(seq_len(repeats), function(number) {
    split <- make_folds(folds, model_rows(job$reference), seeds[number])
    lapply(split, function(fold) {
      replace(fold, "label", paste0(fold$label, if (repeats > 1) paste(" of repeat", number)))
    })
  })
  folds <- unlist(splits, recursive = FALSE)
  parts <- refitted_parts(job, folds, seed, rep(1, length(folds)))
  list(method = "kfold", parts = parts, repeats = repeats)
}

refitted_parts <- function(job, folds, seed, votes) {
  Map(
    function(fold, refitted, vote) c(list(held = fold, votes = vote), refitted),
    folds,
    refit_folds(job$reference, folds, seed, job$cores, max(job$draws, 400)),
    votes
  )
}

# Adds `fold_of`, each row's fold or 0, and unless they are many the `weights` of each fold's draws.
plan_loo <- function(job, validate, seed) {
  weights <- job$sample$cases$weights
  fold_of <- loo_folds(length(weights), if (is.null(job$rules)) "none" else validate, seed)
  at_once <- max(fold_of) <= folds_at_once(job)
  scores <- weigh_folds(job, job$sample$cases, fold_of * at_once)
  high <- which(scores$pareto_k > pareto_threshold(nrow(job$reference$draws)))
  mended <- validate == "auto" && can_refit(job$reference) && length(weights) > 1
  if (mended && length(high) > most_exact_refits) {
    plan <- unless_refit_fails(plan_kfold(job, NULL, 1L, seed))
    if (!is.null(plan)) {
      return(c(plan, high = length(high)))
    }
    mended <- FALSE
  }
  exact <- if (mended) exact_parts(job, high, seed)
  refitted <- unlist(lapply(exact, function(part) part$held$positions))
  could_refit <- validate != "auto" && can_refit(job$reference)
  caution_high_k(length(high) - length(refitted), length(weights), could_refit)
  good <- setdiff(seq_along(weights), refitted)
  part <- list(
    held = list(positions = good, weights = weights[good]),
    elpd = scores$elpd[good],
    path_of = fold_of[good] + 1L,
    votes = tapply(weights[good], factor(fold_of[good], 0:max(fold_of)), sum, default = 0)
  )
  list(
    method = if (validate == "none") "none" else "loo",
    parts = c(if (length(good) > 0) list(part), exact),
    fold_of = fold_of,
    weights = if (at_once) scores$weights,
    high = length(high),
    refits = length(refitted)
  )
}

# The user did not ask for these refits, so importance sampling stands in for one that fails.
unless_refit_fails <- function(code) {
  tryCatch(code, bayesift_error = function(error) {
    cause <- if (!is.null(error$parent)) rlang::cnd_header(error$parent)
    caution("{rlang::cnd_header(error)} {cause}", i = "Importance sampling is used instead.")
    NULL
  })
}

# Each of `rows` that can be is scored by a refit without one copy of it.
exact_parts <- function(job, rows, seed) {
  if (length(rows) == 0) {
    return(list())
  }
  seed <- resolve_seed(seed)
  weights <- job$sample$cases$weights[rows]
  labels <- vapply(rows, row_label, "", data = model_rows(job$reference)$data)
  folds <- Map(list, positions = rows, weights = pmin(weights, 1), label = labels)
  refit <- function(i) Map(c, refitted_parts(job, folds[i], seed, weights[i]), counts = weights[i])
  tryCatch(refit(seq_along(rows)), bayesift_error = function(error) {
    unlist(lapply(seq_along(rows), function(i) unless_refit_fails(refit(i))), recursive = FALSE)
  })
}

caution_high_k <- function(high, size, could_refit) {
  if (high > 0) {
    caution(
      "{high} of {size} rows {cli::qty(high)}ha{?s/ve} a high Pareto k, so the scores may be too
       optimistic.",
      i = if (could_refit) "{.code validate = \"auto\"} refits where it is needed."
    )
  }
}

# A search for every row would cost the square of the rows, so many rows share searches.
loo_folds <- function(size, validate, seed) {
  if (validate == "none") {
    return(integer(size))
  }
  if (validate == "loo" || size <= most_row_searches) {
    return(seq_len(size))
  }
  with_own_seed(resolve_seed(seed), sample(rep_len(seq_len(max(1e5 %/% size, 20)), size)))
}

# Each fold needs a number for every row and for every draw.
folds_at_once <- function(job) max(1e7 %/% max(nrow(job$sample$x), nrow(job$reference$draws)), 20)

# Each row's column among the folds' weights, or 0.
fold_columns <- function(fold_of) fold_of + (fold_of > 0L)

# Returns list(elpd, pareto_k, weights). The first column of `weights` is for the whole data.
weigh_folds <- function(job, cases, fold_of) {
  cpp_weigh_folds(
    predictive_input(job$reference, cases),
    fold_columns(fold_of),
    max(fold_of) + 1L,
    new_executor(job$cores, "Cross-validating")
  )
}
