normal_columns <- function(rows, columns) as.data.frame(matrix(rnorm(rows * columns), rows))

# The first `size` terms of both searches, on each of three data sets.
expect_first_terms <- function(simulate, formula, truth, fitter = bayes_lm) {
  for (seed in 1:3) {
    fit <- withr::with_seed(seed, suppressWarnings(fitter(formula, simulate(), draws = 200)))
    for (search in c("forward", "l1")) {
      selection <- suppressWarnings(select_terms(fit, search, "none", max_terms = length(truth)))
      expect_setequal(as.data.frame(selection)$term[-1], truth)
    }
  }
}

test_that("a noise factor with many levels does not push out a weak term", {
  simulate <- function() {
    data <- transform(normal_columns(500, 2), g = factor(rep_len(1:100, 500)))
    transform(data, y = rnorm(500, V1 + 0.3 * V2))
  }
  expect_first_terms(simulate, y ~ ., c("V1", "V2"))
})

test_that("nor does it gain by fitting the terms that are not in yet", {
  simulate <- function() {
    data <- normal_columns(300, 8)
    transform(data, y = rnorm(300, rowSums(data), 0.5), g = factor(rep_len(1:100, 300)))
  }
  expect_first_terms(simulate, y ~ ., paste0("V", 1:8))

  # This reference has shrunk the factor to nothing.
  data <- withr::with_seed(1, simulate())
  means <- outer(c(0.99, 1.01), rowSums(data[1:8]))
  for (family in c("gaussian", "poisson")) {
    reference <- if (family == "gaussian") {
      as_reference(means, y ~ ., data, family, 0.5)
    } else {
      as_reference(exp(means / 3 + 2), y ~ ., transform(data, y = round(exp(y / 3 + 2))), family)
    }
    for (search in c("forward", "l1")) {
      selection <- suppressWarnings(select_terms(reference, search, "none"))
      expect_equal(as.data.frame(selection)$term[10], "g", label = paste(family, search))
    }
  }
})

test_that("a real factor with many levels comes before noise", {
  simulate <- function() {
    data <- transform(normal_columns(500, 5), g = factor(rep_len(1:50, 500)))
    transform(data, y = rnorm(500, V1 + rnorm(50, 0, 0.7)[g]))
  }
  expect_first_terms(simulate, y ~ ., c("V1", "g"))
})

test_that("noise that the reference has shrunk away is not charged", {
  # 100 groups of 2, whose effects have the prior that made them. In full, the charge is 138.
  withr::local_seed(1)
  data <- transform(normal_columns(200, 3), g = factor(rep(1:100, 2)))
  data$y <- rnorm(200, rnorm(100)[data$g])
  effects <- matrix(rnorm(400 * 100, rowsum(data$y, data$g) / 3, sqrt(1 / 3)), 400, byrow = TRUE)
  reference <- as_reference(effects[, data$g], y ~ ., data, "gaussian", 1)
  for (search in c("forward", "l1")) {
    selection <- suppressWarnings(select_terms(reference, search, "none", max_terms = 1))
    expect_equal(as.data.frame(selection)$term[2], "g", label = search)
  }
})

test_that("an interaction brings in lower-order terms that gain nothing alone", {
  simulate <- function() transform(normal_columns(200, 8), y = rnorm(200, 3 * V1 * V2))
  expect_first_terms(simulate, y ~ . + V1:V2, c("V1", "V2", "V1:V2"))
  simulate <- function() transform(normal_columns(300, 8), y = rbinom(300, 1, plogis(2 * V1 * V2)))
  fitter <- function(formula, data, draws) short_glm(formula, data, "binomial", draws = draws)
  expect_first_terms(simulate, y ~ . + V1:V2, c("V1", "V2", "V1:V2"), fitter)
})

test_that("shifting or rescaling predictors changes no order, in any search or fold", {
  for (seed in 1:4) {
    withr::local_seed(seed)
    kind <- c("gaussian", "poisson")[seed %% 2 + 1]
    data <- selection_data(kind, 60, seed)
    formula <- y ~ a * b * c + d * g + I(d^2)
    fit <- short_glm(formula, data, kind, draws = 100)
    moved <- data
    moved[1:4] <- lapply(data[1:4], function(x) (x + runif(1, -2000, 2000)) * 10^runif(1, -6, 6))
    orders <- function(data, search) {
      aux <- if (kind == "gaussian") aux_draws(fit)
      reference <- as_reference(predict_draws(fit), formula, data, kind, aux)
      penalty <- if (seed > 2) 0.1 else 0
      selection <- suppressWarnings(select_terms(reference, search, "loo", penalty = penalty))
      c(list(selection$order), selection$folds$orders)
    }
    expect_equal(orders(moved, "forward"), orders(data, "forward"))
    expect_equal(orders(moved, "l1"), orders(data, "l1"))
  }
})
