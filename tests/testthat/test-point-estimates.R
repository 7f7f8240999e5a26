test_that("the MLE is least squares and the MAP is the joint mode", {
  data <- transform(simulate_regression(15, 2, seed = 1), x3 = x1 + x2)
  x <- model.matrix(y ~ ., data)
  fit <- allow_confounding(
    bayes_lm(y ~ ., data, prior_normal(0, 0.5), prior_normal(0, 2), prior_exponential(1))
  )
  table <- point_estimates(fit)
  classical <- lm(y ~ ., data)
  expect_equal(table$mle, unname(c(coef(classical), sqrt(mean(residuals(classical)^2)))))
  expect_equal(table$posterior_mean, tidy(fit, auxiliary = TRUE)$estimate)
  height <- function(theta) {
    sum(dnorm(data$y, x %*% theta[1:4], abs(theta[5]), log = TRUE)) +
      sum(dnorm(theta[1:4], 0, c(2, 0.5, 0.5, 0.5), log = TRUE)) -
      abs(theta[5])
  }
  control <- list(fnscale = -1, reltol = 1e-15)
  mode <- optim(table$posterior_mean, height, method = "BFGS", control = control)$par
  expect_equal(table$map, mode, tolerance = 1e-5)
})

test_that("the MAP is the mean under known noise, and a perfect fit if one is free to be", {
  data <- simulate_regression(4, 3, seed = 2)
  known <- point_estimates(bayes_lm(y ~ ., data, sigma = 1))
  expect_equal(known$map, known$posterior_mean)
  unknown <- point_estimates(bayes_lm(y ~ ., data, prior_normal(0, 1e3), prior_normal(0, 1e3)))
  expect_equal(unknown$map, unknown$mle)
  expect_refusal(point_estimates(lm(y ~ ., data)), "must be a fit")
})
