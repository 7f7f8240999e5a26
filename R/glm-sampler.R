# Runs a GLM's chains, and mends a run that falls short.
#
# A run is list(draws, sampler, checks). Its `sampler` says how the draws were made: `method`,
# `thin`, `acceptance`, `divergences`, `saturations`, `bfmi`, `evaluations` and `modes`. Its
# `attempts` has a line on each earlier run that was set aside or lengthened.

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
    method = check_choice(control$method, c("auto", "nuts"), "control$method"),
    acceptance = if (!is.null(control$acceptance)) check_number(control$acceptance, 0, 1),
    max_depth = check_whole(control$max_depth, 1, 15),
    thin = if (!is.null(control$thin)) check_whole(control$thin, 1, 1e4)
  )
}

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
  run_until_good(input, core, settings, usable_threads(priors, cores))
}

# A custom prior calls R, which only the calling thread may do.
usable_threads <- function(priors, cores) if (has_prior(priors, "custom")) 1 else cores

run_until_good <- function(input, core, settings, threads) {
  run <- run_glm(input, core, settings$chains, threads)
  core$independence <- FALSE
  # A good proposal gives nearly independent draws; one that sticks has missed a tail.
  if (
    startsWith(run$sampler$method, "Independence") &&
      smallest_size(run$checks) < 0.45 * nrow(run$draws)
  ) {
    run <- run_glm(input, core, settings$chains, threads, run, "its proposal stuck")
  }
  # Density evaluations that a further run may take: at most about a minute's worth on one core.
  budget <- min(1e7, 3e11 / length(input$x))
  for (retry in seq_len(settings$retries)) {
    room <- budget / run$sampler$evaluations
    shortfalls <- run_shortfalls(run, mendable = TRUE)
    if (length(shortfalls) == 0 || retry > 1 && room < 1) {
      break
    }
    core <- next_run_settings(core, run, room)
    continued <- run$sampler$divergences == 0
    run <- run_glm(input, core, settings$chains, threads, run, shortfalls, continued)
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

# An `earlier` run had these `faults`. If it is `continued`, its chains, thinned to match, stand at
# the start of the new ones.
run_glm <- function(input, core, chains, cores, earlier = NULL, faults = NULL, continued = FALSE) {
  chain_of <- rep(seq_len(chains), each = core$draws)
  kept <- if (continued) {
    rep(seq_len(core$draws) %% (core$thin / earlier$sampler$thin) == 0, chains)
  }
  core$draws <- core$draws - sum(kept) / chains
  parts <- across_workers(seq_len(chains), run_glm_chains, input, core, cores)
  gather <- function(name) unlist(lapply(parts, `[[`, name))
  draws <- printed_coefficients(do.call(rbind, lapply(parts, `[[`, "draws")), input$links)
  draws <- rbind(earlier$draws[kept, , drop = FALSE], draws)
  draws <- draws[order(c(chain_of[kept], rep(seq_len(chains), each = core$draws))), , drop = FALSE]
  colnames(draws) <- parameter_names(colnames(input$x), input$family)
  masses <- exp(parts[[1]]$mode_log_masses - parts[[1]]$mode_log_masses[1])
  list(
    draws = draws,
    sampler = list(
      method = parts[[1]]$method,
      thin = core$thin,
      acceptance = core$acceptance,
      divergences = sum(gather("divergences")),
      saturations = sum(gather("saturations")),
      bfmi = min(gather("bfmi")),
      evaluations = sum(if (continued) earlier$sampler$evaluations, gather("evaluations")),
      modes = list(
        unsought = core$unsought_modes,
        masses = masses / sum(masses),
        complete = parts[[1]]$has_all_modes,
        switches = sum(gather("switches")),
        lighter_visits = mean(gather("lighter_visits"))
      ),
      attempts = c(earlier$sampler$attempts, describe_attempt(earlier$sampler, faults, continued))
    ),
    checks = sampled_checks(draws, chains, input$fixed, cores)
  )
}

run_glm_chains <- function(chains, input, core, cores) {
  cpp_sample_glm(input, c(core, list(chains = chains)), new_executor(cores, "Sampling"))
}

# `room` is how many times the last run's work fits in the budget.
next_run_settings <- function(core, run, room) {
  core$seed <- core$seed + 2^32
  core$warmup <- min(2 * core$warmup, max(core$warmup, 1000))
  if (run$sampler$divergences > 0) {
    if (core$may_slice && length(run$sampler$modes$masses) <= 1) {
      # A slice step costs about a quarter of a trajectory, and moves less far.
      return(replace(core, c("slice", "thin"), list(TRUE, 6 * core$thin)))
    }
    core$acceptance <- 1 - (1 - core$acceptance) / 5
  }
  run$sampler$divergences <- 0
  if (length(run_shortfalls(run, mendable = TRUE)) > 0) {
    # Aim well past the bar, since the worst of many parameters must clear it.
    wanted <- ceiling(2 * enough_draws(nrow(run$draws)) / smallest_size(run$checks))
    core$thin <- core$thin * max(min(wanted, floor(room) + 1, 8), 2)
  }
  core
}
