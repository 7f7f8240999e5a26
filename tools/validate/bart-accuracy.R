# The default bayes_bart() against dbarts (200 trees, 4 chains of 1,000 + 1,000) on held-out rows,
# and how often variable_importance() finds Friedman's five variables.
#
#   Rscript tools/validate/bart-accuracy.R [friedman_small] [friedman_large] [real] [importance]

library(bayesift)
source("tests/testthat/helper-bart.R")

# `truth` is what the predictions at `test` should be.
compare <- function(name, train, test, truth = test$y) {
  ours <- predict(bayes_bart(y ~ ., train, seed = 1), test, level = 0.9)
  x <- names(train) != "y"
  peer <- dbarts::bart(train[x], train$y, test[x], nchain = 4, nskip = 1000, verbose = FALSE)
  rmse <- function(estimate) sqrt(mean((estimate - truth)^2))
  cat(sprintf("%s: RMSE %.3f, dbarts %.3f\n", name, rmse(ours$estimate), rmse(peer$yhat.test.mean)))
  invisible(mean(ours$lower < truth & truth < ours$upper))
}

compare_friedman <- function(n) {
  test <- friedman(1000)
  coverage <- compare(paste("Friedman, n =", n), friedman(n), test, attr(test, "f"))
  cat("  90% intervals cover", coverage, "\n")
}

compare_halves <- function(name, data, response) {
  names(data)[names(data) == response] <- "y"
  half <- sample(nrow(data), nrow(data) / 2)
  compare(name, data[half, ], data[-half, ])
}

count_successes <- function(p) {
  found <- replicate(10, {
    fit <- bayes_bart(y ~ ., friedman(1000, p), sparse = p > 10)
    setequal(selected_terms(variable_importance(fit)), paste0("x", 1:5))
  })
  cat("p =", p, ": exactly the true five in", sum(found), "of 10\n")
}

checks <- list(
  friedman_small = function() compare_friedman(1000),
  friedman_large = function() compare_friedman(10000),
  real = function() {
    compare_halves("Boston housing", MASS::Boston, "medv")
    compare_halves("Fiji earthquakes", datasets::quakes, "mag")
    compare_halves("Ames houses", transform(houses, price = log(price)), "price")
  },
  importance = function() lapply(c(10, 100), count_successes)
)
chosen <- commandArgs(trailingOnly = TRUE)
for (check in checks[if (length(chosen) > 0) chosen else names(checks)]) {
  set.seed(1)
  check()
}
