test_that("random folds are balanced, stratified, and share out every copy", {
  rows <- list(y = rep(0:1, c(90, 10)), trials = rep(1, 100), weights = rep(1, 100))
  for (fold in make_folds(5, rows, 1)) {
    expect_equal(tabulate(rows$y[fold$positions] + 1), c(18, 2))
  }
  expect_false(identical(make_folds(5, rows, 1), make_folds(5, rows, 2)))

  rows$weights <- rep(c(0.3, 1, 2.5, 7, 1e6), 20)
  held <- vapply(
    make_folds(5, rows, 1),
    function(fold) rows$weights - training_weights(rows$weights, fold),
    rows$weights
  )
  expect_equal(rowSums(held), rows$weights)
  expect_equal(rowSums(held > 0), rep(c(1, 1, 2, 5, 5), 20))
})

test_that("labels may be given for the rows before missing ones were dropped", {
  data <- selection_data(size = 12)
  data$a[2] <- NA
  fit <- suppressMessages(short_glm(y ~ a, data))
  expect_equal(read_folds(data$g, fit), as.integer(data$g)[-2], ignore_attr = TRUE)
  expect_refusal(read_folds(c(NA, 1:10), fit), "missing in row 1")
  expect_refusal(read_folds(rep(1, 11), fit), "two different")
  expect_refusal(read_folds(12, fit), "from 2 to 11")
})
