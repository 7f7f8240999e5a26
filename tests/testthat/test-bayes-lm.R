flat_lm <- function(formula, data, ...) {
  bayes_lm(formula, data, prior_flat(), prior_flat(), ..., seed = 1)
}

test_that("known and plug-in noise give the textbook formulas", {
  data <- simulate_regression(30, 3, seed = 1)
  x <- model.matrix(y ~ ., data)
  mean <- c(1, -1, 0.5, 2)
  cov <- random_covariance(4, seed = 2)
  for (sigma in list(0.7, "mle")) {
    fit <- bayes_lm(y ~ ., data, prior_normal(mean, cov = cov), sigma = sigma)
    variance <- if (is.numeric(sigma)) sigma^2 else mean(residuals(lm(y ~ ., data))^2)
    s_n <- solve(solve(cov) + crossprod(x) / variance)
    m_n <- drop(s_n %*% (solve(cov, mean) + crossprod(x, data$y) / variance))
    expect_equal(coef(fit), m_n, tolerance = 1e-12)
    expect_equal(vcov(fit), s_n, tolerance = 1e-12)
    predicted <- predict(fit, data, interval = "prediction", level = 0.9)
    sd <- unname(sqrt(variance + rowSums(x %*% s_n * x)))
    expect_equal(predicted$sd, sd, tolerance = 1e-12)
    expect_equal(predicted$upper, qnorm(0.95, c(x %*% m_n), sd), tolerance = 1e-12)
  }
})

test_that("the conjugate prior gives Student-t, for tall and wide data", {
  for (shape in list(c(12, 3), c(6, 15), c(3000, 2))) {
    data <- simulate_regression(shape[1], shape[2], seed = 3)
    x <- model.matrix(y ~ 0 + ., data)
    fit <- bayes_lm(y ~ 0 + ., data, prior_conjugate(0.5, 4, shape = 2, rate = 3))
    precision <- diag(0.25, ncol(x)) + crossprod(x)
    mean <- drop(solve(precision, 0.125 + crossprod(x, data$y)))
    a <- 2 + nrow(x) / 2
    b <- 3 + (sum((data$y - x %*% mean)^2) + sum((mean - 0.5)^2) / 4) / 2
    expect_equal(coef(fit), mean, tolerance = 1e-9)
    expect_equal(vcov(fit), solve(precision) * b / (a - 1), tolerance = 1e-9)
    upper <- mean + qt(0.975, 2 * a) * sqrt(diag(solve(precision)) * b / a)
    expect_equal(confint(fit)[, 2], upper, tolerance = 1e-8)
    sigma <- 1 / sqrt(qgamma(c(0.975, 0.025), a, b))
    expect_equal(c(confint(fit, "sigma")), sigma, tolerance = 1e-6)
    scale <- unname(sqrt(b / a * (1 + rowSums(x %*% solve(precision) * x))))
    lower <- c(x %*% mean) + qt(0.025, 2 * a) * scale
    expect_equal(predict(fit, interval = "prediction")$lower, lower, tolerance = 1e-8)
  }
})

