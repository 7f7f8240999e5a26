# Reverses every column in place.
sort_in_place <- function(table) {
  data.table::setDT(table)
  data.table::set(table, j = "reversed", value = rev(seq_len(nrow(table))))
  data.table::setorderv(table, "reversed")
}

test_each_kind("a fit owns its data", {
  skip_if_not_installed("data.table")
  rows <- transform(plain_rows(100), w = rpois(100, 2) + 1, o = runif(100))
  rows <- data.table::as.data.table(rows)
  rows$text <- sample(c("u", "v"), 100, replace = TRUE)
  rows$outside <- rnorm(100)
  outside <- rows$outside
  shifts <- data.table::data.table(by = c(3, 1, 2))
  formula <- y ~ x + I(z) + g + text + outside + I(x * shifts$by[g])
  fit <- fit_with(formula, rows[, 1:7], weights = w, offset = o)
  whole <- fit_with(y ~ ., rows)
  models <- list(with_submodels(fit), whole, quick_selection(whole, scope = ~ . + I(x^2)))
  if (kind == "lm") {
    first <- bayes_lm(y ~ x, rows[1:3, ])
    models <- c(models, list(fit_shard(whole, rows), add_observations(first, rows)))
  }
  before <- rlang::hash(models)
  data.table::setkeyv(rows, "x")
  data.table::set(rows, 1L, c("y", "w"), list(99, 99))
  data.table::setattr(rows$g, "levels", c("c", "b", "a"))
  data.table::setnames(rows, "x", "renamed")
  data.table::setkeyv(shifts, "by")
  tables <- list(
    model.frame(fit),
    list(weights(fit)),
    augment(fit),
    predict(fit),
    tidy(fit, auxiliary = TRUE),
    as.data.frame(models[[3]])
  )
  for (table in tables) {
    sort_in_place(table)
  }
  expect_identical(rlang::hash(models), before)
})

test_each_kind("a column from scale() is a plain column", {
  rows <- transform(plain_rows(), x = (x - mean(x)) / sd(x))
  scaled <- rows
  scaled$x <- scale(rows$x)
  for (formula in c(y ~ poly(x, 2), y ~ x + I(x^2), y ~ splines::ns(x, 2) + g)) {
    expected <- predict(fit_with(formula, rows))
    expect_equal(predict(fit_with(formula, rows), scaled), expected)
    fit <- fit_with(formula, scaled)
    expect_equal(predict(fit, rows), expected)
    expect_equal(predict(fit, scaled[3, ]), expected[3, ])
  }
  expect_equal(predict(fit_with(y ~ x[, 1], scaled), rows), predict(fit_with(y ~ x, rows)))
})

test_each_kind("the columns of a matrix are matched by name", {
  rows <- plain_rows()
  rows$m <- cbind(a = rows$x, b = -rows$z)
  with_matrix <- function(m) `$<-`(rows, "m", m)
  for (formula in c(y ~ m, y ~ I(m[, 1] - 2 * m[, 2]))) {
    for (model in with_submodels(fit_with(formula, rows))) {
      expect_equal(predict(model, with_matrix(rows$m[, 2:1])), predict(model))
      expect_equal(predict(model, with_matrix(cbind(c = 0, rows$m))), predict(model))
      expect_equal(predict(model, with_matrix(unname(rows$m))), predict(model))
      expect_refusal(predict(model, with_matrix(cbind(b = 1:60, c = 0))), "columns `a` and `b`")
    }
  }
})

test_each_kind("a code is the same level as an integer, a double or text", {
  rows <- transform(plain_rows(), code = 100000L * as.integer(g))
  forms <- list(identity, as.double, function(x) factor(as.double(x)), as.character)
  for (trained in forms[1:3]) {
    fit <- fit_with(y ~ x + factor(code), transform(rows, code = trained(code)))
    for (given in forms) {
      expect_equal(predict(fit, transform(rows, code = given(code))), predict(fit))
    }
  }
  fit <- fit_with(y ~ x + code, transform(rows, code = factor(code)))
  expect_equal(predict(fit, transform(rows, code = as.double(code))), predict(fit))
})

test_each_kind("hardhat's frequency weights are weights", {
  skip_if_not_installed("hardhat")
  rows <- transform(plain_rows(), n = rep(1:3, 20))
  rows$w <- hardhat::frequency_weights(rows$n)
  fit <- fit_with(y ~ x, rows, weights = w)
  expect_equal(predict(fit), predict(fit_with(y ~ x, rows, weights = n)))
  expect_equal(sum(select_terms(fit, test = rows)$scores$weights), 120)
})
