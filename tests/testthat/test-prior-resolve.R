priors_of <- function(...) {
  fit <- bayes_glm(breaks ~ wool + tension, warpbreaks, ..., draws = 200, seed = 1)
  summary(fit)$sections$Priors
}

test_that("priors attach by term or coefficient, and the rest keep the default", {
  lines <- priors_of(prior = list(tension = prior_laplace(0, 1:2)), prior_aux = prior_cauchy(0, 5))
  expect_match(lines, "^tensionH ~ laplace\\(location = 0, scale = 2\\)$", all = FALSE)
  expect_match(lines, "^woolB ~ normal\\(mean = 0, sd = 65.4\\) \\[default\\]$", all = FALSE)
  expect_match(lines, "^sigma ~ cauchy", all = FALSE)
  lines <- priors_of("student", list(tensionM = prior_flat()), prior_aux = list(df = 4))
  expect_true(all(c("tensionM ~ flat", "df fixed at 4") %in% lines))
})

test_that("named values are matched to coefficients by name", {
  lines <- priors_of(prior = prior_normal(c(tensionH = 3, woolB = 1, tensionM = 2), 9))
  expect_true("woolB ~ normal(mean = 1, sd = 9)" %in% lines)
})

test_that("priors that do not fit the model are refused", {
  expect_refusal(priors_of(prior = list(silk = prior_flat())), "silk.*\n.*wool")
  expect_refusal(
    priors_of(prior = list(wool = prior_flat(), woolB = prior_flat())),
    "more than one"
  )
  expect_refusal(priors_of(prior = prior_normal(1:2)), "2 values.*3 coefficients")
  expect_refusal(priors_of(prior = prior_normal(cov = diag(2))), "2 rows.*3 coefficients")
  expect_refusal(priors_of(prior = "normal"), "must be a prior")
  expect_refusal(priors_of(prior = prior_horseshoe(3)), "nonzero")
  expect_refusal(priors_of(prior_intercept = prior_r2d2()), "slopes")
  expect_refusal(priors_of("poisson", prior_aux = prior_flat()), "no auxiliary")
  expect_refusal(priors_of("poisson", prior_conjugate()), "Gaussian")
  expect_refusal(priors_of(prior_aux = prior_uniform(-2, -1)), "positive")
  expect_refusal(prior_normal(0, -1), "sd")
  expect_refusal(prior_normal(cov = matrix(1, 2, 2)), "positive definite")
  expect_refusal(prior_uniform(2, 1), "lower")
})

test_that("prior draws are missing just where the prior is improper", {
  priors <- list(wt = prior_normal(3, 2), hp = prior_flat())
  draws <- prior_draws(bayes_glm(mpg ~ wt + hp, mtcars, prior = priors, seed = 1), 2000, 1)
  expect_identical(unname(is.na(draws[1, ])), c(TRUE, FALSE, TRUE, FALSE))
  expect_near(c(mean(draws[, "wt"]), sd(draws[, "wt"])), c(3, 2), 0.2)
})
