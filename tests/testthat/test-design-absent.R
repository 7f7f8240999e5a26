# The level "a" is declared, but has no rows. Slopes on the raw year differ by level.
level_rows <- function(size = 150) {
  g <- factor(rep_len(c("b", "c", "c", "d", "e"), size), letters[1:5])
  rows <- data.frame(g, x = rnorm(size), year = sample(2010:2020, size, replace = TRUE))
  rows$y <- rows$x + c(0, -2, 0, 1, 3)[g] + c(0, 1, 0, 0, -1)[g] * (rows$year - 2015) / 4
  rows$y <- rows$y + rnorm(size, 0, 0.5)
  rows
}

test_each_kind("a declared level that no fitted row has is predicted, with one warning", {
  rows <- level_rows()
  new <- data.frame(g = c("a", "a", "c"), x = c(0, 1, 0), year = 2015, y = 0.4)
  augment_new <- function(model, new) augment(model, newdata = new)
  for (formula in c(y ~ x + g, y ~ x + factor(g))) {
    fit <- fit_with(formula, rows)
    for (model in with_submodels(fit)) {
      for (use in list(predict, predict_draws, log_density, augment_new)) {
        warnings <- capture_warnings(result <- use(model, new))
        expect_match(warnings, '2 rows have a level.*"a" of')
        expect_length(warnings, 1)
        expect_false(anyNA(result))
      }
      predictions <- suppressWarnings(predict(model, new))
      expect_equal(predictions[3, ], expect_silent(predict(model, new[3, ])))
      expect_equal(predictions[2, ], suppressWarnings(predict(model, new[2, ])))
      if (model$design$allows_missing) {
        expect_equal(predictions[1:2, ], predict(model, transform(new[1:2, ], g = NA)))
      }
      expect_refusal(predict(model, transform(new, g = "z")), "never seen")
    }
  }
  if (kind != "bart") {
    expect_named(coef(fit), names(coef(lm(formula, rows))))
  }
})

test_each_kind("an absent level varies as the fitted levels do", kinds = c("lm", "glm"), {
  rows <- level_rows()
  shares <- c(0.2, 0.4, 0.2, 0.2)
  for (formula in c(y ~ x + g * year, y ~ 0 + g + x + g:year, y ~ x + year * ordered(g))) {
    fit <- suppressWarnings(fit_with(formula, rows, prior = prior_flat()))
    for (year in c(2010, 2020)) {
      each <- unname(predict(lm(formula, rows), data.frame(g = letters[2:5], x = 0, year)))
      new <- suppressWarnings(predict(fit, data.frame(g = "a", x = 0, year)))
      spread <- sqrt(sum(shares * (each - sum(shares * each))^2) + var(rows$y) / 4)
      expect_near(new$estimate, sum(shares * each), if (kind == "lm") 0.01 else spread / 6)
      expect_equal(new$sd, spread, tolerance = 0.12)
      expect_gt(new$upper - new$lower, 3 * spread)
    }
  }
})

test_that("an absent level has one effect in a draw, whatever the call", {
  set.seed(1)
  rows <- transform(level_rows(), g = factor(g, letters[1:6]))
  fit <- bayes_lm(y ~ x + g, rows, draws = 1000, seed = 1)
  new <- data.frame(g = c("a", "a", "f"), x = c(0, 1, 0))
  state <- .Random.seed
  draws <- suppressWarnings(predict_draws(fit, new))
  expect_identical(.Random.seed, state)
  expect_equal(draws[, 2] - draws[, 1], as.matrix(fit)[, "x"])
  expect_near(cor(draws[, 1], draws[, 3]), 0, 0.1)
  thinned <- take_draws(take_draws(fit, 11:30), c(5, 2))
  expect_equal(suppressWarnings(predict_draws(thinned, new[3, ]))[, 1], draws[c(15, 12), 3])
})

test_that("an absent level's mean count is near the others', even beside a level of zeros", {
  set.seed(1)
  rows <- transform(level_rows(), y = rpois(150, 5 * (g != "b")))
  fit <- suppressWarnings(bayes_glm(y ~ g, rows, "poisson", chains = 2, draws = 500, seed = 1))
  expect_near(suppressWarnings(predict(fit, data.frame(g = "a")))$estimate, 4.5, 0.7)
})

test_each_kind("a test set's absent levels are scored as the submodels predict them", {
  rows <- level_rows()
  test <- level_rows(40)
  test$g[c(5, 9)] <- "a"
  test$y[c(2, 5, 9)] <- c(NA, 4, -3)
  fit <- fit_with(y ~ x + g, rows)
  warnings <- capture_warnings(selection <- suppressMessages(select_terms(fit, test = test)))
  expect_length(warnings, 1)
  expect_setequal(selected_terms(selection), c("x", "g"))
  for (size in 0:2) {
    densities <- suppressWarnings(log_density(submodel(selection, size), test[-2, ]))
    expect_near(selection$scores$elpd[, size + 1], log(colMeans(exp(densities))), 0.3)
  }
})
