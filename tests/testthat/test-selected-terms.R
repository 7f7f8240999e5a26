# A selection of terms a to d whose sizes differ from the reference by `gaps`, with `errors`.
scored <- function(gaps, errors, forced = 0) {
  selection <- suppressWarnings(
    select_terms(
      short_glm(y ~ a + b + c + d, selection_data()),
      path = letters[1:4],
      validate = "none"
    )
  )
  noise <- drop(scale(1:80)) / sqrt(80)
  selection$scores$elpd <- cbind(outer(noise, errors) + rep(gaps / 80, each = 80), 0)
  selection$forced <- forced
  selection
}

test_that("each rule takes the smallest size that meets it", {
  selection <- scored(c(-50, -5, -3, -0.5, 0.5), c(10, 6, 2, 1, 1))
  expect_equal(selected_terms(selection), "a")
  expect_equal(selected_terms(selection, "projpred"), "a")
  expect_equal(selected_terms(selection, "kulprit"), c("a", "b"))
  expect_equal(selected_terms(selection, "best"), letters[1:4])
  selection <- scored(c(-50, -5, -3, -0.5, 0.5), c(10, 2, 2, 1, 1))
  expect_equal(selected_terms(selection), c("a", "b"))
  expect_equal(selected_terms(selection, "projpred"), c("a", "b", "c"))
  expect_refusal(selected_terms(selection, "mean"), "must be one of")
})

test_that("the default is not fooled by a reference that overfits", {
  selection <- scored(c(0, 10, 20, 19, 18), rep(3, 5))
  expect_equal(selected_terms(selection), c("a", "b"))
  expect_equal(selected_terms(selection, "projpred"), character())
  expect_output(print(selection), "overfits.*prior_horseshoe")
  selection$reference <- suppressWarnings(
    short_glm(y ~ a + b + c + d, selection_data(), prior = prior_horseshoe(1))
  )
  expect_no_match(capture_output(print(selection)), "prior_horseshoe")
})

test_that("a rule that is not met says so, and kept terms stay", {
  selection <- scored(c(-90, -50, -32, -30, -31), rep(3, 5))
  expect_equal(selected_terms(selection), c("a", "b"))
  expect_message(expect_length(selected_terms(selection, "kulprit"), 3), "not met")
  expect_length(selected_terms(scored(c(0, 0, -20, -30, -31), rep(3, 5), forced = 2)), 2)

  short <- select_terms(selection_fit(data = selection_data(size = 300)), max_terms = 1, seed = 1)
  expect_message(expect_equal(selected_terms(short), "a"), "larger `max_terms`")
  expect_output(print(short), "rule was not met")
  expect_refusal(selected_terms(short$reference), "must be a result of")
})

test_that("a share of the reference's gain chooses a size", {
  selection <- scored(c(-100, -40, -15, -5, -2), rep(1, 5))
  expect_equal(as.data.frame(selection)$share, c(0, 0.6, 0.85, 0.95, 0.98))
  expect_equal(selected_terms(selection, share = 0.6), "a")
  expect_equal(selected_terms(selection, share = 0.9), c("a", "b", "c"))
  expect_named(coef(submodel(selection, share = 0.8)), c("(Intercept)", "a", "b"))
  expect_message(expect_length(selected_terms(selection, share = 1), 4), "not met")
  expect_output(print(selection), "is size 2, with 85%:\\s+a,\\s+b", width = 200)
  for (share in list(0, 90, NA, "a", c(0.5, 0.6))) {
    expect_refusal(selected_terms(selection, share = share), "`share` must be")
  }
  expect_refusal(selected_terms(selection, "best", share = 0.5), "not both")
  expect_refusal(submodel(selection, 1, share = 0.5), "not both")

  no_gain <- scored(c(3, 2, 1, 0, 0), rep(1, 5))
  expect_equal(as.data.frame(no_gain)$share, rep(1, 5))
  expect_equal(selected_terms(no_gain, share = 0.9), character())
})

test_that("the printout gives the sizes that can't be told apart, and what went wrong", {
  selection <- scored(c(-100, -20, -3, 0, -1), c(9, 3, 2, 1, 1))
  expect_output(print(selection), "tell apart sizes 2 to 4.*best, size 3", width = 200)
  expect_no_match(capture_output(print(selection)), "converge|random splits")
  selection$validation[c("method", "folds", "repeats", "failed")] <- list("kfold", 5, 4, 1200)
  expect_output(print(selection), "4 random splits.*1,200 projections did not", width = 200)
})

test_that("a few needless terms among many rows are not called overfitting", {
  selection <- scored(c(-50, 6, 4, 2, 0), rep(0.1, 5))
  selection$scores$weights[] <- 16
  selection$scores$elpd <- selection$scores$elpd / 16
  expect_no_match(capture_output(print(selection)), "overfits|horseshoe")
})

test_that("one wild response does not hide the real terms", {
  withr::local_seed(1)
  data <- data.frame(matrix(rnorm(1500), 300))
  data$y <- replace(data$X1 + data$X2 + rnorm(300, 0, 0.5), 1, 12)
  selection <- select_terms(bayes_lm(y ~ ., data, seed = 1), seed = 1)
  importance <- variable_importance(quick_bart(y ~ ., data, trees = 50))
  for (x in list(selection, importance)) {
    expect_length(selected_terms(x, rule = "projpred"), 0)
    expect_setequal(selected_terms(x)[1:2], c("X1", "X2"))
    expect_output(print(x), "outlying row")
  }
})
