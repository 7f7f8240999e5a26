# Checks that as_reference() reads rstanarm and brms fits exactly, and refuses what it can't read.
#
#   Rscript tools/validate/reference-stan.R [rstanarm] [brms]
#
# The brms part compiles two Stan programs.

library(bayesift)
library(testthat)

set.seed(1)
rows <- data.frame(a = rnorm(60), b = rnorm(60), g = gl(3, 1, 60), t = runif(60, 1, 2), n = 5)
rows$k <- rbinom(60, 5, plogis(rows$a))
rows$w <- rep(1:2, 30)
rows$z <- rgamma(60, 3, 3 / exp(rows$a))
rows$class <- factor(rows$k > 2, labels = c("low", "high"))

# Both packages multiply a row's log density by its weight.
expect_same_model <- function(fit, weights = 1) {
  ours <- t(t(log_density(as_reference(fit))) * weights)
  expect_equal(ours, rstantools::log_lik(fit), ignore_attr = TRUE, tolerance = 1e-6)
}

expect_refused <- function(fit, pattern) {
  expect_error(select_terms(fit), pattern, class = "bayesift_error")
}

check_rstanarm <- function() {
  quick <- function(...) {
    call <- match.call(rstanarm::stan_glm)
    call[[1]] <- quote(rstanarm::stan_glm)
    call[c("data", "chains", "iter", "refresh")] <- list(quote(rows), 2, 400, 0)
    suppressWarnings(eval(call, globalenv()))
  }
  expect_same_model(quick(z ~ poly(a, 2) * g, weights = w), rows$w)
  expect_same_model(quick(z ~ 0 + a, family = Gamma("log")))
  expect_same_model(quick(class ~ a + b, family = binomial("probit")))
  expect_same_model(quick(cbind(k, n - k) ~ a + b, family = binomial()))
  expect_same_model(quick(k ~ a, family = poisson(), offset = log(t)))
  expect_same_model(quick(k ~ a + g, family = poisson(), subset = rows$b > -1))
  counts <- quick(k ~ a + b + offset(log(t)), family = rstanarm::neg_binomial_2())
  expect_same_model(counts)
  by_folds <- suppressWarnings(as.data.frame(select_terms(counts, folds = 5, seed = 1)))
  expect_lt(max(abs(by_folds$elpd - as.data.frame(select_terms(counts))$elpd)), 2)

  expect_refused(quick(z ~ a, family = Gamma("inverse")), "inverse link")
  expect_refused(quick(z ~ a, prior_PD = TRUE), "prior only")
  expect_refused(quick(z ~ g, contrasts = list(g = "contr.sum")), "contrasts")
  expect_refused(
    rstanarm::stan_glm(z ~ a, data = rows, algorithm = "optimizing", refresh = 0),
    "MCMC"
  )
  mixed <- suppressWarnings(rstanarm::stan_glmer(z ~ a + (1 | g), rows, iter = 50, refresh = 0))
  expect_refused(mixed, "stan_glmer")
}

check_brms <- function() {
  unfitted <- function(formula, ...) brms::brm(formula, rows, ..., empty = TRUE)
  expect_refused(unfitted(z ~ a + (1 | g)), "group-level")
  expect_refused(unfitted(z ~ s(a)), "smooth")
  expect_refused(unfitted(z | trunc(lb = 0) ~ a), "special terms|trunc")
  expect_refused(unfitted(brms::bf(z ~ a, sigma ~ b)), "distributional")
  expect_refused(unfitted(z ~ a, family = brms::lognormal()), "lognormal")

  quick <- function(...) brms::brm(..., data = rows, chains = 2, iter = 600, refresh = 0)
  expect_same_model(quick(z | weights(w) ~ a * g + offset(t), family = brms::student()), rows$w)
  shares <- quick(k | trials(n) ~ a + b, family = binomial())
  expect_same_model(shares)
  expect_equal(selected_terms(select_terms(shares, folds = 3, seed = 1)), "a")
}

chosen <- commandArgs(trailingOnly = TRUE)
checks <- list(rstanarm = check_rstanarm, brms = check_brms)
for (name in if (length(chosen) > 0) chosen else names(checks)) {
  test_that(name, {
    checks[[name]]()
  })
}
