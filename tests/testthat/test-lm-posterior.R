test_that("the reference posteriors with normal or flat priors agree", {
  reference <- outside_data("posteriordb", "reference.csv")
  for (case in Filter(function(case) case$name != "diamonds-diamonds", posteriordb_cases())) {
    fit <- bayes_lm(case$formula, case$data, case$prior, case$intercept, case$sigma)
    table <- tidy(fit, auxiliary = TRUE)
    expected <- reference[reference$posterior == case$name, ]
    expect_near(table$estimate, expected$mean, 4 * expected$sd / sqrt(10000))
    expect_near(table$std.error / expected$sd, 1, 0.06)
  }
})

test_that("normal, flat and conjugate blocks mix in one model", {
  data <- simulate_regression(6, 9, seed = 1)
  data$wide <- as.matrix(data[3:9])
  cov <- random_covariance(7, seed = 2)
  x <- model.matrix(y ~ x1 + x2 + wide, data)
  prior <- list(x1 = prior_flat(), x2 = prior_normal(1, 2), wide = prior_normal(-1, cov = cov))
  fit <- bayes_lm(y ~ x1 + x2 + wide, data, prior, prior_normal(3, 5), sigma = 0.5)
  precision <- diag(c(1 / 25, 0, 1 / 4, rep(0, 7)))
  precision[4:10, 4:10] <- solve(cov)
  expected <- solve(precision + 4 * crossprod(x))
  expect_equal(vcov(fit), expected)
  target <- precision %*% c(3, 0, 1, rep(-1, 7)) + 4 * crossprod(x, data$y)
  expect_equal(coef(fit), drop(expected %*% target))

  # A prior that pins sigma at 0.5 makes a conjugate variance of 16 a plain one of 4.
  prior$x2 <- prior_conjugate(1, 16, shape = 1e8, rate = 0.25e8)
  pinned <- bayes_lm(y ~ x1 + x2 + wide, data, prior, prior_normal(3, 5))
  expect_equal(tidy(pinned), tidy(fit), tolerance = 1e-6)
})

test_that("exact_draws() gives the draws of bayes_lm()", {
  fit <- bayes_lm(y ~ ., simulate_regression(10, 30, seed = 3), draws = 50, seed = 4)
  expect_identical(exact_draws(fit$design, model_rows(fit), fit$priors, 50, 4), as.matrix(fit))
})
