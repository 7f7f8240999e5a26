# Means agree within four Monte Carlo standard errors, and standard deviations within 6%.
expect_posterior <- function(fit, mean, sd, reference_draws = Inf) {
  table <- summary(fit)$parameters[seq_along(mean), ]
  expect_near(table$estimate, mean, 4 * sd * sqrt(1 / table$ess_bulk + 1 / reference_draws))
  expect_near(table$std.error, sd, 0.06 * sd)
}

test_that("the bike counts give the known posterior", {
  fit <- bayes_glm(count ~ ., bikes, "negbin", seed = 1)
  means <- colMeans(as.matrix(fit))[c("hour", "temperature", "humidity", "month", "shape")]
  expect_near(means, c(0.0742, 1.61, -1.36, 0.038, 1.29), c(5e-4, 0.02, 0.02, 0.001, 0.01))
  expect_near(loo::loo(fit)$estimates["elpd_loo", ], c(-5206.1, 35.1), 0.5)
})

test_that("Gaussian posteriors equal the closed form, by either sampler", {
  x <- model.matrix(~ wt + hp, mtcars)
  prior <- prior_normal(c(30, -1, 0), cov = matrix(c(9, 1, 0, 1, 1, 0, 0, 0, 1e-4), 3))
  covariance <- solve(solve(prior$cov) + crossprod(x) / 9)
  mean <- covariance %*% (solve(prior$cov, c(30, -1, 0)) + crossprod(x, mtcars$mpg) / 9)
  for (method in c("auto", "nuts")) {
    control <- list(method = method)
    fit <- bayes_glm(
      mpg ~ wt + hp,
      mtcars,
      prior = prior,
      prior_aux = 3,
      seed = 1,
      control = control
    )
    expect_identical(fit$sampler$method == "NUTS", method == "nuts")
    expect_posterior(fit, drop(mean), sqrt(diag(covariance)))
  }

  # With flat priors the coefficients are Student-t about least squares, on n - p - 1 df.
  flat <- prior_flat()
  least <- coef(summary(lm(mpg ~ wt + hp, mtcars)))
  fit <- bayes_glm(mpg ~ wt + hp, mtcars, "gaussian", flat, flat, flat, seed = 1)
  expect_posterior(fit, least[, 1], least[, 2] * sqrt(29 / 26))
})

test_that("every family and link agrees with quadrature", {
  set.seed(1)
  grid <- expand.grid(a = seq(-3, 4, 0.04), b = seq(-3, 4, 0.04))
  for (truth in family_truths) {
    rows <- family_rows(truth, 20)
    log_posterior <- dnorm(grid$a, 0, 1.5, log = TRUE) + dt(grid$b, 8, log = TRUE)
    for (i in 1:20) {
      mu <- truth$mean(grid$a + grid$b * rows$x[i])
      log_posterior <- log_posterior + truth$density(rows$y[i], mu, truth$aux)
    }
    exact <- cov.wt(grid, exp(log_posterior - max(log_posterior)), method = "ML")
    for (method in c("auto", "nuts")) {
      fit <- bayes_glm(
        y ~ x,
        rows,
        truth$family,
        prior_student_t(8, 0, 1),
        prior_normal(0, 1.5),
        if (length(truth$aux) > 0) truth$aux,
        draws = 2500,
        control = list(method = method)
      )
      expect_posterior(fit, exact$center, sqrt(diag(exact$cov)))
    }
  }
})

test_that("each auxiliary parameter agrees with quadrature too", {
  set.seed(1)
  grid <- expand.grid(b = seq(-3, 4, 0.02), log_aux = seq(-4, 5, 0.04))
  for (truth in family_truths) {
    for (name in names(truth$aux)) {
      rows <- family_rows(truth, 20)
      aux <- replace(truth$aux, name, list(exp(grid$log_aux)))
      centre <- log(truth$aux[[name]])
      log_posterior <- dnorm(grid$b, 0, 1.5, log = TRUE) + dnorm(grid$log_aux, centre, 0.7, TRUE)
      for (y in rows$y) {
        log_posterior <- log_posterior + truth$density(y, truth$mean(grid$b), aux)
      }
      exact <- cov.wt(grid, exp(log_posterior - max(log_posterior)), method = "ML")
      aux[[name]] <- prior_lognormal(centre, 0.7)
      fit <- bayes_glm(y ~ 1, rows, truth$family, NULL, prior_normal(0, 1.5), aux, draws = 2500)
      draws <- cbind(as.matrix(fit)[, 1], log(as.matrix(fit)[, name]))
      sd <- sqrt(diag(exact$cov))
      expect_near(colMeans(draws), exact$center, 0.06 * sd)
      expect_near(apply(draws, 2, sd), sd, 0.05 * sd)
    }
  }
})

test_that("posteriordb's reference posteriors agree under default controls", {
  reference <- outside_data("posteriordb", "reference.csv")
  for (case in posteriordb_cases()) {
    fit <- bayes_glm(
      case$formula,
      case$data,
      "gaussian",
      case$prior,
      case$intercept,
      case$sigma,
      seed = 1
    )
    known <- reference[reference$posterior == case$name, ]
    expect_identical(nrow(known), ncol(as.matrix(fit)))
    expect_posterior(fit, known$mean, known$sd, 10000)
  }
})

