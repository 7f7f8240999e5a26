test_that("kfold() agrees with refits by hand, and compares with loo_compare()", {
  data <- selection_data("poisson", 90)
  fit <- selection_fit("poisson", data = data)
  result <- loo::kfold(fit, folds = data$g == "u" & data$a > 0, seed = 1)
  held <- attr(result, "folds") == 2
  by_hand <- selection_fit("poisson", data = data[!held, ], draws = 2000)
  truth <- log(colMeans(exp(log_density(by_hand, data[held, ]))))
  expect_near(result$pointwise[held, "elpd_kfold"], truth, 0.25)
  expect_equal(result$estimates[, 1], colSums(result$pointwise))

  worse <- loo::kfold(short_glm(y ~ c, data, "poisson"), K = 3, seed = 1)
  better <- loo::kfold(fit, K = 3, seed = 1)
  gaps <- unname(loo::loo_compare(worse, better)[, "elpd_diff"])
  expect_equal(gaps, c(0, worse$estimates[1] - better$estimates[1]))
  expect_output(print(worse), "3-fold")
})

test_that("weights give the entries that loo() gives", {
  data <- selection_data()
  for (scale in c(1, 0.7)) {
    fit <- short_glm(y ~ a, data, weights = w * scale)
    result <- loo::kfold(fit, K = 5, seed = 1)
    expect_equal(nrow(result$pointwise), nrow(loo::loo(fit)$pointwise))
    expect_equal(result$estimates[, 1], colSums(result$pointwise))
    expect_near(result$estimates[1, 1], loo::loo(fit)$estimates[1, 1], 4)
  }
  expect_refusal(loo::kfold(fit, K = 2, folds = data$g), "gives 3 folds")
  expect_refusal(loo::kfold(fit, k = 2), "Unknown argument")
})

test_that("a future plan changes nothing", {
  skip_if_not_installed("future")
  skip_on_cran()
  fit <- selection_fit()
  run <- function() list(loo::kfold(fit, K = 3, seed = 1), select_terms(fit, folds = 3, seed = 1))
  here <- run()
  before <- future::plan(future::multisession, workers = I(2))
  withr::defer(future::plan(before))
  expect_identical(run(), here)
})
