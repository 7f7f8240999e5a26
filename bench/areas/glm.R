# bayes_glm() and loo() against rstanarm, with 4 chains of 1,000 kept draws each.

# Both sides' draws are judged by the posterior package.
judge <- function(run, draws) {
  checks <- posterior::summarise_draws(draws, "rhat", "ess_bulk", "ess_tail")
  list(
    rate = min(as.double(checks$ess_bulk)) / run$seconds,
    accuracy = sprintf("R-hat %.3f, tail ESS %.0f", max(checks$rhat), min(checks$ess_tail))
  )
}

race <- function(
  workload,
  floor,
  aim,
  formula,
  data,
  family,
  nonzero = NULL,
  times = 5,
  short = FALSE
) {
  prior <- if (!is.null(nonzero)) prior_horseshoe(nonzero)
  ours <- timed(function() bayes_glm(formula, data, family, prior, seed = 1), times)
  arguments <- list(formula = formula, data = data, refresh = 0, seed = 1)
  if (short) {
    arguments[c("chains", "iter")] <- list(2, 240)
  }
  arguments$family <- if (family == "negbin") rstanarm::neg_binomial_2() else family
  if (!is.null(nonzero)) {
    # Our horseshoe's scales: rstanarm neither standardises the columns nor scales it for a logit.
    scales <- ours$value$priors$scales
    given <- ours$value$priors$coefficients[[2]]$prior$parameters
    columns <- names(coef(ours$value))[-1]
    arguments$data[columns] <- scale(data[columns])
    arguments$prior <- rstanarm::hs(
      global_scale = given$global_scale * if (scales$noise > 0) scales$noise else 1,
      slab_scale = given$slab_scale
    )
  }
  peer <- peer_result(timed(function() do.call(rstanarm::stan_glm, arguments)))
  mine <- judge(ours, posterior::as_draws(ours$value))
  theirs <- judge(peer, as.array(peer$value))
  accuracy <- sprintf("%s s: %s", signif(ours$seconds, 2), mine$accuracy)
  report(workload, "ESS/s", mine$rate, theirs$rate, floor, aim, accuracy, rate = TRUE)
  invisible(list(ours = ours$value, peer = peer$value))
}

invisible(suppressMessages(loadNamespace("rstanarm")))
utils::data("wells", package = "rstanarm", envir = environment())
utils::data("Sonar", package = "mlbench", envir = environment())
sonar <- data.frame(scale(Sonar[1:60]), Class = Sonar$Class)
body_fat <- outside_data("body_fat.csv")

fits <- race("bikes, negative binomial", 15, 50, count ~ ., bikes, "negbin")
ours <- timed(function() loo::loo(fits$ours), 5)
peer <- timed(function() loo::loo(fits$peer))
elpd <- sprintf("ELPD %.1f against %.1f", ours$value$estimates[1], peer$value$estimates[1])
report("loo() of that fit", "s", ours$seconds, peer$seconds, 10, 25, elpd)

race("bikes_hourly, negative binomial", 40, 200, count ~ ., bikes_hourly, "negbin")
race("wells, logistic", 10, 40, switch ~ ., wells, "binomial")
if (!is.null(body_fat)) {
  race("body fat, horseshoe", 25, 200, siri ~ ., body_fat, "gaussian", nonzero = 5)
}
race("Sonar, logistic horseshoe", 5, 20, Class ~ ., sonar, "binomial", nonzero = 5, times = 3)

# rstanarm would take half an hour for each of these, so it runs 2 chains of 120 + 120.
set.seed(1)
x <- matrix(rnorm(100 * 2000), 100)
wide <- data.frame(y = drop(x[, 1:5] %*% c(2, 2, -1.5, 1, 1)) + rnorm(100), x)
if (nzchar(Sys.getenv("BAYESIFT_BENCH_WIDE"))) {
  race("n = 100, p = 2,000, horseshoe", 5, 5, y ~ ., wide, "gaussian", 5, 1, TRUE)
  wide$y <- as.integer(wide$y > 0)
  race("the same, logistic", 5, 5, y ~ ., wide, "binomial", 5, 1, TRUE)
}
