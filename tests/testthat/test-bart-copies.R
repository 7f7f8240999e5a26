noisy_rows <- function(n) {
  data <- data.frame(a = rnorm(n), b = rnorm(n), w = 1)
  transform(data, y = data$a + rnorm(n), count = rnbinom(n, 2, mu = exp(2 + data$a / 2)))
}

# Are copies counted once in a fit of `y` on `a` and `b`?
counts_once <- function(data, ...) {
  fit <- quick_bart(y ~ a + b, data, ..., weights = data$w, trees = 1, draws = 1, warmup = 0)
  !is.null(fit$rows$copy_of)
}

test_that("copies and weights give the fit of the distinct rows, with a message", {
  withr::local_seed(1)
  data <- noisy_rows(150)
  copied <- list(
    transform(data, w = 3),
    rbind(data, data),
    rbind(data, data[1:20, ]),
    transform(data, w = 1 + rexp(150))
  )
  for (model in list(list(y ~ a + b, "gaussian"), list(count ~ a + b, "negbin"))) {
    fit <- function(rows) quick_bart(model[[1]], rows, model[[2]], weights = w)
    for (rows in copied) {
      expect_equal(predict_draws(fit(rows), data), predict_draws(fit(data), data))
      expect_length(fitted(fit(rows)), nrow(rows))
    }
  }
  expect_message(bayes_bart(y ~ a, copied[[3]], trees = 1, draws = 1), "20 of 150 .* each once")
})

test_that("intervals cover, and cross-validation leaves out a row with its copies", {
  withr::local_seed(1)
  data <- noisy_rows(150)
  fresh <- noisy_rows(1000)
  for (rows in list(transform(data, w = 3), rbind(data, data))) {
    fit <- quick_bart(y ~ a + b, rows, weights = w, trees = 100, draws = 200)
    bounds <- predict(fit, fresh, interval = "prediction")
    expect_gt(mean(bounds$lower < fresh$y & fresh$y < bounds$upper), 0.9)
    truth <- mean(log(colMeans(exp(log_density(fit, fresh)))))
    scores <- list(suppressWarnings(loo::loo(fit)), loo::kfold(fit, K = 4, seed = 1))
    expect_near(vapply(scores, function(x) x$estimates[1], 0) / sum(rows$w), truth, 0.15)
  }
  folds <- attr(scores[[2]], "folds")
  expect_equal(folds[1:150], folds[151:300])
  expect_equal(variable_importance(fit, folds = 3)$elpd[2] / 150, truth, tolerance = 0.1)
  expect_equal(unique(refit(fit, take_rows(fit$rows, 11:300), 1, 1)$rows$y), data$y[-(1:10)])
  expect_error(loo::kfold(fit, folds = rep(1:2, each = 150)), "copy of a row")
})

test_that("rows that are equal by chance keep their weights", {
  withr::local_seed(1)
  for (levels in c(2, 5, 20)) {
    data <- data.frame(a = sample(levels, 600, TRUE), b = sample(levels, 600, TRUE), w = 1)
    for (noise in c(0.3, 1, 5)) {
      expect_false(counts_once(transform(data, y = round(a + rnorm(600, 0, noise)))))
    }
    expect_false(counts_once(transform(data, y = rbinom(600, 1, 0.05))))
    expect_false(counts_once(transform(data, y = (a > 1) * rexp(600))))
    expect_false(counts_once(transform(data, y = rnbinom(600, 2, mu = a)), "negbin"))
  }

  ratings <- data.frame(a = gl(3, 400), y = round(rep(1:3, each = 400) + rnorm(1200)))
  table <- aggregate(list(w = rep(1, 1200)), ratings, sum)
  truth <- summary(lm(y ~ a, ratings))
  fit <- quick_bart(y ~ a, table, weights = w, draws = 500)
  expect_near(mean(fit$draws), truth$sigma, 0.02)
  expect_near(predict(fit, ratings[1, ])$sd, truth$coefficients[1, 2], 0.007)
})

test_that("copies of a coarse response are found, unless the noise is given", {
  withr::local_seed(1)
  data <- transform(noisy_rows(200), w = 2)
  expect_true(counts_once(transform(data, y = round(y))))
  expect_true(counts_once(transform(data, y = as.double(y > 0))))
  expect_true(counts_once(transform(data, a = round(4 * a), b = round(4 * b), y = round(y))))
  expect_false(counts_once(data, prior_aux = 1))
})
