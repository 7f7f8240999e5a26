test_that("maximum-likelihood estimates equal glm()'s", {
  set.seed(1)
  for (name in c("logit", "probit", "cloglog", "poisson", "gamma", "gaussian")) {
    truth <- family_truths[[name]]
    rows <- family_rows(truth, 60)
    family <- if (name == "gamma") Gamma("log") else truth$family
    expected <- coef(glm(y ~ x + z, family, rows, control = list(epsilon = 1e-14, maxit = 200)))
    actual <- point_estimates(bayes_glm(y ~ x + z, rows, family, draws = 100))$mle
    expect_near(actual[1:3], expected, 1e-5)
  }
  skip_if_not_installed("MASS")
  peer <- MASS::glm.nb(count ~ ., bikes)
  actual <- point_estimates(bayes_glm(count ~ ., bikes, "negbin", seed = 1))$mle
  expect_near(actual, c(coef(peer), peer$theta), 1e-4)
})

test_that("the mode under a Laplace prior is the lasso, and under bounds stays within them", {
  x <- poly(1:40, 3) * 5
  set.seed(2)
  rows <- data.frame(y = drop(x %*% c(2, 0.05, -1)) + rnorm(40, 0, 0.3), unclass(x))
  least <- unname(coef(lm(y ~ 0 + ., rows)))
  mode <- function(prior) {
    point_estimates(bayes_glm(y ~ 0 + ., rows, prior = prior, prior_aux = 1))$map[1:3]
  }
  expect_near(mode(prior_laplace(0, 0.1)), sign(least) * pmax(abs(least) - 10 / 25, 0), 1e-5)
  expect_near(mode(prior_uniform(-0.5, 1)), pmin(pmax(least, -0.5), 1), 1e-5)
})

test_that("the mode equals bayes_lm()'s, and is NA where none exists", {
  expect_equal(
    point_estimates(bayes_glm(mpg ~ wt, mtcars, prior = prior_normal(0, 1), seed = 1))[1:3],
    point_estimates(bayes_lm(mpg ~ wt, mtcars, prior = prior_normal(0, 1)))[1:3],
    tolerance = 1e-6
  )
  estimates <- point_estimates(bayes_glm(I(wt > 3) ~ wt, mtcars, "binomial", seed = 1))
  expect_true(all(is.na(estimates$mle), is.finite(estimates$map)))
  shrunk <- bayes_glm(mpg ~ ., mtcars, prior = prior_horseshoe(), seed = 1)
  expect_true(all(is.na(point_estimates(shrunk)$map)))
})

test_that("a factor with many levels, whose columns are stored sparsely, gives glm()'s answer", {
  formula <- count ~ factor(hour) * temperature + factor(month)
  peer <- glm(formula, poisson, bikes, control = list(epsilon = 1e-12))
  for (method in c("auto", "nuts")) {
    fit <- bayes_glm(
      formula,
      bikes,
      "poisson",
      draws = 250,
      seed = 1,
      control = list(method = method)
    )
    expect_near(coef(fit), coef(peer), 0.25 * sqrt(diag(vcov(peer))))
  }
  expect_near(point_estimates(fit)$mle, coef(peer), 1e-5)
})
