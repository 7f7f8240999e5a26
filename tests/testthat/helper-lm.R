simulate_regression <- function(rows, columns, seed, noise = 1) {
  withr::local_seed(seed)
  x <- matrix(rnorm(rows * columns, 1), rows, dimnames = list(NULL, paste0("x", seq_len(columns))))
  data.frame(x, y = drop(2 + x %*% rnorm(columns)) + rnorm(rows, sd = noise))
}

random_covariance <- function(size, seed) {
  withr::with_seed(seed, crossprod(matrix(rnorm(2 * size^2), 2 * size)) / size)
}

# The textbook posterior given sigma, and the log density of y with the coefficients integrated out.
textbook_posterior <- function(x, y, mean, cov, sigma) {
  marginal <- sigma^2 * diag(nrow(x)) + x %*% cov %*% t(x)
  gain <- cov %*% t(x) %*% solve(marginal)
  gap <- drop(y - x %*% mean)
  list(
    mean = drop(mean + gain %*% gap),
    cov = cov - gain %*% x %*% cov,
    log_density = -0.5 *
      (c(determinant(2 * pi * marginal)$modulus) + sum(gap * solve(marginal, gap)))
  )
}

expect_same_exact_fit <- function(actual, expected, tolerance = 1e-9) {
  testthat::expect_equal(tidy(actual), tidy(expected), tolerance = tolerance)
  testthat::expect_equal(glance(actual), glance(expected), tolerance = tolerance)
  testthat::expect_equal(vcov(actual), vcov(expected), tolerance = tolerance)
}
