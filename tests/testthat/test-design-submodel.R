test_that("a submodel is coded as its own formula is", {
  set.seed(1)
  rows <- data.frame(site = gl(4, 1, 120), sex = gl(2, 4, 120), x = rnorm(120), z = rnorm(120))
  rows$y <- 10 + 3 * (rows$sex == 2) + rows$x + rnorm(120)
  cases <- list(
    list(y ~ 0 + site + sex + x, c("sex", "x")),
    list(y ~ 0 + site + sex * x, c("sex", "x", "sex:x")),
    list(y ~ 0 + site + sex + x:sex, c("sex", "sex:x")),
    list(y ~ 0 + site + sex + x, c("site", "sex")),
    list(y ~ x:z + x:sex + site, c("site", "x:sex"))
  )
  for (case in cases) {
    fit <- bayes_lm(case[[1]], rows, seed = 1)
    selection <- select_terms(fit, path = list(case[[2]]), test = rows)
    small <- submodel(selection, 1)
    peer <- lm(formula(small), transform(rows, y = fitted(fit)))
    expect_named(coef(small), names(coef(peer)))
    expect_near(coef(small), coef(peer), 0.02)
    expect_near(selection$scores$mean[, 2], fitted(peer), 0.05)
  }
  fit <- bayes_lm(y ~ 0 + site + sex + x, rows, seed = 1)
  expect_near(sigma(submodel(fit, c("sex", "x"))), sigma(lm(y ~ 0 + sex + x, rows)), 0.06)
  expect_setequal(selected_terms(select_terms(fit)), c("sex", "x"))
})

gappy_rows <- function(size = 300) {
  rows <- plain_rows(size)
  gone <- replicate(3, runif(size) < 0.2)
  rows$y <- ifelse(gone[, 1], 4, 2 * rows$x) + ifelse(gone[, 2], -2, rows$g == "c")
  rows$y <- rows$y + rnorm(size, 0, 0.3)
  rows$x[gone[, 1]] <- rows$g[gone[, 2]] <- rows$z[gone[, 3]] <- NA
  rows
}

test_that("submodels of trees use every row, with a column for what is missing", {
  set.seed(1)
  rows <- gappy_rows()
  fit <- model_kinds$bart(y ~ x + z + g, rows, seed = 1)
  small <- expect_silent(submodel(fit, c("x", "g")))
  expect_equal(nobs(small), 300)
  expect_named(coef(small), c("(Intercept)", "x", "x_missing", "gb", "gc", "g_missing"))
  expect_near(predict(small, data.frame(x = c(NA, 0), g = c("a", NA)))$estimate, c(4, -2), 0.3)

  filled <- transform(rows, y = fitted(fit), gone = is.na(x), x = replace(x, is.na(x), 0))
  filled$g <- addNA(filled$g)
  filled$basis <- replace(splines::ns(rows$x, 3), is.na(rows$x), 0)
  pairs <- list(
    c(~ x + g, y ~ x + gone + g),
    c(~ x * g, y ~ (x + gone) * g),
    c(~ x + I(x^2), y ~ x + I(x^2) + gone),
    c(~ splines::ns(x, 3), y ~ basis + gone),
    c(~ poly(x, 2) + ordered(g), y ~ x + I(x^2) + gone + g)
  )
  for (pair in pairs) {
    small <- submodel(fit, pair[[1]])
    expect_near(predict(small, rows)$estimate, fitted(lm(pair[[2]], filled)), 1e-3)
  }
})

test_that("a selection from trees scores every row, and every row of a test set", {
  set.seed(2)
  fit <- model_kinds$bart(y ~ x + z + g, gappy_rows(), seed = 1)
  selections <- list(
    expect_silent(select_terms(fit, folds = 3, seed = 1)),
    quick_selection(fit, scope = ~ . + x:g),
    expect_silent(select_terms(fit, test = gappy_rows()))
  )
  for (selection in selections) {
    expect_length(selection$scores$y, 300)
    expect_identical(selected_terms(selection), c("x", "g"))
  }
})
