test_that("credible summaries are those of the draws", {
  fit <- bayes_glm(count ~ hour + temperature, bikes, "negbin", seed = 1)
  for (type in c("response", "link")) {
    draws <- predict_draws(fit, bikes[1:40, ], type)
    summary <- predict(fit, bikes[1:40, ], type, level = 0.8)
    expect_named(summary, c("estimate", "sd", "lower", "upper"))
    expect_equal(summary$estimate, colMeans(draws))
    expect_equal(summary$sd, apply(draws, 2, sd))
    expect_equal(
      rbind(summary$lower, summary$upper),
      unname(apply(draws, 2, quantile, c(0.1, 0.9)))
    )
  }
})

test_that("prediction intervals are quantiles of the predictive distribution", {
  set.seed(2)
  for (truth in family_truths) {
    for (size in c(8, 300)) {
      fit <- bayes_glm(y ~ x, family_rows(truth, size, level = 1), truth$family)
      new <- data.frame(x = c(-2, 0.3, 4))
      known <- draws_in_r(fit, truth, new)
      bounds <- predict(fit, new, interval = "prediction", level = 0.9)
      cdf <- function(y) {
        colMeans(matrix(truth$cdf(rep(y, each = nrow(known$mu)), known$mu, known$aux), ncol = 3))
      }
      step <- if (fit$family$response %in% c("count", "trials")) 1 else 0
      expect_true(all(cdf(bounds$lower) > 0.049 & cdf(bounds$lower - step) < 0.051))
      expect_true(all(cdf(bounds$upper) > 0.949 & cdf(bounds$upper - step) < 0.951))
    }
  }
})

test_that("intervals hold for counts near a billion", {
  set.seed(3)
  for (truth in family_truths[c("poisson", "negbin")]) {
    fit <- bayes_glm(y ~ x, family_rows(truth, 60, level = log(1e9)), truth$family)
    known <- draws_in_r(fit, truth, data.frame(x = 0))
    bounds <- predict(fit, data.frame(x = 0), interval = "prediction")
    expect_near(mean(truth$cdf(bounds$lower, known$mu, known$aux)), 0.025, 0.001)
    expect_near(mean(truth$cdf(bounds$upper, known$mu, known$aux)), 0.975, 0.001)
  }
})

test_that("simulated responses follow the family", {
  set.seed(4)
  for (truth in family_truths) {
    fit <- bayes_glm(y ~ x, family_rows(truth, 200, level = 1), truth$family)
    new <- data.frame(x = c(-3, 0, 4))
    known <- draws_in_r(fit, truth, new)
    y <- predict_draws(fit, new, "prediction")
    step <- if (fit$family$response %in% c("count", "trials")) 1 else 0
    rank <- runif(
      length(y),
      truth$cdf(y - step, known$mu, known$aux),
      truth$cdf(y, known$mu, known$aux)
    )
    expect_gt(suppressWarnings(ks.test(rank, "punif"))$p.value, 1e-3)
    expect_equal(predict(fit, new, interval = "prediction")$sd[2], sd(y[, 2]), tolerance = 0.1)
  }
})

test_that("new binomial rows take their trials from the data", {
  set.seed(5)
  rows <- data.frame(x = rnorm(40), n = sample(20:60, 40, replace = TRUE))
  rows$k <- rbinom(40, rows$n, plogis(rows$x))
  paired <- bayes_glm(cbind(k, n - k) ~ x, rows, "binomial", seed = 1)
  shares <- bayes_glm(k / n ~ x, rows, "binomial", weights = n, seed = 1)
  expect_equal(as.matrix(shares), as.matrix(paired))
  expect_equal(log_density(shares, rows), log_density(paired, rows))
  for (fit in list(paired, shares)) {
    new <- data.frame(x = 0.5, n = 500)
    counts <- predict_draws(fit, new, "prediction")
    summary <- predict(fit, new, interval = "prediction")
    expect_near(
      unlist(summary),
      c(mean(counts), sd(counts), quantile(counts, c(0.025, 0.975))) / 500,
      0.005
    )
    expect_setequal(predict_draws(fit, new["x"], "prediction"), 0:1)
  }
})

test_that("bad arguments are named", {
  fit <- bayes_glm(carb ~ wt, mtcars, "poisson", seed = 1)
  expect_refusal(predict(fit, level = 95), "level")
  expect_refusal(predict(fit, interval = "confidence"), "interval.*credible")
  expect_refusal(predict(fit, type = "link", interval = "prediction"), "link scale")
  expect_refusal(predict(fit, 1:3), "newdata")
  expect_refusal(log_density(fit, mtcars["wt"]), "carb")
  expect_refusal(predict_draws(mtcars), "fit or submodel")
})
