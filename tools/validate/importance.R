# Does variable_importance() keep the real variables and no others, under every default?
#
#   Rscript tools/validate/importance.R
#
# It needs MASS and modeldata, and takes a few minutes.

library(bayesift)
source("tests/testthat/helper-bart.R")

failures <- 0
report <- function(label, value, passed) {
  cat(sprintf("%-4s %s: %s\n", if (passed) "ok" else "FAIL", label, toString(value)))
  failures <<- failures + !passed
}

normal_columns <- function(rows, columns) data.frame(matrix(rnorm(rows * columns), rows))

# The variables kept from the data that `simulate()` gives under each seed.
kept_from <- function(simulate, seeds, ...) {
  lapply(seeds, function(seed) {
    set.seed(seed)
    selected_terms(variable_importance(bayes_bart(y ~ ., simulate(), ..., seed = seed)))
  })
}

kept <- kept_from(function() cbind(normal_columns(300, 10), y = rnorm(300)), 1:10)
report("Pure noise, variables kept", lengths(kept), sum(lengths(kept) == 0) >= 8)

weak_effects <- function() {
  x <- normal_columns(600, 20)
  cbind(x, y = rbinom(600, 1, plogis(drop(as.matrix(x[1:5]) %*% c(1, 0.5, 0.5, 0.5, 0.5)))))
}
kept <- kept_from(weak_effects, 1:10, family = "binomial")
real <- vapply(kept, function(names) sum(names %in% paste0("X", 1:5)), 0)
report("Logistic, real variables kept of 5", real, mean(real) >= 4)
report("Logistic, noise variables kept of 15", lengths(kept) - real, mean(lengths(kept) - real) < 1)

rare_flag <- function() {
  x <- cbind(normal_columns(10000, 5), flag = sample(rep(0:1, c(9990, 10))))
  cbind(x, y = x$X1 + 65 * x$flag + rnorm(10000))
}
kept <- kept_from(rare_flag, 1)[[1]]
report("A flag in 10 of 10,000 rows", kept, identical(kept, c("flag", "X1")))

for (columns in c(10, 100, 1000)) {
  kept <- kept_from(function() friedman(1000, columns), 1, sparse = columns > 10)[[1]]
  report(sprintf("Friedman, %d variables", columns), kept, setequal(kept, paste0("x", 1:5)))
}

real_data <- list(
  Boston = list(medv ~ ., MASS::Boston),
  Ames = list(log(Sale_Price) ~ ., modeldata::ames)
)
for (name in names(real_data)) {
  fitting <- system.time(fit <- do.call(bayes_bart, c(real_data[[name]], seed = 1)))
  ranking <- system.time(importance <- tryCatch(variable_importance(fit), warning = identity))
  warned <- inherits(importance, "warning")
  outcome <- if (warned) {
    conditionMessage(importance)
  } else {
    sprintf(
      "keeps %d of %d, in %.1f times the fit's processor time",
      length(selected_terms(importance)),
      nrow(importance),
      ranking[[1]] / fitting[[1]]
    )
  }
  report(name, outcome, !warned)
}

quit(status = as.integer(failures > 0))
