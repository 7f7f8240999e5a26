source("../testthat/helper-data.R", local = TRUE)

# Only `a` matters. `z` is positive, `k` counts successes in `n` trials, and `t` is an exposure.
peer_rows <- function(size = 60) {
  withr::local_seed(1)
  rows <- data.frame(a = rnorm(size), b = rnorm(size), g = gl(3, 1, size), t = runif(size, 1, 2))
  rows$n <- 5L
  rows$k <- rbinom(size, 5, plogis(rows$a))
  rows$w <- rep_len(1:2, size)
  rows$z <- rgamma(size, 3, 3 / exp(rows$a))
  rows$y <- rnorm(size, 2 * rows$a)
  rows$class <- factor(rows$k > 2, labels = c("low", "high"))
  rows
}

# rstanarm and brms multiply a row's log density by its weight.
expect_same_model <- function(fit, weights = 1) {
  ours <- t(t(log_density(as_reference(fit))) * weights)
  expect_equal(ours, rstantools::log_lik(fit), ignore_attr = TRUE, tolerance = 1e-6)
}

# loo_compare() warns if it takes the responses to differ.
expect_comparable <- function(ours, theirs, score = loo::loo) {
  scores <- suppressMessages(suppressWarnings(list(score(ours), score(theirs))))
  expect_silent(loo::loo_compare(scores))
}

# The ELPD of each row from two folds of alternate rows. The runs are too short to please Stan.
two_fold_elpd <- function(fit) {
  reference <- as_reference(fit)
  folds <- rep_len(1:2, nobs(reference))
  suppressWarnings(loo::kfold(reference, folds = folds, seed = 1))$pointwise[, "elpd_kfold"]
}