test_that("an unknown sigma is integrated out under any prior, for tall and wide data", {
  priors <- list(
    list(prior_exponential(0.5), function(s) dexp(s, 0.5)),
    list(prior_uniform(0.5, 1.5), function(s) dunif(s, 0.5, 1.5)),
    list(prior_custom(function(s) -s^3), function(s) exp(-s^3) / gamma(4 / 3))
  )
  for (columns in c(2, 12)) {
    data <- simulate_regression(7, columns, seed = 4)
    x <- model.matrix(y ~ ., data)
    at <- function(s) textbook_posterior(x, data$y, rep(1, ncol(x)), diag(c(9, rep(4, columns))), s)
    for (prior in priors) {
      fit <- bayes_lm(y ~ ., data, prior_normal(1, 2), prior_normal(1, 3), prior[[1]], seed = 1)
      integral <- function(value) {
        integrand <- function(s) value(at(s), s) * exp(at(s)$log_density) * prior[[2]](s)
        bounds <- c(max(prior[[1]]$lower, 0), min(prior[[1]]$upper, 60))
        integrate(Vectorize(integrand), bounds[1], bounds[2], rel.tol = 1e-9, abs.tol = 0)$value
      }
      total <- integral(function(given, s) 1)
      table <- tidy(fit, auxiliary = TRUE)
      expect_equal(log_marginal_likelihood(fit), log(total), tolerance = 1e-8)
      expect_equal(table$estimate[1], integral(function(given, s) given$mean[1]) / total)
      expect_equal(table$estimate[columns + 2], integral(function(given, s) s) / total)
      tail <- function(given, s) pnorm(table$conf.low[2], given$mean[2], sqrt(given$cov[2, 2]))
      expect_equal(integral(tail) / total, 0.025, tolerance = 1e-7)
      expect_equal(unname(diag(vcov(fit))), head(table$std.error, -1)^2)
    }
  }
})

test_that("the draws follow the exact posterior, whatever the cores", {
  for (columns in c(3, 20)) {
    data <- simulate_regression(12, columns, seed = 5)
    fit <- bayes_lm(y ~ ., data, draws = 20000, seed = 1, cores = 2)
    table <- tidy(fit, auxiliary = TRUE)
    draws <- as.matrix(fit)
    expect_near(colMeans(draws), table$estimate, 0.035 * table$std.error)
    expect_near(colMeans(sweep(draws, 2, table$conf.low, "<")), 0.025, 0.005)
    expect_near(cor(draws[, -ncol(draws)]), cov2cor(vcov(fit)), 0.05)
    expect_identical(draws, as.matrix(bayes_lm(y ~ ., data, draws = 20000, seed = 1, cores = 1)))
  }
})

test_that("flat priors give least squares on ill-conditioned designs", {
  withr::local_seed(6)
  data <- data.frame(x = runif(5000, 0, 20), noise = rnorm(5000))
  data$y <- sin(data$x / 3) + data$noise
  formula <- y ~ poly(x, 5, raw = TRUE)
  expect_near(coef(flat_lm(formula, data)) / coef(lm(formula, data)), 1, 1e-8)

  data$x <- 1e9 + rnorm(5000)
  data$y <- 3 * (data$x - 1e9) + data$noise
  shifted <- lm(y ~ I(x - 1e9), data)
  fit <- flat_lm(y ~ x, data)
  expect_near(coef(fit)[2] / coef(shifted)[2], 1, 1e-12)
  expect_near(fitted(fit), fitted(shifted), 1e-10)
  expect_near(coef(bayes_lm(y ~ x, data))[2], coef(shifted)[2], 1e-3)
})

test_that("flat priors with a 1 / sigma prior give the classical intervals", {
  data <- simulate_regression(8, 2, seed = 7, noise = 1e-7)
  fit <- flat_lm(y ~ ., data, prior_aux = prior_custom(function(s) -log(s)))
  classical <- lm(y ~ ., data)
  expect_near(confint(fit), confint(classical), 1e-13)
  expect_equal(diff(confint(fit)[1, ]), diff(confint(classical)[1, ]), tolerance = 1e-6)
})

test_that("95% prediction intervals cover 95% when the prior is right", {
  withr::local_seed(8)
  covered <- replicate(150, {
    x <- rnorm(46)
    data <- data.frame(x, y = rnorm(1) + rnorm(1) * x + rnorm(46, sd = rexp(1)))
    unit <- prior_normal(0, 1)
    fit <- bayes_lm(y ~ x, data[1:6, ], unit, unit, prior_exponential(1), draws = 1)
    bounds <- predict(fit, data[-(1:6), ], interval = "prediction")
    mean(data$y[-(1:6)] > bounds$lower & data$y[-(1:6)] < bounds$upper)
  })
  expect_near(mean(covered), 0.95, 3 * sd(covered) / sqrt(150))
})

