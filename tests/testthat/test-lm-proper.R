test_that("a determined response is refused unless sigma is kept from zero", {
  data <- transform(simulate_regression(20, 2, seed = 1), y = 1e9 + x1 - 3 * x2)
  expect_refusal(bayes_lm(y ~ ., data), "predictors determine the response")
  expect_refusal(bayes_lm(y ~ ., transform(data[1:3, ], y = 4)), "constant")
  for (prior in list(1e-3, prior_lognormal(), prior_uniform(1e-3, 1))) {
    expect_near(coef(bayes_lm(y ~ ., data, prior_aux = prior))[-1], c(1, -3), 1e-4)
  }
  expect_true(all(is.finite(as.matrix(bayes_lm(y ~ ., transform(data, y = 4), prior_conjugate())))))
})

test_that("flat priors need full rank and rows to spare", {
  data <- transform(simulate_regression(20, 2, seed = 2), x3 = 2 * x1, x4 = 7)
  expect_refusal(bayes_lm(y ~ ., data, prior_flat()), "`x3` and `x4` are collinear")
  expect_refusal(bayes_lm(y ~ x1 + x2, data[1:2, ], prior_flat()), "more coefficients than rows")
  flat <- function(rows) {
    bayes_lm(y ~ x1, data[seq_len(rows), ], prior_flat(), prior_flat(), prior_flat())
  }
  expect_refusal(flat(3), "improper")
  expect_equal(tidy(flat(5))$std.error, c(Inf, Inf))
  expect_true(all(is.finite(confint(flat(4)))) && all(is.finite(tidy(flat(6))$std.error)))
})

test_that("repeated rows of wide data are named as the cause, and the remedy works", {
  data <- simulate_regression(10, 30, seed = 3)[c(1:10, 1:2), ]
  expect_refusal(bayes_lm(y ~ ., data), "repeated rows")
  fit <- bayes_lm(y ~ ., data, prior_aux = prior_lognormal())
  # Each repeat multiplies the density by 1 / sigma, which takes 1 from the mean of its log.
  expect_near(mean(log(as.matrix(fit)[, "sigma"])), -2, 0.1)
})
