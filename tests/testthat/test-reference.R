data <- selection_data("negbin")
fit <- selection_fit("negbin")
from_draws <- function(means = predict_draws(fit), shape = as.matrix(fit)[, "shape"], ...) {
  as_reference(means, formula(fit), data, "negbin", shape, ...)
}

test_that("draws of the mean and dispersion select as their fit does", {
  table <- function(x) as.data.frame(suppressWarnings(select_terms(x, validate = "loo")))
  expect_equal(table(from_draws()), table(fit), tolerance = 1e-6)
  expect_output(print(from_draws()), "another model")
  expect_refusal(select_terms(from_draws(), test = data), "can't predict new rows")
  expect_refusal(select_terms(from_draws(), folds = 3), "can't be refitted")
})

test_that("rows that the formula drops lose their columns", {
  data$a[3] <- NA
  reference <- suppressMessages(as_reference(predict_draws(fit), y ~ a, data, "negbin", 2))
  expect_equal(fitted(reference), fitted(fit)[-3])
})

test_that("a refit function allows K-fold, and is not saved with the selection", {
  given <- list()
  refit <- function(rows) {
    given <<- c(given, list(rows))
    again <- selection_fit("negbin", data = data[rows, ])
    list(mean = predict_draws(again, data), dispersion = as.matrix(again)[, "shape"])
  }
  selection <- select_terms(from_draws(refit = refit), folds = rep(1:2, 40), seed = 1)
  expect_equal(given, list(seq(2, 80, 2), seq(1, 79, 2)))
  own <- select_terms(fit, folds = rep(1:2, 40), seed = 1)
  expect_near(as.data.frame(selection)$elpd[1:3], as.data.frame(own)$elpd[1:3], 2)
  expect_null(selection$reference$refit)
  expect_refusal(
    select_terms(from_draws(refit = identity), folds = 2),
    "Can't refit without fold 1"
  )
})

test_that("a reference that can't be refitted warns of high Pareto k", {
  means <- predict_draws(fit)
  means[, 1] <- means[, 1] * exp(withr::with_seed(1, rnorm(400, sd = 3)))
  expect_warning(select_terms(from_draws(means)), "high Pareto k")
})

test_that("bad draws are refused", {
  means <- predict_draws(fit)
  expect_refusal(from_draws(t(means)), "a column for each of the 80 rows")
  expect_refusal(from_draws(replace(means, 402, -1)), "draw 2 of row 2")
  expect_refusal(from_draws(shape = NULL), "400 draws of `shape`")
  expect_refusal(from_draws(shape = -1), "dispersion")
  expect_refusal(from_draws(chains = 3), "chains")
  expect_refusal(as_reference(means, y ~ a, data, "poisson", 1), "no `dispersion`")
  expect_refusal(select_terms(means), "needs `as_reference\\(\\)`")
  expect_refusal(select_terms(short_glm(y ~ a, data, prior_only = TRUE)), "prior only")
})
