test_that("log densities equal base R's for every family and link", {
  set.seed(1)
  for (truth in family_truths) {
    rows <- family_rows(truth, 21)
    fit <- bayes_glm(y ~ x, rows, truth$family, draws = 251)
    known <- draws_in_r(fit, truth, rows)
    expected <- truth$density(rep(rows$y, each = nrow(known$mu)), known$mu, known$aux)
    expect_equal(c(log_density(fit)), c(expected), tolerance = 1e-10)
    expect_equal(predict_draws(fit), unname(known$mu), tolerance = 1e-12)
  }
})

# One row under chosen linear predictors and auxiliary values.
core_density <- function(family, y, eta, aux = numeric(), trials = 1) {
  input <- list(
    source = list(kind = "stored", eta = cbind(eta)),
    family = resolve_family(family),
    aux = matrix(aux, length(eta), length(aux), byrow = TRUE),
    rows = list(y = y, trials = trials, weights = 1),
    chains = 1L
  )
  drop(cpp_log_density_rows(input, new_executor(1)))
}

test_that("densities keep their digits at extreme values", {
  for (y in c(0, 1, 9, 10, 4321, 1e9)) {
    eta <- log(y + 0.5) + c(-3, -1e-5, 0, 2)
    expect_equal(core_density("poisson", y, eta), dpois(y, exp(eta), log = TRUE), tolerance = 1e-9)
    for (shape in c(1e-3, 0.4, 9.9, 1e4)) {
      expected <- dnbinom(y, shape, mu = exp(eta), log = TRUE)
      expect_equal(core_density("negbin", y, eta, shape), expected, tolerance = 1e-9)
      expected <- dgamma(y + 0.1, shape, shape / exp(eta), log = TRUE)
      expect_equal(core_density("gamma", y + 0.1, eta, shape), expected, tolerance = 1e-9)
    }
  }
  expect_equal(core_density("negbin", 7, 2, 1e14), dpois(7, exp(2), log = TRUE))
  expect_equal(core_density("student", 1, 0, c(1, 1e12)), dnorm(1, log = TRUE))
  eta <- c(-800, -40, -5, 0, 5, 40)
  expect_equal(core_density("binomial", 1, eta), plogis(eta, log.p = TRUE))
  expect_equal(core_density(binomial("probit"), 0, eta), pnorm(-eta, log.p = TRUE))
  expect_equal(core_density(binomial("cloglog"), 1, eta[1:2]), eta[1:2])
  expect_equal(core_density(binomial("cloglog"), 0, eta), -exp(eta))
  expect_equal(
    core_density("binomial", 400, eta[3:5], trials = 1000),
    dbinom(400, 1000, plogis(eta[3:5]), log = TRUE)
  )
})

test_that("a link inverts its inverse", {
  for (truth in family_truths) {
    family <- resolve_family(truth$family)
    expect_equal(cpp_link(family, truth$mean(-2.5:2)), -2.5:2)
  }
})

test_that("families come by name, function or object, and others are refused", {
  expect_identical(resolve_family(binomial), resolve_family("binomial"))
  expect_identical(resolve_family(Gamma("log")), resolve_family("gamma"))
  expect_refusal(resolve_family("weibull"), "family.*weibull")
  expect_refusal(resolve_family(Gamma()), "log link.*inverse")
  expect_refusal(resolve_family(quasipoisson()), "quasipoisson")
})
