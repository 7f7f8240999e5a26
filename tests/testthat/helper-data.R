# Public data that is not part of the package, from the folder that BAYESIFT_TEST_DATA names.
outside_data <- function(...) {
  path <- file.path(Sys.getenv("BAYESIFT_TEST_DATA"), ...)
  testthat::skip_if_not(file.exists(path), "no outside data")
  utils::read.csv(path)
}

# Every element of `actual` is within `margin` of its counterpart. `expected` and `margin` may be
# single numbers; nothing else is recycled.
expect_near <- function(actual, expected, margin) {
  sizes <- c(length(unlist(actual)), length(unlist(expected)), length(margin))
  if (sizes[1] == 0 || !all(sizes %in% c(1, sizes[1]))) {
    return(testthat::fail(paste("Can't compare values of lengths", toString(sizes))))
  }
  margins <- max(abs(unname(actual) - unname(expected)) / margin)
  testthat::expect(
    isTRUE(all(margin > 0) && margins <= 1),
    sprintf("`%s` is off by %.3g times the margin.", deparse1(substitute(actual)), margins)
  )
}

expect_refusal <- function(code, pattern) {
  testthat::expect_error(code, pattern, class = "bayesift_error")
}
