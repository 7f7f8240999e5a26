sampler_lines <- function(fit) paste(summary(fit)$sections$Sampler, collapse = " ")

test_that("a run whose diagnostics can't be computed is not called good", {
  expect_warning(fit <- bayes_glm(mpg ~ wt, mtcars, draws = 4, warmup = 0), "can't be computed")
  expect_match(sampler_lines(fit), "Not to be trusted")
  expect_no_match(sampler_lines(fit), "good")
  fixed <- expect_silent(bayes_glm(mpg ~ wt, mtcars, prior_aux = 3, seed = 1))
  expect_match(sampler_lines(fixed), "are good")
})

test_that("a short run is never called good, and its R-hat has a bar", {
  short <- suppressWarnings(bayes_glm(mpg ~ wt, mtcars, chains = 2, draws = 100, seed = 1))
  expect_match(sampler_lines(short), "too short to vouch for")
  short$draws[1:100, "wt"] <- short$draws[1:100, "wt"] + 0.5
  expect_match(sampler_lines(short), "R-hat reaches 1\\.[12]")
})

test_that("the summary lists every attempt, and trajectories that were cut short", {
  fit <- function(...) {
    bayes_glm(am ~ wt + qsec, mtcars, "binomial", seed = 1, control = list(method = "nuts", ...))
  }
  first <- suppressWarnings(fit(acceptance = 0.2, retries = 0))
  expect_match(
    sampler_lines(fit(acceptance = 0.2)),
    sprintf("Attempt 1: NUTS at acceptance 0.2 was set aside: %d trans", first$sampler$divergences)
  )
  expect_match(sampler_lines(fit()), " 0 trajectories reached the maximum tree depth.*E-BFMI is")
  stunted <- fit(max_depth = 1, acceptance = 0.99)
  expect_match(sampler_lines(stunted), "[1-9][0-9]{3,} trajectories.*was lengthened")
})
