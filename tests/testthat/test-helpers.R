test_that("expect_near() fails on nothing, on gaps and on lengths that differ", {
  expect_success(expect_near(c(4.95, 5.05), 5, 0.1))
  expect_failure(expect_near(c(5, 5.2), 5, 0.1))
  expect_failure(expect_near(NULL, 5, 0.1))
  expect_failure(expect_near(5, NULL, 0.1))
  expect_failure(expect_near(5, 5, NULL))
  expect_failure(expect_near(9, 5, -1))
  expect_failure(expect_near(c(5, NA), 5, 0.1))
  expect_failure(expect_near(5, c(5, 5), 0.1))
  expect_failure(expect_near(c(1, 2, 1, 2), 1:2, 0.1))
})

test_that("expect_finite() fails on anything but finite numbers", {
  expect_success(expect_finite(data.frame(a = 1, b = 2L)))
  for (bad in list(NULL, numeric(), data.frame(), c(1, NaN), Inf, TRUE)) {
    expect_failure(expect_finite(bad))
  }
})
