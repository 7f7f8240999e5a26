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
