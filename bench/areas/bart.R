# BART against dbarts, with the same trees, chains and sweeps. Takes about five minutes.
source("tests/testthat/helper-bart.R", local = TRUE)

ours <- function(formula, data, sweeps, chains = 1, ...) {
  bayes_bart(
    formula,
    data,
    chains = chains,
    draws = sweeps,
    warmup = sweeps,
    thin = 1,
    seed = 1,
    ...
  )
}

theirs <- function(x, y, sweeps, chains = 1, trees = 200, ...) {
  dbarts::bart(
    as.matrix(x),
    y,
    ntree = trees,
    ndpost = sweeps,
    nskip = sweeps,
    nchain = chains,
    keeptrainfits = FALSE,
    verbose = FALSE,
    seed = 1,
    ...
  )
}

# Both sides predict 100 test rows within the time. With 100,000 rows neither has settled by the end
# of so short a run.
fit_friedman <- function(n, sweeps, chains) {
  set.seed(n)
  train <- friedman(n)
  test <- friedman(100)
  x_test <- as.matrix(test[1:10])
  runs <- list(
    timed(function() predict_draws(ours(y ~ ., train, sweeps, chains), test)),
    peer_result(timed(function() {
      theirs(train[1:10], train$y, sweeps, chains, x.test = x_test)$yhat.test
    }))
  )
  measure <- function(run) {
    ess <- apply(run$value, 2, function(f) posterior::ess_bulk(matrix(f, ncol = chains)))
    c(
      ns = 1e9 * run$seconds / (n * 200 * 2 * sweeps * chains),
      rate = stats::median(ess) / run$seconds,
      rmse = sqrt(mean((colMeans(run$value) - attr(test, "f"))^2))
    )
  }
  a <- measure(runs[[1]])
  b <- measure(runs[[2]])
  workload <- sprintf("BART, Friedman, n = %g", n)
  accuracy <- sprintf("RMSE %.3f against %.3f", a[["rmse"]], b[["rmse"]])
  report(workload, "ns a row, tree and sweep", a[["ns"]], b[["ns"]], 8, 20, accuracy)
  report(workload, "median ESS/s", a[["rate"]], b[["rate"]], 8, 20, rate = TRUE)
}

fit_bikes <- function() {
  report(
    "BART, bikes, negative binomial",
    "s",
    timed(function() ours(count ~ ., bikes, 1000, 2, family = "negbin", trees = 50), 3)$seconds,
    timed(function() theirs(bikes[1:6], log(bikes$count), 1000, 2, trees = 50), 3)$seconds,
    1,
    3
  )
}

use_fit <- function() {
  set.seed(1)
  train <- friedman(1000)
  test <- friedman(1000)[1:10]
  fit <- ours(y ~ ., train, 1000)
  peer <- theirs(train[1:10], train$y, 1000, keeptrees = TRUE)
  report(
    "BART prediction",
    "s",
    timed(function() predict_draws(fit, test), 5)$seconds,
    timed(function() stats::predict(peer, as.matrix(test)))$seconds,
    10,
    30
  )
  grid <- seq(0.05, 0.95, length.out = 11)
  report(
    "Partial dependence",
    "s",
    timed(function() partial_dependence(fit, c("x1", "x2"), grid = grid), 3)$seconds,
    timed(function() dbarts::pdbart(peer, xind = 1:2, levs = list(grid, grid), pl = FALSE))$seconds,
    50,
    300
  )
}

# The default call, with no peer: against the size limit, and importance against the fit.
use_defaults <- function(p, methods) {
  set.seed(1)
  train <- friedman(1000, p)
  run <- timed(function() bayes_bart(y ~ ., train, sparse = p > 10, seed = 1))
  for (method in methods) {
    seconds <- timed(function() variable_importance(run$value, method))$seconds
    report(
      sprintf("Importance by %s, p = %d, against the fit", method, p),
      "s",
      seconds,
      run$seconds,
      1,
      1
    )
  }
  file <- withr::local_tempfile()
  saveRDS(run$value, file)
  report(sprintf("Saved fit, p = %d, against the limit", p), "MB", file.size(file) / 1e6, 15, 1, 1)
}

fit_friedman(1e3, 1000, 4)
fit_friedman(1e4, 1000, 2)
fit_friedman(1e5, 250, 2)
fit_bikes()
use_fit()
use_defaults(10, c("inclusion", "backward", "inclusion_backward"))
use_defaults(100, "inclusion")
