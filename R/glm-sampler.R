# Runs a GLM's chains, judges them, and mends a run that falls short.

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

# Returns list(draws, sampler, checks).
sample_glm <- function(problem, priors, settings, seed, cores) {
  if (wants_exact_draws(problem, priors, settings)) {
    count <- settings$chains * settings$draws
    return(list(
      draws = exact_draws(problem$design, problem$rows, priors, count, seed, cores),
      sampler = list(method = "Exact sampling", thin = 1, divergences = 0, evaluations = 0)
    ))
  }
  check_proper(problem, priors, settings$prior_only)
  if (settings$prior_only) {
    problem <- empty_problem(problem$design, problem$family)
  }
  input <- glm_input(problem, priors)
  core <- first_run_settings(problem, priors, settings, seed)
  threads <- if (has_prior(priors, "custom")) 1 else cores
  run_until_good(input, core, settings, threads)
}

run_until_good <- function(input, core, settings, threads) {
  run <- run_glm(input, core, settings$chains, threads)
  core$independence <- FALSE
  # A good proposal gives nearly independent draws; one that sticks has missed a tail.
  if (
    startsWith(run$sampler$method, "Independence") &&
      smallest_size(run$checks) < 0.45 * nrow(run$draws)
  ) {
    run <- run_glm(input, core, settings$chains, threads)
  }
  # Density evaluations that a further run may take: at most about a minute's worth on one core.
  budget <- min(1e7, 3e11 / length(input$x))
  for (retry in seq_len(settings$retries)) {
    room <- budget / run$sampler$evaluations
    if (length(run_shortfalls(run)) == 0 || retry > 1 && room < 1) {
      break
    }
    core <- next_run_settings(core, run, room)
    run <- run_glm(input, core, settings$chains, threads, if (run$sampler$divergences == 0) run)
  }
  run
}

# With few rows to spare, sigma and the coefficients form a funnel that NUTS crosses poorly; with
# many columns it is merely slower.
wants_exact_draws <- function(problem, priors, settings) {
  scarce <- sum(problem$rows$weights) < 1.25 * ncol(problem$x) + 10
  eligible <- problem$family$name == "gaussian" && has_exact_posterior(priors)
  (scarce || ncol(problem$x) > 100) && eligible && settings$method == "auto" && !settings$prior_only
}

# The chains of an `earlier` run, thinned to match, stand at the start of the new ones.
run_glm <- function(input, core, chains, cores, earlier = NULL) {
  chain_of <- rep(seq_len(chains), each = core$draws)
  kept <- if (!is.null(earlier)) {
    rep(seq_len(core$draws) %% (core$thin / earlier$sampler$thin) == 0, chains)
  }
  core$draws <- core$draws - sum(kept) / chains
  parts <- across_workers(seq_len(chains), run_glm_chains, input, core, cores)
  gather <- function(name) lapply(parts, `[[`, name)
  draws <- printed_coefficients(do.call(rbind, gather("draws")), input$links)
  draws <- rbind(earlier$draws[kept, , drop = FALSE], draws)
  draws <- draws[order(c(chain_of[kept], rep(seq_len(chains), each = core$draws))), , drop = FALSE]
  colnames(draws) <- parameter_names(colnames(input$x), input$family)
  list(
    draws = draws,
    sampler = list(
      method = parts[[1]]$method,
      thin = core$thin,
      acceptance = core$acceptance,
      divergences = sum(unlist(gather("divergences"))),
      evaluations = sum(earlier$sampler$evaluations, unlist(gather("evaluations")))
    ),
    checks = convergence(draws, chains, cores)
  )
}

run_glm_chains <- function(chains, input, core, cores) {
  cpp_sample_glm(input, c(core, list(chains = chains)), new_executor(cores, "Sampling"))
}

# `room` is how many times the last run's work fits in the budget.
next_run_settings <- function(core, run, room) {
  total <- nrow(run$draws)
  core$seed <- core$seed + 2^32
  core$warmup <- min(2 * core$warmup, max(core$warmup, 1000))
  if (run$sampler$divergences > 0) {
    core$acceptance <- 1 - (1 - core$acceptance) / 5
  }
  if (length(convergence_shortfalls(run$checks, 0, total)) > 0) {
    # Aim well past the bar, since the worst of many parameters must clear it.
    wanted <- ceiling(2 * enough_draws(total) / smallest_size(run$checks))
    core$thin <- core$thin * max(min(wanted, floor(room) + 1, 8), 2)
  }
  core
}

smallest_size <- function(checks) min(checks$ess_bulk, checks$ess_tail, Inf, na.rm = TRUE)

run_shortfalls <- function(run) {
  convergence_shortfalls(run$checks, run$sampler$divergences, nrow(run$draws))
}

enough_draws <- function(total) min(400, total / 10)

# Phrases for what is wrong with a run of `total` draws; none if it is good.
convergence_shortfalls <- function(checks, divergences, total) {
  rhat <- max(checks$rhat, 1, na.rm = TRUE)
  size <- smallest_size(checks)
  c(
    if (divergences > 0) fill_in("{divergences} transition{?s} diverged"),
    if (rhat > 1 + 4 / enough_draws(total)) paste("R-hat reaches", format_number(rhat, 4)),
    if (size < enough_draws(total)) sprintf("the effective sample size falls to %.0f", size)
  )
}

caution_unconverged <- function(run, horseshoe) {
  shortfalls <- run_shortfalls(run)
  if (length(shortfalls) > 0) {
    worst <- colnames(run$draws)[which.min(pmin(run$checks$ess_bulk, run$checks$ess_tail))]
    caution(
      "The draws may not represent the posterior: {shortfalls}.",
      i = if (length(worst) > 0) "The slowest parameter is {.var {worst}}.",
      i = if (identical(worst, "sigma")) {
        "Try a {.arg prior_aux} that vanishes at zero, such as {.fn prior_lognormal}."
      },
      i = if (horseshoe) {
        "Among near-copies of a column the horseshoe has many modes; {.fn prior_r2d2} has fewer."
      },
      i = "Use more informative priors, drop redundant predictors, or run for longer with
           {.code control = list(thin = {4 * run$sampler$thin})}."
    )
  }
}
