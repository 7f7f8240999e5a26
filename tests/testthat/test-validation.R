# With sigma known and a flat prior, a held-out row's predictive density has a closed form.
exact_elpd <- function(formula, train, test) {
  fit <- lm(formula, train)
  predicted <- predict(fit, test, se.fit = TRUE, scale = 1)
  unname(dnorm(test$y, predicted$fit, sqrt(1 + predicted$se.fit^2), log = TRUE))
}
known_fit <- function(data) {
  bayes_lm(y ~ a + b + c, data, prior = prior_flat(), prior_intercept = prior_flat(), sigma = 1)
}

test_that("K-fold and a test set score the reference on rows that it never saw", {
  data <- selection_data(size = 90)
  fit <- known_fit(data)
  scores <- select_terms(fit, folds = data$g, seed = 1)$scores
  truth <- unsplit(
    lapply(levels(data$g), function(level) {
      exact_elpd(y ~ a + b + c, data[data$g != level, ], data[data$g == level, ])
    }),
    data$g
  )
  expect_near(scores$elpd[, 5], truth, 0.1)
  expect_near(scores$elpd[, 4], scores$elpd[, 5], 1e-6)

  test <- selection_data(size = 50, seed = 2)
  test$c[7] <- NA
  expect_message(selection <- select_terms(fit, test = test), "Dropped 1 row")
  expect_near(selection$scores$elpd[, 5], exact_elpd(y ~ a + b + c, data, test[-7, ]), 0.1)
  small <- log(colMeans(exp(log_density(submodel(selection, 1), test[-7, ]))))
  expect_near(selection$scores$elpd[, 2], small, 0.1)
  expect_refusal(select_terms(fit, test = test["a"]), "`test` has no column")
})

test_that("a few rows with a high Pareto k are refitted exactly", {
  data <- selection_data()
  data[1, c("c", "y")] <- c(25, -4)
  fit <- known_fit(data)
  expect_warning(select_terms(fit, validate = "loo"), "1 of 80 rows has a high Pareto k")
  expect_warning(select_terms(fit, validate = "none"), "high Pareto k")
  selection <- expect_no_warning(select_terms(fit, seed = 1))
  expect_output(print(selection), "exact\\s+refit")
  expect_near(selection$scores$elpd[1, 5], exact_elpd(y ~ a + b + c, data[-1, ], data[1, ]), 1)
  expect_equal(selection$scores$y, data$y)
})

test_that("many such rows turn the validation to K-fold", {
  data <- withr::with_seed(1, data.frame(y = rnorm(40), matrix(rnorm(40 * 34), 40)))
  selection <- select_terms(bayes_lm(y ~ ., data), seed = 1)
  expect_output(print(selection), "K-fold over 40 rows.*ruled\\s+out")
  expect_equal(selected_terms(selection), character())
})

test_that("many rows share searches, which still removes the search's optimism", {
  data <- withr::with_seed(1, data.frame(y = rnorm(1200), matrix(rnorm(1200 * 60), 1200)))
  fit <- bayes_lm(y ~ ., data, seed = 1)
  gain <- function(selection) diff(as.data.frame(selection)$elpd[c(1, 7)])
  shared <- select_terms(fit, max_terms = 6, seed = 1)
  expect_output(print(shared), "in\\s+83\\s+folds")
  expect_gt(gain(select_terms(fit, validate = "none", max_terms = 6)), 3)
  expect_lt(gain(shared), 0)
  expect_identical(select_terms(fit, max_terms = 6, seed = 1), shared)
  expect_false(identical(select_terms(fit, max_terms = 6, seed = 2)$scores, shared$scores))
})

test_that("folds searched in batches give the same result", {
  fit <- selection_fit(data = selection_data(size = 60))
  whole <- suppressWarnings(select_terms(fit, validate = "loo"))
  job <- new_job(fit, whole$scope, as.list(1:5), 0, 1)
  job[c("method", "draws")] <- list("forward", 400)
  job$rules <- c(search_space(fit$design, NULL, NULL, NULL, NULL, NULL)$rules, size = 5)
  orders <- search_reference(job, list(fold_of = 1:60), 25)$orders
  expect_equal(orders, c(list(whole$order), whole$folds$orders))
})

