# Runs a GLM's chains, judges them, and repeats a run that falls short.

glm_settings <- function(chains, draws, warmup, prior_only, control) {
  control <- check_control(
    control,
    list(retries = 3, method = "auto", acceptance = NULL, max_depth = 10, thin = NULL)
  )
  list(
    chains = check_whole(chains, 1, 1000),
    draws = check_whole(draws, 1),
    warmup = if (!is.null(warmup)) check_whole(warmup, 0, 1e6),
    prior_only = prior_only,
    retries = check_whole(control$retries, 0, 10),
    method = check_choice(control$method, c("auto", "nuts")),
    acceptance = if (!is.null(control$acceptance)) check_number(control$acceptance, 0, 1),
    max_depth = check_whole(control$max_depth, 1, 15),
    thin = if (!is.null(control$thin)) check_whole(control$thin, 1, 1e4)
  )
}

has_prior <- function(priors, kinds) {
  all <- c(lapply(priors$coefficients, `[[`, "prior"), Filter(is_prior, priors$aux))
  any(vapply(all, `[[`, "", "kind") %in% kinds)
}

# The core's settings for a first run. The mode is a poor guide, and costly, for wide data.
first_run_settings <- function(problem, priors, settings, seed) {
  shrinks <- has_prior(priors, c("horseshoe", "r2d2"))
  columns <- ncol(problem$x)
  observations <- sum(problem$rows$weights * problem$rows$trials)
  tall <- observations > 2 * columns || observations == 0
  jumps <- !tall &&
    has_prior(priors, "horseshoe") &&
    (has_centred_intercept(priors) || !problem$design$intercept)
  dimension <- columns * (1 + shrinks)
  list(
    draws = settings$draws,
    warmup = settings$warmup %||% if (shrinks || !tall) 500 else 200,
    thin = settings$thin %||% if (shrinks && tall) 2 else 1,
    sweeps = if (jumps) 5 else 0,
    acceptance = settings$acceptance %||% if (shrinks) 0.85 else 0.8,
    max_depth = settings$max_depth,
    dense = dimension <= if (shrinks) 60 else 200,
    from_mode = if (shrinks) tall && dimension <= 60 else dimension <= if (tall) 1000 else 300,
    independence = settings$method == "auto",
    seed = seed
  )
}

# Returns list(draws, sampler, checks).
sample_glm <- function(problem, priors, settings, seed, cores) {
  check_proper(problem, priors, settings$prior_only)
  if (settings$prior_only) {
    problem <- empty_problem(problem$design, problem$family)
  }
  input <- glm_input(problem, priors)
  core <- first_run_settings(problem, priors, settings, seed)
  threads <- if (has_prior(priors, "custom")) 1 else cores
  for (retry in 0:settings$retries) {
    parts <- across_workers(seq_len(settings$chains), run_glm_chains, input, core, threads)
    gather <- function(name) lapply(parts, `[[`, name)
    draws <- do.call(rbind, gather("draws"))
    colnames(draws) <- parameter_names(colnames(problem$x), problem$family)
    sampler <- list(
      method = if (parts[[1]]$independence) "Independence Metropolis-Hastings" else "NUTS",
      thin = core$thin,
      divergences = sum(unlist(gather("divergences"))),
      evaluations = sum(unlist(gather("evaluations")))
    )
    checks <- convergence(draws, settings$chains, cores)
    good <- length(convergence_shortfalls(checks, sampler$divergences, nrow(draws))) == 0
    if (good || retry > 0 && sampler$evaluations * length(input$x) > 2e11) {
      break
    }
    core <- next_run_settings(core, sampler, checks, nrow(draws), parts[[1]]$independence)
  }
  list(draws = draws, sampler = sampler, checks = checks)
}

run_glm_chains <- function(chains, input, core, cores) {
  cpp_sample_glm(input, c(core, list(chains = chains)), new_executor(cores, "Sampling"))
}

next_run_settings <- function(core, sampler, checks, total, was_independence) {
  core$independence <- FALSE
  core$seed <- core$seed + 2^32
  if (was_independence) {
    return(core)
  }
  core$warmup <- min(2 * core$warmup, max(core$warmup, 1000))
  if (sampler$divergences > 0) {
    core$acceptance <- 1 - (1 - core$acceptance) / 5
  }
  if (length(convergence_shortfalls(checks, 0, total)) > 0) {
    # Aim well past the bar, since the worst of many parameters must clear it.
    worst <- min(checks$ess_bulk, checks$ess_tail, total, na.rm = TRUE)
    core$thin <- core$thin * min(max(ceiling(2 * enough_draws(total) / worst), 2), 8)
  }
  core
}

enough_draws <- function(total) min(400, total / 10)

# Phrases for what is wrong with a run of `total` draws; none if it is good.
convergence_shortfalls <- function(checks, divergences, total) {
  rhat <- max(checks$rhat, 1, na.rm = TRUE)
  size <- min(checks$ess_bulk, checks$ess_tail, total, na.rm = TRUE)
  c(
    if (divergences > 0) fill_in("{divergences} transition{?s} diverged"),
    if (rhat > 1 + 4 / enough_draws(total)) sprintf("R-hat reaches %.3f", rhat),
    if (size < enough_draws(total)) sprintf("the effective sample size falls to %.0f", size)
  )
}

caution_unconverged <- function(run) {
  shortfalls <- convergence_shortfalls(run$checks, run$sampler$divergences, nrow(run$draws))
  if (length(shortfalls) > 0) {
    worst <- colnames(run$draws)[which.min(pmin(run$checks$ess_bulk, run$checks$ess_tail))]
    caution(
      "The draws may not represent the posterior: {shortfalls}.",
      i = if (length(worst) > 0) "The slowest parameter is {.var {worst}}.",
      i = "Use more informative priors, drop redundant predictors, or run for longer with
           {.code control = list(thin = {4 * run$sampler$thin})}."
    )
  }
}
