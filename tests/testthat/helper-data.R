# Public data that is not part of the package, from the folder that BAYESIFT_TEST_DATA names.
outside_data <- function(...) {
  path <- file.path(Sys.getenv("BAYESIFT_TEST_DATA"), ...)
  testthat::skip_if_not(file.exists(path), "no outside data")
  utils::read.csv(path)
}

# Every element of `actual` is within `margin` of its counterpart.
expect_near <- function(actual, expected, margin) {
  testthat::expect_lte(max(abs(unname(actual) - unname(expected)) / margin), 1)
}

expect_refusal <- function(code, pattern) {
  testthat::expect_error(code, pattern, class = "bayesift_error")
}
