flat_fit <- function(formula, rows, family = "gaussian", ...) {
  bayes_glm(formula, rows, family, prior_flat(), prior_flat(), ..., seed = 1)
}

test_that("separation under a flat prior is an error that names the coefficient", {
  complete <- data.frame(x = c(-3:-1, 1:3), z = c(1, 0, 2, 1, 0, 2), y = rep(0:1, each = 3))
  expect_refusal(flat_fit(y ~ x + z, complete, "binomial"), "separation.*`x`")
  expect_refusal(flat_fit(y ~ x, complete, binomial("probit")), "separation")
  partial <- data.frame(
    g = gl(3, 4, labels = letters[1:3]),
    y = c(0, 1, 1, 0, 1, 0, 1, 1, 0, 0, 0, 0)
  )
  expect_refusal(flat_fit(y ~ g, partial, "binomial"), "separation.*`gc` can")
  expect_refusal(flat_fit(y ~ g, partial, "poisson"), "separation.*`gc` can")
  for (prior in list(NULL, prior_cauchy(0, 2.5))) {
    fit <- expect_silent(bayes_glm(y ~ x, complete, "binomial", prior, seed = 1))
    expect_gt(confint(fit)["x", 1], 0)
  }
})

test_that("overlapping classes under a flat prior are accepted", {
  expect_silent(flat_fit(am ~ wt, mtcars, "binomial"))
  expect_silent(flat_fit(count ~ spray, InsectSprays, "poisson"))
})

test_that("other improper posteriors name their cause", {
  expect_refusal(flat_fit(mpg ~ wt + I(2 * wt), mtcars), "2 \\* wt.*collinear")
  expect_refusal(flat_fit(carb ~ ., mtcars[1:6, ], "poisson"), "more coefficients than rows")
  expect_refusal(
    bayes_glm(carb ~ wt, mtcars, "negbin", prior_aux = prior_flat()),
    "improper.*shape"
  )
  expect_refusal(flat_fit(mpg ~ wt, mtcars, prior_only = TRUE), "proper priors.*wt")
})
