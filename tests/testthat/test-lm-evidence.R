test_that("the marginal likelihood with known noise is a normal density", {
  data <- simulate_regression(15, 2, seed = 1)
  cov <- random_covariance(3, seed = 2)
  fit <- bayes_lm(y ~ ., data, prior_normal(1:3, cov = cov), sigma = 0.8)
  expected <- textbook_posterior(model.matrix(y ~ ., data), data$y, 1:3, cov, 0.8)
  expect_equal(log_marginal_likelihood(fit), expected$log_density, tolerance = 1e-12)
  expect_refusal(log_marginal_likelihood(bayes_lm(y ~ ., data, prior_flat())), "`x1` and `x2`")
  expect_refusal(log_marginal_likelihood(bayes_lm(y ~ ., data, prior_aux = prior_flat())), "sigma")
})

test_that("maximising the evidence reaches the fixed point of its two precisions", {
  data <- simulate_regression(40, 5, seed = 3)
  x <- model.matrix(y ~ ., data)
  alpha <- beta <- 1
  for (round in 1:200) {
    cov <- solve(diag(alpha, 6) + beta * crossprod(x))
    mean <- drop(beta * cov %*% crossprod(x, data$y))
    determined <- 6 - alpha * sum(diag(cov))
    alpha <- determined / sum(mean^2)
    beta <- (40 - determined) / sum((data$y - x %*% mean)^2)
  }
  prior <- prior_normal(0, cov = diag(6))
  fit <- bayes_lm(y ~ ., data, prior, evidence = TRUE)
  expect_equal(coef(fit), mean, tolerance = 1e-6)
  expect_equal(glance(fit)$sigma, 1 / sqrt(beta), tolerance = 1e-6)
  expect_output(print(summary(fit)), "width and sigma maximise")
  updated <- add_observations(bayes_lm(y ~ ., data[1:20, ], prior, evidence = TRUE), data[21:40, ])
  expect_same_exact_fit(updated, fit, tolerance = 1e-5)
  unrelated <- transform(data, y = residuals(lm(y ~ ., data)))
  expect_warning(bayes_lm(y ~ ., unrelated, evidence = TRUE), "held at their prior means")
  expect_refusal(bayes_lm(y ~ ., data, prior_flat(), evidence = TRUE), "normal prior")
})
