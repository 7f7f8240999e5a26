loo_of_matrix <- function(fit, ours) {
  suppressWarnings(loo::loo(log_density(fit), r_eff = ours$diagnostics$r_eff))
}

test_that("PSIS equals the loo package's on the same matrix", {
  cars <- transform(mtcars, mpg = replace(mpg, 1, 60))
  fits <- list(
    bayes_glm(mpg ~ wt + hp, cars, seed = 1),
    bayes_glm(count ~ ., bikes[1:150, ], "negbin", seed = 1),
    bayes_glm(am ~ wt, cars, "binomial", draws = 75, seed = 1)
  )
  for (fit in fits) {
    ours <- suppressWarnings(loo::loo(fit))
    theirs <- loo_of_matrix(fit, ours)
    expect_s3_class(ours, class(theirs), exact = TRUE)
    expect_equal(ours$estimates, theirs$estimates, tolerance = 1e-6)
    expect_equal(ours$pointwise[, "elpd_loo"], theirs$pointwise[, "elpd_loo"], tolerance = 1e-6)
    expect_equal(loo::pareto_k_values(ours), loo::pareto_k_values(theirs), tolerance = 1e-6)
    expect_equal(ours$diagnostics$n_eff, theirs$diagnostics$n_eff, tolerance = 1e-5)
  }
  expect_warning(loo::loo(fits[[1]]), "1 of 32 rows has a high Pareto k")
})

test_that("the chains' efficiency is about the loo package's", {
  fit <- bayes_glm(mpg ~ wt + hp, mtcars, seed = 1)
  expected <- loo::relative_eff(exp(log_density(fit)), rep(1:4, each = 1000))
  expect_equal(suppressWarnings(loo::loo(fit))$diagnostics$r_eff, expected, tolerance = 0.05)
})

test_that("a frequency weight leaves out one copy, and counts every copy", {
  rows <- transform(warpbreaks, w = rep(1:3, 18))
  weighted <- bayes_glm(breaks ~ tension, rows, "negbin", weights = w, seed = 1)
  copied <- bayes_glm(breaks ~ tension, rows[rep(1:54, rows$w), ], "negbin", seed = 1)
  copied$draws <- weighted$draws
  expect_equal(loo::loo(weighted)[1:3], loo::loo(copied)[1:3])
})

test_that("a weight below one is left out whole", {
  rows <- transform(cars, w = rep(c(0.3, 1.5), 25))
  fit <- bayes_glm(dist ~ speed, rows, weights = w, seed = 1)
  densities <- log_density(fit)
  ratios <- exp(-densities * rep(pmin(rows$w, 1), each = 4000))
  expected <- rows$w * log(colSums(ratios * exp(densities)) / colSums(ratios))
  expect_near(loo::loo(fit)$pointwise[, "elpd_loo"], expected, 0.03)
})

test_each_kind("loo_compare() warns of another response or other rows, and only then", {
  rows <- transform(plain_rows(), y = exp(y / 4), w = rep(1:2, 30))
  for (score in c(loo::loo, function(fit) loo::kfold(fit, K = 2, seed = 1))) {
    scored <- function(...) suppressMessages(suppressWarnings(score(fit_with(...))))
    plain <- scored(y ~ x, rows[-1, ])
    expect_warning(loo::loo_compare(plain, scored(log(y) ~ x, rows[-1, ])), "same y")
    expect_warning(loo::loo_compare(plain, scored(y ~ x, rows[-2, ])), "same y")
    gappy <- scored(I(renamed) ~ z, transform(rows, renamed = replace(y, 1, NA)))
    expect_silent(loo::loo_compare(plain, gappy))
    copied <- scored(y ~ x, rows[rep(1:60, rows$w), ])
    expect_silent(loo::loo_compare(copied, scored(y ~ x, rows, weights = w)))
  }
})
