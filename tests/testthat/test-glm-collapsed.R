test_that("the collapsed sampler agrees with NUTS, with weights, an offset or no intercept", {
  set.seed(1)
  rows <- data.frame(matrix(rnorm(24 * 6), 24) + rnorm(24) + 1, w = 1:2, o = runif(24))
  rows$y <- 3 + 2 * rows$X1 - 0.5 * rows$X2 + rows$o + rnorm(24)
  cases <- list(
    list(y ~ . - w - o, prior_horseshoe(2), NULL),
    list(y ~ 0 + . - w - o, prior_r2d2(), prior_uniform(0.5, 1.2)),
    list(y ~ . - w - o, prior_r2d2(), 2)
  )
  for (case in cases) {
    fit <- function(method) {
      control <- list(method = method)
      bayes_glm(
        case[[1]],
        rows,
        "gaussian",
        case[[2]],
        NULL,
        case[[3]],
        4,
        2500,
        weights = w,
        offset = o,
        control = control
      )
    }
    collapsed <- fit("auto")
    expect_identical(collapsed$sampler$method, "Collapsed Gibbs")
    actual <- tidy(collapsed, auxiliary = TRUE)
    expected <- tidy(fit("nuts"), auxiliary = TRUE)
    expect_near(actual$estimate, expected$estimate, 0.08 * expected$std.error + 1e-12)
    expect_near(actual$std.error, expected$std.error, 0.08 * expected$std.error + 1e-12)
  }
})

test_that("smooth, nearly collinear columns converge, and tiny noise falls back on NUTS", {
  set.seed(2)
  curves <- matrix(rnorm(60 * 4), 60) %*% t(poly(1:30, 4)) + rnorm(60) + rnorm(60 * 30, 0, 1e-3)
  rows <- data.frame(y = 5 * (curves[, 5] - curves[, 20]) + rnorm(60, 0, 0.1), curves)
  fit <- expect_silent(bayes_glm(y ~ ., rows, prior = prior_horseshoe(3)))
  expect_near(glance(fit)$sigma, 0.1, 0.03)

  precise <- transform(mtcars, mpg = 2 * wt + rnorm(32, 0, 1e-7))
  fit <- bayes_glm(mpg ~ wt + hp + qsec, precise, prior = prior_horseshoe(1))
  expect_identical(fit$sampler$method, "NUTS")
  expect_near(coef(fit), c(0, 2, 0, 0), 1e-5)
})
