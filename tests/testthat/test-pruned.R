test_that("pruned predictions equal the recursive oracle", {
  data <- mixed_rows()
  fit <- quick_bart(y ~ a * b + g, data, weights = w, draws = 3)
  importance <- variable_importance(fit, "backward")
  for (kept in list(integer(), 1, 2, 3, c(3, 1), 2:3)) {
    names <- c("a", "b", "g")[kept]
    small <- submodel(importance, terms = names)
    expected <- t(vapply(1:6, oracle_link, data$y, fit = fit, data = data, kept = kept))
    expect_equal(predict_draws(small, data[names]), expected, tolerance = 1e-12)
    gaps <- (predict_draws(fit) - expected)^2 %*% data$w / sum(data$w)
    expect_equal(as.matrix(small)^2, as.matrix(fit)^2 + gaps)
  }
})

test_that("keeping every variable changes nothing", {
  data <- mixed_rows()
  for (family in c("gaussian", "poisson", "negbin")) {
    fit <- quick_bart(count ~ a + b + g, data, family)
    whole <- submodel(variable_importance(fit, "backward"), 3)
    expect_equal(predict(whole, interval = "prediction"), predict(fit, interval = "prediction"))
  }
})

test_that("a pruned model is calibrated for what it left out", {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(4000), b = rnorm(4000))
  eta <- data$a + 0.8 * data$b
  test <- 2001:4000
  prune <- function(y, family) {
    fit <- quick_bart(y ~ a + b, cbind(data, y = y)[-test, ], family, trees = 50)
    submodel(variable_importance(fit, "backward"), terms = "a")
  }
  responses <- list(
    gaussian = rnorm(4000, eta, 0.2),
    poisson = rpois(4000, exp(4 + eta)),
    negbin = rnbinom(4000, 10, mu = exp(4 + eta))
  )
  for (family in names(responses)) {
    y <- responses[[family]]
    new <- predict(prune(y, family), data[test, "a", drop = FALSE], interval = "prediction")
    expect_near(mean(new$lower <= y[test] & y[test] <= new$upper), 0.95, 0.025)
    expect_near(mean(new$estimate), mean(y[test]), 0.1 * sd(y))
  }
  y <- rbinom(4000, 1, pnorm(1.5 * eta))
  truth <- pnorm(1.5 * data$a[test] / sqrt(1 + 1.2^2))
  for (link in c("probit", "logit")) {
    expect_lt(mean(abs(predict(prune(y, binomial(link)), data[test, ])$estimate - truth)), 0.04)
  }
})

test_that("the rule, sizes and names are honoured", {
  fit <- quick_bart(mpg ~ qsec + wt + hp, mtcars)
  importance <- variable_importance(fit, "backward")
  size <- which(importance$r2 >= importance$r2[3] - 0.1)[1]
  expect_equal(selected_terms(importance, 0.1), importance$variable[seq_len(size)])
  expect_length(selected_terms(importance, rule = "best"), which.max(importance$elpd))
  for (share in c(0.2, 0.9)) {
    kept <- importance$variable[seq_len(which(importance$share >= share)[1])]
    expect_equal(selected_terms(importance, share = share), kept)
    expect_setequal(all.vars(formula(submodel(importance, share = share)))[-1], kept)
  }
  expect_refusal(selected_terms(importance, 0.1, share = 0.5), "not both")
  expect_equal(all.vars(formula(submodel(importance)))[-1], selected_terms(importance))
  expect_output(print(summary(submodel(importance, 1))), "pruned to 1 of 3")
  expect_refusal(submodel(importance, 4), "from 0 to 3")
  expect_refusal(submodel(importance, terms = "cyl"), "choices are `qsec`")
  expect_refusal(submodel(importance, 1, "wt"), "not both")
  expect_refusal(selected_terms(importance[1:2]), "lost its fit")
})