replicates <- 160

test_that("that many replicates catch a wrong width or a bias nine times in ten", {
  set.seed(1)
  caught <- function(width, bias) {
    ranks <- function() {
      pnorm(rbind(rnorm(replicates, bias) / width, matrix(rnorm(4 * replicates), 4)))
    }
    mean(replicate(200, uniformity_p_value(ranks())) < 1e-3)
  }
  expect_gt(min(caught(1.4, 0), caught(0.7, 0), caught(1, 0.5)), 0.9)
  expect_lt(caught(1, 0), 0.02)
})

test_that("ranks are calibrated for each family and each prior", {
  skip_on_cran()
  set.seed(1)
  for (truth in family_truths) {
    expect_gt(glm_calibration(replicates, truth, calibration_priors$normal), 1e-3)
  }
  for (slopes in calibration_priors) {
    expect_gt(glm_calibration(replicates, family_truths$gaussian, slopes), 1e-3)
  }
  for (truth in family_truths[c("gaussian", "logit")]) {
    expect_gt(glm_calibration(replicates, truth, calibration_priors$horseshoe, 12, 16), 1e-3)
  }
})

test_that("the horseshoe's extra moves for wide data keep the posterior", {
  set.seed(2)
  x <- matrix(rnorm(20 * 12), 20)
  rows <- data.frame(y = rbinom(20, 1, plogis(2 * x[, 1])), x)
  fit <- bayes_glm(y ~ ., rows, "binomial", prior_horseshoe(2), draws = 5000)
  problem <- glm_problem(fit$design, fit$rows, fit$family)
  core <- first_run_settings(problem, fit$priors, fit$settings, 1)
  expect_gt(core$sweeps, 0)
  core[c("sweeps", "thin")] <- list(0, 2)
  plain <- run_glm_chains(1:4, glm_input(problem, fit$priors), core, 2)$draws
  small <- function(draws) colMeans(abs(draws) < 0.1)
  expect_near(small(as.matrix(fit)), small(plain), 0.025)
  expect_near(colMeans(as.matrix(fit)), colMeans(plain), 0.08 * apply(plain, 2, sd))
})

test_that("one gross outlier moves the Gaussian slope and not the Student one", {
  set.seed(3)
  rows <- data.frame(x = seq(0, 3, length.out = 30))
  rows$y <- replace(1 + 2 * rows$x + rnorm(30, 0, 0.3), 30, -60)
  expect_near(coef(bayes_glm(y ~ x, rows, "student"))[["x"]], 2, 0.2)
  expect_lt(coef(bayes_glm(y ~ x, rows))[["x"]], 0)
})

test_that("default priors make conclusions independent of the units", {
  fit <- bayes_glm(mpg ~ wt + hp, mtcars, seed = 1)
  moved <- transform(mtcars, mpg = 1e6 * mpg + 1e9, wt = wt / 1e9, hp = hp + 1e9)
  table <- tidy(fit, auxiliary = TRUE)[-1, ]
  again <- tidy(bayes_glm(mpg ~ wt + hp, moved, seed = 2), auxiliary = TRUE)[-1, ]
  expect_near(again$estimate / c(1e15, 1e6, 1e6), table$estimate, 0.12 * table$std.error)
})

test_that("prior-only draws follow the priors, heavy tails included", {
  priors <- list(wt = prior_cauchy(1, 2), hp = prior_gamma(2, 3))
  fit <- bayes_glm(mpg ~ wt + hp, mtcars, prior = priors, prior_only = TRUE, draws = 2500, seed = 1)
  draws <- as.matrix(fit)
  shares <- c(0.02, 0.25, 0.5, 0.9)
  expect_near(ecdf(draws[, "wt"])(qcauchy(shares, 1, 2)), shares, 0.025)
  expect_near(ecdf(draws[, "hp"])(qgamma(shares, 2, 3)), shares, 0.025)
  at_means <- predict(fit, as.data.frame(t(colMeans(mtcars))))
  expect_near(c(at_means$estimate, at_means$sd), c(mean(mtcars$mpg), 2.5 * sd(mtcars$mpg)), 1)
  expect_output(print(fit), "prior only")
})

test_that("a model with no coefficients still learns its dispersion", {
  for (family in c("gaussian", "student", "negbin", "gamma")) {
    fit <- bayes_glm(carb ~ 0, mtcars, family, seed = 1)
    expect_length(coef(fit), 0)
    expect_finite(as.matrix(fit))
  }
})

test_that("bad settings are refused before any work", {
  expect_refusal(bayes_glm(mpg ~ wt, mtcars, iter = 100), "Unknown argument `iter`")
  expect_refusal(bayes_glm(mpg ~ wt, mtcars, chains = 0), "chains")
  expect_refusal(bayes_glm(mpg ~ wt, mtcars, draws = 1e9), "draws.*GB")
  expect_refusal(bayes_glm(mpg ~ wt, mtcars, seed = "a"), "seed")
  expect_refusal(bayes_glm(mpg ~ wt, mtcars, control = list(adapt_delta = 0.9)), "adapt_delta")
  expect_refusal(bayes_glm(carb ~ 0, mtcars, "poisson"), "no parameter")
})
