# How the core runs: threads, progress, seeds and future workers.

# The progress bar appears once a call has run for a second, at an interactive prompt only, and
# closes when the frame `env` exits.
new_executor <- function(cores, label = "Working", env = parent.frame()) {
  force(env)
  started <- Sys.time()
  bar <- NULL
  report <- function(share) {
    if (!rlang::is_interactive() || Sys.time() < started + 1) {
      return()
    }
    bar <<- bar %||% cli::cli_progress_bar(label, total = 1000, current = FALSE, .envir = env)
    cli::cli_progress_update(id = bar, set = min(floor(1000 * share), 999), force = TRUE)
  }
  list(threads = min(check_whole(cores, min = 1), 256L), report = report)
}

default_cores <- function() getOption("mc.cores", 2)

# A given seed leaves R's own stream alone; without one, a seed is drawn from that stream.
resolve_seed <- function(seed) {
  if (is.null(seed)) {
    return(sample.int(.Machine$integer.max, 1))
  }
  check_whole(seed, min = -.Machine$integer.max)
}

# Calls run(tasks, ...) on all the tasks here or, under a parallel `future` plan, on a share of
# them on each worker. Returns a list of the results, in order. `run` must be a package function
# whose result for a task does not depend on the other tasks.
across_workers <- function(tasks, run, ...) {
  workers <- if (isNamespaceLoaded("future")) min(future::nbrOfWorkers(), length(tasks)) else 1
  if (workers <= 1) {
    return(list(run(tasks, ...)))
  }
  shares <- split(tasks, ceiling(seq_along(tasks) * workers / length(tasks)))
  futures <- lapply(unname(shares), function(share) {
    arguments <- list(share, ...)
    future::future(
      do.call(run, arguments, quote = TRUE),
      globals = list(run = run, arguments = arguments),
      packages = "bayesift",
      seed = NULL
    )
  })
  future::value(futures)
}

# Runs R code that is random under `seed`, whatever the user's generator, and leaves theirs alone.
with_own_seed <- function(seed, code) {
  withr::with_seed(
    seed,
    code,
    .rng_kind = "Mersenne-Twister",
    .rng_normal_kind = "Inversion",
    .rng_sample_kind = "Rejection"
  )
}
