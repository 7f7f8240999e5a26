stated_lm <- function(formula, data, ...) {
  bayes_lm(formula, data, prior_normal(0, 3), prior_normal(1, 5), prior_exponential(1), ...)
}

test_that("rows, batches and shards all give the batch fit", {
  data <- simulate_regression(60, 3, seed = 1)
  data$group <- rep(c("a", "b", "c"), 20)
  formula <- y ~ x1 * group + exp(x2) + offset(x3)
  whole <- stated_lm(formula, data)
  first <- stated_lm(formula, data[1:3, ])
  parts <- split(data[-(1:3), ], rep(1:3, each = 19))
  fits <- list(
    Reduce(add_observations, split(data[-(1:3), ], 1:57), first),
    Reduce(add_observations, parts, first),
    merge_fits(first, lapply(parts, fit_shard, fit = first)),
    merge_fits(stated_lm(formula, data[1:50, ]), stated_lm(formula, data[51:60, ]))
  )
  for (fit in fits) {
    expect_same_exact_fit(fit, whole)
    expect_equal(residuals(fit), residuals(whole))
    expect_equal(log_marginal_likelihood(fit), log_marginal_likelihood(whole))
  }
})

test_that("large values cost no digits row by row, and a plug-in sigma is chosen again", {
  data <- transform(simulate_regression(30, 1, seed = 2), x1 = x1 + 1e9)
  start <- function(data) bayes_lm(y ~ x1, data, prior_flat(), prior_flat(), sigma = "mle")
  fit <- Reduce(add_observations, split(data[-(1:3), ], 1:27), start(data[1:3, ]))
  expect_same_exact_fit(fit, start(data), tolerance = 1e-12)
})

test_that("under default priors, batches in any order give the fit of all the rows", {
  set.seed(1)
  data <- data.frame(year = rep(2015:2024, each = 20), g = gl(2, 1, 200), x = rexp(200))
  data$y <- 0.5 * data$year + data$x * (data$g == "1") + rnorm(200)
  formula <- y ~ year * g + I(year^2) + x * g
  start <- function(data, ...) suppressWarnings(bayes_lm(formula, data, ...))
  whole <- start(data)
  years <- split(data, data$year)
  shuffled <- sample(years)
  fits <- list(
    Reduce(add_observations, years[-1], start(years[[1]])),
    Reduce(add_observations, shuffled[-1], start(shuffled[[1]], keep_rows = FALSE)),
    merge_fits(lapply(shuffled, fit_shard, fit = whole)),
    merge_fits(lapply(shuffled, start))
  )
  for (fit in fits) {
    expect_same_exact_fit(fit, whole, tolerance = 1e-7)
    expect_identical(summary(fit)$sections$Priors, summary(whole)$sections$Priors)
  }
  line <- add_observations(suppressWarnings(bayes_lm(y ~ year, years[[1]])), data[-(1:20), ])
  expect_near(coef(line)[["year"]], coef(lm(y ~ year, data))[["year"]], 1e-3)
})

test_that("bases stay as first fitted", {
  first <- bayes_lm(price ~ poly(living_area, 2), houses[1:50, ])
  fit <- add_observations(first, houses[51:500, ])
  basis <- predict(poly(houses$living_area[1:50], 2), houses$living_area[1:500])
  expect_equal(unname(fitted(fit)), drop(cbind(1, basis) %*% coef(fit)))
  expect_equal(nrow(loo::loo(fit)$pointwise), 500)
})

test_that("a streaming fit keeps no rows and does not grow", {
  data <- simulate_regression(5000, 2, seed = 3)
  first <- stated_lm(y ~ ., data[1:100, ], keep_rows = FALSE)
  fit <- add_observations(first, data[-(1:100), ])
  expect_same_exact_fit(fit, stated_lm(y ~ ., data))
  expect_near(length(serialize(fit, NULL)), length(serialize(first, NULL)), 100)
  expect_output(print(fit), "5,000")
  expect_refusal(residuals(fit), "keeps no rows")
})

test_that("new rows bring their weights, and incomplete ones are dropped aloud", {
  data <- transform(simulate_regression(12, 1, seed = 4), w = c(1:11, 0))
  data$x1[c(2, 9)] <- NA
  start <- function(data) {
    suppressMessages(stated_lm(y ~ x1, data, weights = w, na.action = na.exclude))
  }
  expect_message(fit <- add_observations(start(data[1:6, ]), data[7:12, ]), "Dropped 1 row")
  expect_same_exact_fit(fit, start(data))
  expect_equal(fitted(fit), fitted(start(data)))
  expect_same_exact_fit(add_observations(fit, data[0, ]), fit)
  expect_message(unchanged <- add_observations(fit, data[9, ]), "Dropped 1 row of 1")
  expect_same_exact_fit(unchanged, fit)
  strict <- stated_lm(y ~ x1, data[3:6, ], na.action = na.fail)
  expect_refusal(add_observations(strict, data[8:9, ]), "missing in row 2")
})

test_that("a shard may be too small for a posterior of its own", {
  flat <- function(data) bayes_lm(mpg ~ wt + hp, data, prior_flat(), prior_flat(), prior_flat())
  first <- flat(mtcars[1:31, ])
  shard <- fit_shard(first, mtcars[32, ])
  expect_output(print(shard), "1 row$")
  expect_same_exact_fit(merge_fits(shard, first), flat(mtcars))
})

test_that("merging names what differs", {
  a <- mtcars[1:16, ]
  b <- mtcars[17:32, ]
  differ <- function(x, y, what) expect_refusal(merge_fits(x, y), paste("differ in", what))
  flat <- bayes_lm(mpg ~ wt, b, prior_flat())
  differ(bayes_lm(mpg ~ wt, a), flat, "which coefficients have priors")
  differ(stated_lm(mpg ~ wt, a), stated_lm(mpg ~ hp, b), "the terms")
  differ(stated_lm(mpg ~ wt, a), stated_lm(log(mpg) ~ wt, b), "the response")
  differ(stated_lm(mpg ~ scale(wt), a), stated_lm(mpg ~ scale(wt), b), "the levels or basis")
  known <- function(sigma) bayes_lm(mpg ~ wt, a, sigma = sigma)
  differ(known(1), known(2), "the prior or value of sigma")
  differ(known(1), known("mle"), "the treatment of sigma")
  expect_refusal(merge_fits(known(1), lm(mpg ~ wt, b)), "Part 2")
})

test_that("a failed update leaves the old fit usable", {
  fit <- bayes_lm(breaks ~ tension, warpbreaks)
  before <- serialize(fit, NULL)
  expect_refusal(add_observations(fit, data.frame(tension = "L")), "breaks")
  expect_refusal(add_observations(fit, data.frame(tension = "X", breaks = 1)), "never seen")
  expect_refusal(add_observations(fit, data.frame(tension = "L", breaks = Inf)), "infinite")
  expect_identical(serialize(fit, NULL), before)
  expect_equal(nobs(add_observations(fit, warpbreaks)), 108)
})
