test_that("Friedman's function is learnt, with honest intervals", {
  withr::local_seed(1)
  fit <- quick_bart(y ~ ., friedman(1000), trees = 200, draws = 200, warmup = 500, thin = 4)
  test <- friedman(500)
  predictions <- predict(fit, test, level = 0.9)
  f <- attr(test, "f")
  expect_lt(sqrt(mean((predictions$estimate - f)^2)), 0.7)
  expect_gt(mean(predictions$lower < f & f < predictions$upper), 0.88)
})

test_that("the bike counts are predicted well on held-out hours", {
  fit <- quick_bart(count ~ ., bikes, "negbin", trees = 200, draws = 250, warmup = 500, thin = 2)
  held_out <- bikes_hourly[seq(11, 17379, by = 20), ]
  expect_gt(mean(log(colMeans(exp(log_density(fit, held_out))))), -5.25)
  expect_near(tidy(fit)$estimate, 8.3, 1.2)
  expect_s3_class(suppressWarnings(loo::loo(fit)), "psis_loo")
})

test_that("a seed fixes the fit, whatever the cores or the future plan", {
  data <- mixed_rows()
  fit <- function(...) quick_bart(count ~ a + b + g, data, "negbin", ...)[c("draws", "forest")]
  expect_identical(fit(cores = 1), fit(cores = 2))
  expect_false(identical(fit(seed = NULL), fit(seed = NULL)))
  skip_if_not_installed("future")
  skip_on_cran()
  alone <- fit()
  withr::defer(future::plan("sequential"))
  future::plan("multisession", workers = 2)
  expect_identical(fit(), alone)
})

test_that("the prior on sigma is the user's", {
  fit <- function(prior) as.matrix(quick_bart(mpg ~ wt, mtcars, prior_aux = prior))
  expect_true(all(fit(2) == 2))
  expect_near(range(fit(prior_uniform(10, 11))), 10.5, 0.5)
  expect_equal(fit(prior_custom(function(x) -x, function(x) -1, 0)), fit(prior_exponential(1)))
})

test_that("missing values and subsets of levels carry signal", {
  withr::local_seed(2)
  data <- data.frame(x = replace(runif(600), 1:150, NA), g = factor(sample(40, 600, TRUE)))
  f <- 3 * is.na(data$x) + 2 * (as.integer(data$g) %% 2)
  data$y <- f + rnorm(600, 0, 0.5)
  fit <- quick_bart(y ~ ., data)
  expect_equal(nobs(fit), 600)
  expect_lt(sqrt(mean((predict(fit, data)$estimate - f)^2)), 0.25)
})

test_that("an offset scales the mean", {
  data <- mixed_rows()
  fit <- quick_bart(count ~ a + offset(log(t)), data, "poisson")
  expect_equal(predict(fit, transform(data, t = 2 * t))$estimate, 2 * predict(fit)$estimate)
})

test_that("extreme scales give right answers", {
  withr::local_seed(3)
  x <- runif(300)
  step <- 1 + (x > 0.5)
  relative_error <- function(fit, truth) median(abs(fitted(fit) / truth - 1))
  for (size in c(1e-30, 1e30)) {
    data <- data.frame(x = 1e9 + x, y = size * (step + rnorm(300, 0, 0.1)))
    expect_lt(relative_error(quick_bart(y ~ x, data), size * step), 0.03)
  }
  data <- data.frame(x = round(x, 1), y = rpois(300, 1e9 * (1 + (round(x, 1) > 0.5))))
  truth <- 1e9 * (1 + (data$x > 0.5))
  expect_lt(relative_error(quick_bart(y ~ x, data, "poisson"), truth), 1e-4)
  expect_lt(relative_error(quick_bart(y ~ x, data, "negbin"), truth), 1e-3)
  expect_lt(relative_error(quick_bart(y ~ x, data.frame(x = step, y = step)), step), 1e-4)
})

test_that("degenerate data give a sound fit or a clear error", {
  data <- data.frame(x = 1:20, same = 1, empty = NA_real_, y = sin(1:20), zero = 0)
  expect_refusal(quick_bart(same ~ x, data), "constant")
  expect_near(fitted(quick_bart(same ~ x, data, prior_aux = 0.01)), 1, 0.01)
  expect_lt(max(fitted(quick_bart(zero ~ x, data, "negbin"))), 0.1)
  expect_lt(max(fitted(quick_bart(zero ~ x, data, "binomial"))), 0.15)
  expect_equal(variable_inclusion(quick_bart(y ~ same + x + empty, data))$inclusion, c(1, 0, 0))
  for (formula in list(y ~ 1, y ~ same)) {
    expect_near(fitted(quick_bart(formula, data)), mean(data$y), 0.1)
  }
  expect_true(all(is.finite(as.matrix(predict(quick_bart(y ~ x, data[1:2, ]), data)))))
  many <- data.frame(g = factor(rep(1:300, 5)), y = sin(1:1500))
  expect_refusal(quick_bart(y ~ g, many), "`g` has 300 levels")
  expect_refusal(quick_bart(y ~ x, data, "student"), "family")
  expect_refusal(quick_bart(zero ~ x, data, binomial("cloglog")), "logit or probit")
})

test_that("K-fold validation refits the trees", {
  fit <- quick_bart(mpg ~ wt + hp, mtcars)
  in_sample <- sum(log(colMeans(exp(log_density(fit)))))
  expect_near(loo::kfold(fit, seed = 1)$estimates[1, 1], in_sample - 10, 9)
})

test_that("a fold without noise is scored with the spread of all the rows", {
  data <- data.frame(x = sin(1:60), g = 0:1, odd = c(5, numeric(59)))
  for (formula in list(odd ~ x, I(odd + 2 * g) ~ g)) {
    fit <- quick_bart(formula, data, warmup = 1000)
    scores <- loo::kfold(fit, K = 3, seed = 1)$pointwise[, 1]
    expect_near(scores[1], dnorm(5, 0, sqrt(25 / 60), log = TRUE), 1)
    expect_gt(min(scores), -200)
  }
})

test_that("neither units nor one wild response turn the priors against the data", {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(300), b = rnorm(300))
  data$y <- data$a + rnorm(300, 0, 0.5)
  plain <- fitted(quick_bart(y ~ a + b, data))
  moved <- transform(data, a = 2000 + a / 1000, y = 1.7e9 + 1000 * y)
  expect_near((fitted(quick_bart(y ~ a + b, moved)) - 1.7e9) / 1000, plain, 0.25)
  data$y[1] <- 9999
  wild <- quick_bart(y ~ a + b, data, trees = 100, warmup = 1000)
  expect_lt(median(abs(fitted(wild) - data$a)), 0.5)
})
