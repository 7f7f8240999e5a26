# From a BART model's rows, priors and settings to its draws.

bart_settings <- function(trees, chains, draws, warmup, thin, sparse, control) {
  control <- check_control(
    control,
    list(base = 0.95, power = 2, k = 2, cuts = max_codes - 1, split_weights = NULL)
  )
  settings <- list(
    trees = check_whole(trees, 1, 1e5),
    chains = check_whole(chains, min = 1),
    draws = check_whole(draws, min = 1),
    warmup = check_whole(warmup),
    thin = check_whole(thin, min = 1),
    sparse = check_flag(sparse),
    base = check_number(control$base, above = 0, below = 1),
    power = check_number(control$power),
    k = check_number(control$k, above = 1e-3, below = 1e6),
    cuts = check_whole(control$cuts, 1, max_codes - 1),
    split_weights = control$split_weights
  )
  if (settings$power < 0 || settings$base * 11^-settings$power >= 0.5) {
    refuse(
      "With this {.arg control$base}, {.arg control$power} is too small for trees to stop growing.",
      i = "It must not be negative, and {.code base / 11^power} must be below 0.5."
    )
  }
  check_cells(as.double(settings$chains) * settings$draws, 5 * settings$trees, "The trees")
  settings
}

# The sum of the trees is Normal(centre, spread^2) at any row. `scale` is the response's.
bart_priors <- function(prior_aux, rows, family, k) {
  scales <- response_scales(rows, family)
  expected <- exp(scales$location + rows$offset)
  # The width that the linear predictor is expected to stay within.
  extent <- switch(
    family$link,
    identity = diff(range(rows$y - rows$offset)),
    log = max(diff(range(log((rows$y + 0.5) / (expected + 0.5)))), 2),
    probit = 6,
    logit = 6 * 1.6
  )
  if (extent == 0 && is.null(prior_aux)) {
    refuse(
      "The response is constant, so the predictors determine it and {.var sigma} would be zero.",
      i = "If the noise is known, give its standard deviation as {.arg prior_aux}."
    )
  }
  list(
    centre = scales$location,
    spread = if (extent > 0) extent / (2 * k) else scales$scale / k,
    scale = scales$scale,
    aux = resolve_aux_priors(prior_aux, family, scales$scale)
  )
}

# The prior probability that a split uses each variable, up to a constant.
split_weights <- function(given, labels) {
  weights <- rep(1, length(labels))
  if (is.null(given)) {
    return(weights)
  }
  if (!is.numeric(given) || !all(is.finite(given) & given >= 0) || !rlang::is_named(given)) {
    refuse("{.arg control$split_weights} must be numbers, none negative, named by variable.")
  }
  weights[match_variables(names(given), labels, "control$split_weights")] <- given
  if (!any(weights > 0)) {
    refuse("{.arg control$split_weights} must leave some variable a positive weight.")
  }
  weights
}

# The positions of `names` among `labels`, which may have backticks that the names lack.
match_variables <- function(names, labels, arg) {
  if (!is.character(names) || anyNA(names)) {
    refuse("{.arg {arg}} must name variables, not be {describe_value(names)}.")
  }
  positions <- match(names, labels)
  positions[is.na(positions)] <- match(sprintf("`%s`", names[is.na(positions)]), labels)
  if (anyNA(positions)) {
    refuse(
      "{.arg {arg}} names {.var {names[is.na(positions)]}}, which the model does not have.",
      i = "The choices are {.var {labels}}."
    )
  }
  positions
}

check_probit_rows <- function(rows) {
  logit <- "{.code family = \"binomial\"}, with its logit link, has no such limit."
  broken <- which(rows$weights != round(rows$weights))
  if (length(broken) > 0) {
    refuse(
      "The probit link needs whole-number {.arg weights}, but {row_label(rows$data, broken[1])} has
       {rows$weights[broken[1]]}.",
      i = logit
    )
  }
  trials <- sum(rows$weights * rows$trials)
  if (trials > max(1e6, 100 * length(rows$y))) {
    refuse(
      "The probit link draws a latent value for every trial, and {with_commas(trials)} are
       too many.",
      i = logit
    )
  }
}

# What the core samples from. Its trees work in units of the response's scale. Stored counts
# add up the cases' `frequencies`, which exceed their weights where copies count once.
bart_problem <- function(design, cases, frequencies, columns, family, priors, settings) {
  values <- column_values(columns, cases$frame)
  bins <- lengths(columns$cuts) + 1L
  has_missing <- vapply(values, anyNA, TRUE)
  observed <- !vapply(values, function(x) anyNA(x) && all(is.na(x)), TRUE)
  shares <- split_weights(settings$split_weights, variable_labels(design)) /
    tabulate(columns$variable, length(design$variables))
  weight <- shares[columns$variable] * (observed & (bins > 1 | has_missing))
  spread <- priors$spread / priors$scale
  list(
    codes = column_codes(columns, cases$frame),
    columns = list(
      bins = bins,
      unordered = columns$unordered,
      has_missing = has_missing,
      weight = if (any(weight > 0)) weight / sum(weight) else weight
    ),
    rows = cases[c("y", "trials", "weights")],
    offset = cases$offset + priors$centre,
    scale = priors$scale,
    family = family,
    scheme = paste(family$name, family$link),
    aux_priors = lapply(priors$aux, scalar_priors),
    leaf_sd = spread / sqrt(settings$trees),
    leaf_unit = max(spread, 1) * 2^-24,
    total_weight = sum(cases$weights),
    frequencies = frequencies,
    total_count = sum(frequencies)
  )
}

# Returns list(draws, forest).
sample_bart <- function(design, rows, family, priors, settings, seed, cores) {
  if (family$link == "probit") {
    check_probit_rows(rows)
  }
  check_cells(length(rows$y), ceiling(settings$trees / 12), "The trees' sets of rows")
  frequencies <- if (is.null(rows$copy_of)) {
    rows$weights
  } else {
    copy_weights(rows)[!duplicated(rows$copy_of)]
  }
  rows <- counted_rows(rows)
  cases <- stored_cases(design, rows)
  columns <- learn_columns(design$variables, cases$frame, rows$weights * rows$trials, settings$cuts)
  problem <- bart_problem(design, cases, frequencies, columns, family, priors, settings)
  calls_r <- any(vapply(problem$aux_priors, function(prior) prior$kind == "custom", TRUE))
  runs <- across_workers(
    seq_len(settings$chains),
    run_bart_chains,
    problem,
    settings,
    seed,
    if (calls_r) 1 else cores
  )
  trees <- do.call(Map, c(list(c), runs))
  count <- length(trees$aux)
  list(
    draws = matrix(
      trees$aux[seq_len(count * length(family$aux))],
      count,
      dimnames = list(NULL, family$aux)
    ),
    forest = list(
      columns = columns,
      trees = c(
        trees[c("nodes", "rules", "counts", "leaves")],
        list(
          scale = rep(problem$leaf_unit * priors$scale, count),
          shift = rep(priors$centre, count)
        )
      ),
      total_count = problem$total_count
    )
  )
}

run_bart_chains <- function(chains, problem, settings, seed, cores) {
  cpp_sample_bart(problem, settings, chains, seed, new_executor(cores, "Growing trees"))
}
