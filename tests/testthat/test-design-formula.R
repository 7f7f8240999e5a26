test_each_kind("get() and eval() stand for the column that they name", {
  rows <- transform(plain_rows(), n = rep(1:3, 20))
  expected <- fit_with(y ~ x + log(z), rows, weights = n)
  fit <- local({
    names <- c("y", "x", "z", "n")
    fit_with(
      get(names[1]) ~ get(names[2]) + log(eval(as.name(names[3]))),
      rows,
      weights = get(names[4])
    )
  })
  expect_equal(predict(fit, rows[c("x", "z")]), predict(expected))
  expect_equal(log_density(fit, rows), log_density(expected))
  small <- submodel(fit, ~ . - log(eval(as.name(names[3]))))
  expect_named(coef(small), c("(Intercept)", "get(names[2])"))
  expect_equal(predict(small, rows["x"]), predict(submodel(expected, "x")))
})

test_that("update() finds the old terms' functions and the new ones'", {
  rows <- plain_rows()
  fit <- local({
    cube <- function(v) v^3
    bayes_lm(y ~ cube(x), rows, prior_flat(), prior_flat())
  })
  extend <- function(fit) {
    root <- function(v) v^power
    power <- 0.5
    update(fit, . ~ . + root(z), subset = 1:50)
  }
  peer <- lm(y ~ I(x^3) + sqrt(z), rows[1:50, ])
  expect_equal(predict(extend(fit), rows)$estimate, unname(predict(peer, rows)))
  expect_equal(nobs(update(extend(fit), . ~ . - root(z), subset = NULL)), 60)
  expect_equal(nobs(update(extend(fit), subset = 1:40)), 40)
  expect_true(is.call(update(fit, draws = 10, evaluate = FALSE)))
})

test_that("responses in other packages' forms are refused, with the right form", {
  rows <- data.frame(x = 1:6, k = c(0, 1, 2, 0, 3, 1), n = 3, d = c(0, 1))
  for (formula in c(k | n ~ x, k | trials(n) ~ x, (k | n) ~ x)) {
    expect_refusal(prepared_of(formula, rows, "binomial"), "cbind\\(k, n - k\\)")
  }
  expect_equal(prepared_of(k > 1 | d == 1 ~ x, rows, "binomial")$rows$y, c(0, 1, 1, 1, 1, 1))
  rows$times <- structure(cbind(time = rows$x, status = rows$d), class = "Surv")
  for (family in c("binomial", "gaussian")) {
    expect_refusal(prepared_of(times ~ k, rows, family), "censored.*cbind")
    expect_refusal(prepared_of(identity(times) ~ k, rows, family), "censored")
  }
})

test_each_kind("a name that two parameters share is announced", {
  rows <- transform(plain_rows(), q = factor(g, labels = 1:3), q2 = x, sigma = z)
  fit <- suppressMessages(fit_with(y ~ q + q2 + sigma, rows))
  expect_message(small <- submodel(fit, c("q", "q2")), "name `q2`.*`q`.*`q2.1`")
  expect_named(coef(small), c("(Intercept)", "q2.1", "q3", "q2"))
  expect_near(coef(small)[["q2"]], 2, 0.3)
  expect_named(coef(expect_silent(submodel(fit, "q"))), c("(Intercept)", "q2", "q3"))
  expect_message(submodel(fit, "sigma"), "called `sigma.1`")
  if (kind != "bart") {
    expect_message(fit <- fit_with(y ~ q + q2, rows), "`q2.1`")
    expect_near(coef(fit)[["q2"]], 2, 0.3)
    expect_message(fit <- fit_with(y ~ x + g + sigma, rows), "called `sigma.1`")
    expect_near(sigma(fit), 0.5, 0.15)
  }
})
