# Sets the columns in the training data, predicts, and averages each draw.
brute_force <- function(model, data, setting, type = "response") {
  data[names(setting)] <- setting
  drop(predict_draws(model, data, type) %*% data$w) / sum(data$w)
}

expect_brute_force <- function(model, data, name, type) {
  result <- partial_dependence(model, name, points = 4, type = type, level = 0.8)
  values <- if (is.null(result$level)) result$value else result$level
  draws <- sapply(values, function(x) brute_force(model, data, setNames(list(x), name), type))
  expect_equal(result$estimate, unname(colMeans(draws)), tolerance = 1e-10)
  expect_equal(result$lower, unname(apply(draws, 2, quantile, 0.1)), tolerance = 1e-10)
  expect_equal(attr(result, "null"), mean(brute_force(model, data, list(), type)))
}

test_that("partial dependence equals brute force for every kind of model", {
  data <- mixed_rows(300)
  complete <- na.omit(data)
  formula <- count ~ g + poly(a, 2) + b + I(b * t) + offset(log(t))
  trees <- quick_bart(formula, data, "negbin", weights = w, draws = 10)
  pruned <- submodel(variable_importance(trees, "backward"), terms = c("poly(a, 2)", "g"))
  glm <- suppressWarnings(bayes_glm(
    formula,
    complete,
    "poisson",
    weights = w,
    draws = 100,
    seed = 1
  ))
  for (type in c("response", "link")) {
    for (name in c("a", "b", "g", "t")) {
      expect_brute_force(trees, data, name, type)
      expect_brute_force(glm, complete, name, type)
    }
    expect_brute_force(pruned, data, "a", type)
  }
  linear <- bayes_lm(y ~ a * b + g, complete, weights = w, seed = 1)
  expect_equal(
    partial_dependence(linear, "a", grid = 2)$estimate,
    weighted.mean(predict(linear, transform(complete, a = 2))$estimate, complete$w)
  )
  expect_brute_force(submodel(linear, terms = c("a", "g")), complete, "g", "response")
})

test_that("a pair varies both columns, and curves are the rows' own", {
  data <- mixed_rows()
  fit <- quick_bart(y ~ a + b + g, data, weights = w)
  grid <- list(a = c(-1, 1), g = c("k", "b"))
  result <- partial_dependence(fit, "a", by = "g", grid = grid, curves = 5)
  expect_equal(result$by_level, c("k", "k", "b", "b"))
  expect_equal(result$estimate[3], mean(brute_force(fit, data, list(a = -1, g = "b"))))
  curves <- attr(result, "curves")
  rows <- data.frame(a = curves$value, b = data[curves$row, "b"], g = curves$by_level)
  expect_equal(curves$estimate, predict(fit, rows)$estimate)
})

test_that("fewer draws may be used", {
  data <- mixed_rows()
  fit <- quick_bart(y ~ a + b, data, weights = w)
  used <- brute_force(fit, data, list(a = 1))[bayesift:::spread_positions(100, 10)]
  expect_equal(partial_dependence(fit, "a", grid = 1, draws = 10)$estimate, mean(used))
})

test_that("the pruned form is the inverse link of the pruned trees", {
  data <- mixed_rows()
  fit <- quick_bart(count ~ a + b + g, data, "poisson", draws = 3)
  new <- transform(data[1:3, ], a = -1:1)
  expected <- rowMeans(exp(vapply(1:6, oracle_link, numeric(3), fit = fit, data = new, kept = 1)))
  expect_equal(partial_dependence(fit, "a", grid = -1:1, method = "prune")$estimate, expected)
})

test_that("grids follow the column", {
  data <- transform(mtcars, gear = paste0("g", gear), am = am == 1)
  names(data)[names(data) == "wt"] <- "gross weight"
  fit <- quick_bart(mpg ~ `gross weight` + cyl + gear + am, data)
  result <- partial_dependence(fit, points = 5)
  expect_named(result, c("variable", "value", "level", "estimate", "lower", "upper"))
  expect_equal(result$value[1:5], unname(quantile(mtcars$wt, 0.01 + 0:4 * 0.245, type = 1)))
  expect_equal(result$value[6:8], c(4, 6, 8))
  expect_equal(result$level[9:13], c("g3", "g4", "g5", "FALSE", "TRUE"))
  observed <- partial_dependence(fit, "gross weight", grid = "observed")
  expect_equal(observed$value, sort(unique(mtcars$wt)))

  axis <- ggplot2::ggplot_build(plot(result))$layout$panel_params[[4]]$x
  expect_equal(unlist(axis$get_labels())[!is.na(axis$get_breaks())], c("FALSE", "TRUE"))
  expect_equal(plot(result)$data$estimate, result$estimate)

  expect_refusal(partial_dependence(fit, "hp"), "choices are `gross weight`, `cyl`")
  expect_refusal(partial_dependence(fit, "cyl", by = "cyl"), "other than")
  expect_refusal(partial_dependence(fit, "gear", grid = "6"), "must be among")
  expect_refusal(partial_dependence(fit, "cyl", grid = "even"), "quantiles")
  expect_refusal(partial_dependence(bayes_lm(mpg ~ wt, mtcars), method = "prune"), "needs trees")
})