test_that("repeats average a row's score over random splits", {
  data <- selection_data(size = 40)
  fit <- known_fit(data)
  once <- select_terms(fit, folds = 4, seed = 1)
  expect_identical(select_terms(fit, folds = 4, repeats = 1, seed = 1), once)
  thrice <- select_terms(fit, folds = 4, repeats = 3, seed = 1)
  facts <- thrice$validation[c("method", "rows", "folds", "repeats")]
  expect_equal(facts, list(method = "kfold", rows = 40, folds = 4, repeats = 3))
  expect_equal(thrice$scores[c("y", "weights")], list(y = data$y, weights = rep(1, 40)))
  expect_length(thrice$folds$orders, 12)

  seeds <- c(1, with_own_seed(1, sample.int(.Machine$integer.max, 2)))
  truth <- numeric(40)
  for (fold in unlist(lapply(seeds, make_folds, folds = 4, rows = fit$rows), recursive = FALSE)) {
    held <- fold$positions
    truth[held] <- truth[held] + exact_elpd(y ~ a + b + c, data[-held, ], data[held, ]) / 3
  }
  expect_near(thrice$scores$elpd[, 5], truth, 0.05)

  weighted <- select_terms(bayes_lm(y ~ a + b, data, weights = w), repeats = 2, folds = 3, seed = 1)
  expect_equal(weighted$scores$weights, data$w)
  expect_refusal(select_terms(fit, repeats = 0), "repeats")
  expect_refusal(select_terms(fit, repeats = 2, folds = data$g), "random splits")
  expect_refusal(select_terms(fit, repeats = 2, test = data), "not both")
  expect_refusal(select_terms(fit, validate = "loo", repeats = 2), "no use")
})

test_that("a level that a fold lacks is scored as a mixture of the others", {
  data <- selection_data(size = 61)
  data$g <- factor(replace(as.character(data$g), 61, "z"))
  data$y <- data$y + c(0, 30, 60, 60)[data$g]
  fit <- bayes_lm(y ~ a + b + g, data, seed = 1)
  others <- transform(data[rep(61, 3), ], g = c("u", "v", "w"))
  truth <- log(mean(exp(log_density(fit, others))))
  for (validate in c("kfold", "loo")) {
    selection <- suppressWarnings(select_terms(fit, validate = validate, seed = 1))
    expect_near(selection$scores$elpd[61, 4], truth, 0.7)
  }
})

test_that("a fold that can't be refitted is named, with the cause", {
  data <- transform(selection_data(size = 30), y = ifelse(g == "w", exp(y), 2))
  for (family in c("gaussian", "gamma")) {
    fit <- short_glm(y ~ a, data, family)
    error <- expect_error(select_terms(fit, folds = data$g), "fold \"w\"", class = "bayesift_error")
    expect_match(conditionMessage(error), "constant")
    expect_error(loo::kfold(fit, folds = data$g), "fold \"w\"")
  }
})

test_that("importance sampling stands in for an exact refit that fails", {
  data <- selection_data()
  data$g <- factor(replace(as.character(data$g), 7, "z"))
  fit <- bayes_lm(y ~ a + g, data, prior = prior_flat(), seed = 1)
  warnings <- capture_warnings(selection <- select_terms(fit, seed = 1))
  expect_match(warnings, "without row 7.*flat prior", all = FALSE)
  expect_gt(min(selection$scores$elpd), -10)
  expect_equal(selection$scores$y, data$y)
})

test_that("projections that fail are counted, stored and reported", {
  data <- selection_data("poisson", 30)
  means <- exp(outer(c(0.8, 1, 1.2), data$a))
  sound <- as_reference(means, y ~ a + b, data, "poisson")
  expect_equal(suppressWarnings(select_terms(sound))$validation$failed, 0)

  # Means this large overflow the log density.
  broken <- as_reference(rbind(means, 1e308), y ~ a + b, data, "poisson")
  warnings <- capture_warnings(selection <- select_terms(broken, validate = "none"))
  expect_match(warnings, "did not converge", all = FALSE)
  expect_gt(selection$validation$failed, 0)
  expect_warning(submodel(broken, terms = "a"), "did not converge")
})
