leverage_rows <- function() {
  x <- rnorm(60)
  data.frame(x = c(x, rnorm(6, 7, 0.2)), y = c(2 * x + rnorm(60), rnorm(6, -2, 0.3)))
}

# The posterior probability of a slope above 1, by quadrature over all four parameters.
steep_mass <- function(rows) {
  grid <- expand.grid(a = seq(-1.6, 1.6, 0.1), b = seq(-0.85, 2.85, 0.1))
  squares <- (rep(rows$y, each = nrow(grid)) - grid$a - outer(grid$b, rows$x))^2
  mass <- 0
  for (sigma in exp(seq(-0.8, 1.2, 0.1))) {
    for (df in 2 + exp(seq(-5, 4.5, 0.5))) {
      rows_part <- nrow(rows) * (dt(0, df, log = TRUE) - log(sigma)) -
        (df + 1) / 2 * rowSums(log1p(squares / (df * sigma^2)))
      mass <- mass + exp(rows_part) * dgamma(df, 2, 0.1) * (df - 2) * dexp(sigma, 0.5) * sigma
    }
  }
  mass <- mass * dnorm(grid$a, 0, 5) * dnorm(grid$b, 0, 5)
  sum(mass[grid$b > 1]) / sum(mass)
}

test_that("Student-t modes are weighted by their mass", {
  masses <- numeric()
  for (seed in 3:5) {
    rows <- withr::with_seed(seed, leverage_rows())
    wide <- prior_normal(0, 5)
    fit <- bayes_glm(y ~ x, rows, "student", wide, wide, prior_exponential(0.5), seed = 1)
    mass <- steep_mass(rows)
    expect_near(mean(as.matrix(fit)[, "x"] > 1), mass, 0.12 * sqrt(mass * (1 - mass)))
    expect_output(print(summary(fit)), "has 2 modes.*are good")
    masses <- c(masses, mass)
  }
  expect_true(max(masses) > 0.99 && min(masses) < 0.8)
})

test_that("the defaults find the mode that ignores leverage outliers, on any number of cores", {
  rows <- withr::with_seed(3, leverage_rows())
  fit <- function(...) bayes_glm(y ~ x, rows, "student", ..., seed = 1)
  expect_near(coef(fit())[["x"]], 2, 0.15)
  expect_output(print(summary(fit(prior = prior_horseshoe()))), "has 2 modes.*are good")
  expect_identical(as.matrix(fit(cores = 1)), as.matrix(fit(cores = 2)))
})

test_that("a prior that the data contradict makes a second mode, which is found", {
  set.seed(1)
  rows <- data.frame(x = rnorm(30))
  rows$y <- 10 * rows$x + rnorm(30)
  steep <- function(fit) mean(as.matrix(fit)[, "x"] > 6)
  exact <- function(sd) steep(bayes_lm(y ~ x, rows, prior_normal(0, sd), draws = 2e4, seed = 1))
  even <- uniroot(function(sd) exact(sd) - 0.5, c(0.5, 2), tol = 0.002)$root
  expect_near(steep(bayes_glm(y ~ x, rows, prior = prior_normal(0, even))), exact(even), 0.06)
})

test_that("a custom prior with two humps is sampled in both", {
  humps <- function(x) log(0.3 * dnorm(x, -3, 0.2) + 0.7 * dnorm(x, 3, 0.2))
  rows <- data.frame(x = c(-0.1, 0.1, 0.2, -0.2), y = c(0, 1, 1, 1))
  grid <- seq(-5, 5, 0.01)
  likelihood <- vapply(grid, function(b) prod(dbinom(rows$y, 1, plogis(b * rows$x))), 0)
  fit <- bayes_glm(y ~ 0 + x, rows, "binomial", prior_custom(humps), draws = 500, seed = 1)
  exact <- weighted.mean(grid > 0, likelihood * exp(humps(grid)))
  expect_near(mean(as.matrix(fit) > 0), exact, 0.05)
})

test_that("a level whose two rows disagree is fitted to each half the time", {
  set.seed(2)
  rows <- data.frame(level = factor(c(rep(0, 60), 1, 1, 2, 2, 3, 3)))
  rows$y <- c(rnorm(60), -30, 30, -200, 200, -3000, 3000)
  fit <- expect_silent(bayes_glm(y ~ level, rows, "student", seed = 1))
  expect_near(colMeans(as.matrix(fit)[, 2:4] > 0), rep(0.5, 3), 0.06)
})

test_that("a posterior with more modes than can be followed is not called good", {
  set.seed(2)
  rows <- data.frame(level = factor(c(rep(0, 60), rep(1:6, each = 2))))
  rows$y <- c(rnorm(60), rep(c(-200, 200), 6))
  expect_warning(
    fit <- bayes_glm(y ~ level, rows, "student", draws = 200, control = list(retries = 0)),
    "more modes than could be followed"
  )
  expect_output(print(summary(fit)), "Not to be trusted")
})

test_that("a posterior cut off by one far row agrees with quadrature, with no warning", {
  set.seed(3)
  rows <- data.frame(x = c(9999, rnorm(99)), y = c(1, rbinom(99, 1, 0.5)))
  wide <- prior_normal(0, 2)
  fit <- expect_silent(bayes_glm(y ~ x, rows, "binomial", wide, wide, seed = 1))
  expect_identical(fit$sampler$method, "Elliptical slice sampling")
  grid <- expand.grid(a = seq(-1.2, 1.2, 0.03), b = seq(-0.049, 1.2, 0.002))
  signed <- (grid$a + outer(grid$b, rows$x)) * rep(2 * rows$y - 1, each = nrow(grid))
  mass <- exp(rowSums(plogis(signed, log.p = TRUE))) * dnorm(grid$a, 0, 2) * dnorm(grid$b, 0, 2)
  exact <- cov.wt(grid, mass, method = "ML")
  sd <- sqrt(diag(exact$cov))
  expect_near(coef(fit), exact$center, 0.1 * sd)
  expect_near(tidy(fit)$std.error, sd, 0.08 * sd)
})
