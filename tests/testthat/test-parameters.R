test_that("summaries are those of the draws, named as in glm()", {
  fit <- bayes_glm(breaks ~ wool * tension, warpbreaks, "negbin", seed = 1)
  names <- names(coef(glm(breaks ~ wool * tension, poisson, warpbreaks)))
  draws <- as.matrix(fit)
  expect_identical(dimnames(draws), list(NULL, c(names, "shape")))
  expect_equal(coef(fit), colMeans(draws)[names])
  expect_equal(vcov(fit), cov(draws[, names]))
  expect_equal(c(confint(fit, "shape", 0.9)), unname(quantile(draws[, "shape"], c(0.05, 0.95))))
  expect_named(tidy(fit), c("term", "estimate", "std.error", "conf.low", "conf.high"))
  expect_equal(tidy(fit, auxiliary = TRUE)$std.error, unname(apply(draws, 2, sd)))
  ratios <- tidy(fit, exponentiate = TRUE, auxiliary = TRUE)
  expect_near(ratios$estimate, c(exp(apply(draws[, names], 2, median)), mean(draws[, 7])), 1e-8)
  expect_identical(dim(posterior::as_draws(fit)), c(1000L, 4L, 7L))
  expect_refusal(confint(fit, "wool"), "parm.*woolB")
})

test_that("R-hat and effective sample sizes equal the posterior package's", {
  set.seed(1)
  for (size in c(40, 500)) {
    chains <- function(memory) replicate(4, c(stats::filter(rnorm(size), memory, "recursive")))
    series <- list(
      chains(0),
      chains(0.9),
      chains(-0.5),
      round(chains(0.3)),
      exp(3 * chains(0)) * rep(c(1, 1, 1, 9), each = size)
    )
    ours <- convergence(sapply(series, c), 4)
    expect_equal(ours$rhat, sapply(series, posterior::rhat), tolerance = 1e-4)
    expect_equal(ours$ess_bulk, suppressWarnings(sapply(series, posterior::ess_bulk)))
    expect_equal(ours$ess_tail, suppressWarnings(sapply(series, posterior::ess_tail)))
  }
  expect_true(all(is.na(convergence(matrix(1, 100), 2))))
})

test_that("a ratio is the posterior median, so reversing a comparison inverts it", {
  skip_if_not_installed("MASS")
  ratio <- function(fit) unlist(tidy(fit, exponentiate = TRUE)[2, -c(1, 3)])
  births <- transform(MASS::birthwt, normal = 1 - ht)
  risk <- function(formula) ratio(bayes_glm(formula, births, "binomial", draws = 4000, seed = 1))
  raised <- risk(low ~ ht + lwt + race + smoke)
  by_likelihood <- exp(coef(glm(low ~ ht + lwt + race + smoke, binomial, births))[["ht"]])
  expect_near(raised[1] / by_likelihood, 1, 0.12)
  expect_near(raised * risk(low ~ normal + lwt + race + smoke)[c(1, 3, 2)], 1, 0.1)

  exact <- function(formula) ratio(bayes_lm(formula, births, prior_flat(), draws = 10))
  expect_near(exact(log(bwt) ~ ht) * exact(log(bwt) ~ normal)[c(1, 3, 2)], 1, 1e-8)
  expect_near(exact(log(bwt) ~ ht)[1], exp(coef(lm(log(bwt) ~ ht, births))[2]), 1e-8)
})
