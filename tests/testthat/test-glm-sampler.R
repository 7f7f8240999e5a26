test_that("a run with divergences is repeated with smaller steps", {
  reckless <- list(method = "nuts", acceptance = 0.2)
  fit <- function(...) {
    bayes_glm(am ~ wt + qsec, mtcars, "binomial", seed = 1, control = c(reckless, ...))
  }
  expect_warning(first <- fit(retries = 0), "diverged.*\n.*\n.*informative priors")
  expect_output(print(summary(first)), "Not to be trusted yet")
  expect_identical(expect_silent(fit())$sampler$divergences, 0)
})

test_that("a run with too few effective draws goes on, and is thinned", {
  slow <- list(method = "nuts", max_depth = 1, acceptance = 0.95)
  fit <- expect_silent(bayes_glm(mpg ~ wt + hp, mtcars, seed = 1, control = slow))
  expect_gt(fit$sampler$thin, 1)
  first <- suppressWarnings(update(fit, control = c(slow, retries = 0)))
  expect_true(all(as.matrix(fit)[1001:1010, 1] %in% as.matrix(first)[1001:2000, 1]))
  table <- summary(fit)$parameters
  expect_identical(nrow(as.matrix(fit)), 4000L)
  expect_true(all(table$rhat <= 1.01, table$ess_bulk >= 400, table$ess_tail >= 400))
})

test_that("one and two cores give identical draws by every route", {
  for (prior in list(NULL, prior_horseshoe(2))) {
    for (rows in list(bikes, bikes[1:12, ])) {
      fit <- function(cores) {
        bayes_glm(count ~ ., rows, "negbin", prior, draws = 200, seed = 1, cores = cores)
      }
      allow_confounding(expect_identical(as.matrix(fit(1)), as.matrix(fit(2))))
    }
  }
})

test_that("the horseshoe finds a few effects among more columns than rows", {
  set.seed(1)
  x <- matrix(rnorm(50 * 150), 50)
  rows <- data.frame(y = 3 * x[, 1] - 2 * x[, 2] + rnorm(50), x)
  slopes <- coef(expect_silent(bayes_glm(y ~ ., rows, prior = prior_horseshoe(3), draws = 250)))[-1]
  expect_near(slopes, c(3, -2, numeric(148)), 0.5)
})