test_that("default priors give finite posteriors on degenerate designs, in any units", {
  square <- simulate_regression(5, 4, seed = 9)
  collinear <- transform(simulate_regression(20, 2, seed = 9), x3 = 2 * x1, x4 = 7)
  for (data in list(square, square[1, ], collinear, simulate_regression(10, 200, seed = 9))) {
    table <- tidy(allow_confounding(bayes_lm(y ~ ., data)), auxiliary = TRUE)
    expect_true(all(is.finite(as.matrix(table[-1]))) && all(table$std.error > 0))
    rescaled <- allow_confounding(bayes_lm(y ~ ., transform(data, x1 = x1 * 1e-9, y = y * 1e6)))
    expect_equal(tidy(rescaled)$conf.low[2], table$conf.low[2] * 1e15, tolerance = 1e-7)
  }
  expect_equal(tidy(bayes_lm(y ~ 0, square), auxiliary = TRUE)$term, "sigma")
  expect_equal(unname(coef(bayes_lm(y ~ 1, square))), mean(square$y))
})

test_that("weights are frequencies, and an offset shifts the response", {
  data <- transform(simulate_regression(10, 2, seed = 10), w = c(0, 1:9), shift = 1:10)
  expanded <- transform(data[rep(1:10, data$w), ], y = y - shift)
  weighted <- bayes_lm(y ~ x1 + x2, data, weights = w, offset = shift)
  plain <- bayes_lm(y ~ x1 + x2, expanded)
  expect_equal(tidy(weighted, auxiliary = TRUE), tidy(plain, auxiliary = TRUE))
  expect_equal(predict(weighted, data)$upper, predict(plain, data)$upper + data$shift)
})

test_that("a prior means the same as in bayes_glm()", {
  data <- simulate_regression(25, 2, seed = 11)
  for (prior in list(NULL, list(x2 = prior_normal(3, 0.1)), prior_conjugate(0, 0.1))) {
    exact <- tidy(bayes_lm(y ~ ., data, prior = prior), auxiliary = TRUE)
    sampled <- tidy(bayes_glm(y ~ ., data, prior = prior, seed = 1), auxiliary = TRUE)
    expect_near(sampled$estimate, exact$estimate, 0.15 * exact$std.error)
    expect_near(sampled$std.error / exact$std.error, 1, 0.1)
  }
})

test_that("bad priors and noise settings are refused", {
  data <- simulate_regression(5, 4, seed = 12)
  expect_refusal(bayes_lm(y ~ ., data, sigma = "mle"), "fits 5 rows perfectly")
  expect_refusal(bayes_lm(y ~ ., data, sigma = "ml"), "`sigma` must be")
  expect_refusal(bayes_lm(y ~ ., data, sigma = -1), "`sigma` must be")
  expect_refusal(bayes_lm(y ~ ., data, sigma = 1, prior_aux = prior_flat()), "has no prior")
  expect_refusal(bayes_lm(y ~ ., data, prior_normal(cov = diag(3))), "has 3 rows")
  expect_refusal(bayes_lm(y ~ ., data, prior_normal(cov = matrix(1, 4, 4))), "positive definite")
  expect_refusal(bayes_lm(y ~ ., data, prior_cauchy()), "bayes_glm")
  expect_refusal(bayes_lm(y ~ ., data, family = "poisson"), "Unknown argument")
})

test_that("an edited fit is an error, not a crash", {
  fit <- bayes_lm(mpg ~ wt, mtcars)
  for (name in names(fit$posterior)) {
    edited <- fit
    edited$posterior[[name]] <- fit$posterior[[name]][-1]
    expect_error(predict(edited), "damaged")
  }
  fit$statistics$root <- fit$statistics$root[, -1]
  expect_error(add_observations(fit, mtcars), "damaged")
})
