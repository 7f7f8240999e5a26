# Compares select_terms() with projpred, from the same rstanarm fits. projpred leaves a row out of
# the reference but not out of the projection, so its scores must agree with ours for the full
# model, and may only be higher for the others. selection-honesty.R judges those on fresh rows.
#
#   Rscript tools/validate/selection-projpred.R [gaussian] [binomial] [poisson] [pointwise]

library(bayesift)

simulate_rows <- function(family, rows, slopes) {
  set.seed(1)
  data <- data.frame(matrix(rnorm(rows * length(slopes)), rows) + 0.5 * rnorm(rows))
  eta <- drop(as.matrix(data) %*% slopes)
  data$y <- switch(
    family,
    gaussian = rnorm(rows, eta),
    binomial = rbinom(rows, 1, plogis(2 * eta)),
    poisson = rpois(rows, exp(eta))
  )
  data
}

fit_peer <- function(family, data, ...) {
  do.call(rstanarm::stan_glm, list(y ~ ., family, data, refresh = 0, seed = 1, ...))
}

pointwise_scores <- function(peer) sapply(peer$summaries$sub, `[[`, "lppd")

compare_paths <- function(family) {
  fit <- fit_peer(family, simulate_rows(family, 200, c(0.2, -0.8, 0, 0.5, 0.35)))
  ours <- as.data.frame(select_terms(fit, validate = "none"))
  peer <- projpred::cv_varsel(
    fit,
    method = "forward",
    validate_search = FALSE,
    verbose = FALSE,
    seed = 1
  )
  gaps <- colSums(pointwise_scores(peer)) - ours$elpd
  same <- identical(ours$term[-1], projpred::solution_terms(peer))
  cat(sprintf("%s: same order %s, ELPD higher by %s\n", family, same, toString(round(gaps, 2))))
  same && all(gaps > -1) && abs(gaps[length(gaps)]) < 1
}

# Both sides project the same draws, and aim their searches at one cluster.
compare_pointwise <- function() {
  fit <- fit_peer(
    "gaussian",
    simulate_rows("gaussian", 25, c(0.6, 0.6, 0)),
    chains = 1,
    iter = 1400,
    warmup = 1000
  )
  ours <- suppressWarnings(select_terms(fit, validate = "loo"))
  peer <- projpred::cv_varsel(fit, method = "forward", nclusters = 1, verbose = FALSE, seed = 1)
  gaps <- pointwise_scores(peer) - ours$scores$elpd[, 1:4]
  cat(sprintf(
    "pointwise: largest gap in the full model %.4f, ELPD higher by %s\n",
    max(abs(gaps[, 4])),
    toString(round(colSums(gaps), 2))
  ))
  max(abs(gaps[, 4])) < 0.05 && all(colSums(gaps) > -0.5)
}

chosen <- commandArgs(trailingOnly = TRUE)
if (length(chosen) == 0) {
  chosen <- c("gaussian", "binomial", "poisson", "pointwise")
}
compare <- function(name) if (name == "pointwise") compare_pointwise() else compare_paths(name)
stopifnot(vapply(chosen, compare, TRUE))
