test_that("a custom prior equal to a built-in one gives the same posterior", {
  fit <- function(prior, prior_aux) {
    tidy(
      bayes_glm(mpg ~ wt, mtcars, prior = prior, prior_aux = prior_aux, seed = 1),
      auxiliary = TRUE
    )
  }
  expected <- fit(prior_normal(-2, 0.5), prior_gamma(20, 5))
  for (gradient in list(NULL, function(x) -(x + 2) / 0.25)) {
    slope <- prior_custom(function(x) dnorm(x, -2, 0.5, log = TRUE), gradient)
    actual <- fit(slope, prior_custom(function(x) dgamma(x, 20, 5, log = TRUE)))
    expect_near(actual$estimate, expected$estimate, 0.1 * expected$std.error)
    expect_near(actual$std.error, expected$std.error, 0.08 * expected$std.error)
  }
})

test_that("a density that fails gives a clear error", {
  fit <- function(...) bayes_glm(mpg ~ wt, mtcars, prior = prior_custom(...), seed = 1)
  expect_refusal(fit(function(x) stop("my {fault}")), "log_density.*failed at")
  error <- expect_refusal(fit(function(x) NaN), "gave NaN")
  expect_identical(conditionCall(error)[[1]], quote(bayes_glm))
  expect_refusal(fit(function(x) if (x < -5.5) NaN else 0), "gave NaN at -")
  expect_refusal(fit(function(x) c(1, 2)), "not a number")
  expect_refusal(fit(function(x) 0, function(x) "a"), "gradient")
  expect_error(fit(function(x) dunif(x, 1, 2, log = TRUE)), "lower.*upper")
  expect_refusal(prior_custom("dnorm"), "log_density")
})
