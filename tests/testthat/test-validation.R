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
  shared <- select_terms(fit, max_terms = 6)
  expect_output(print(shared), "in\\s+83\\s+folds")
  expect_gt(gain(select_terms(fit, validate = "none", max_terms = 6)), 3)
  expect_lt(gain(shared), 0)
})

test_that("folds searched in batches give the same result", {
  fit <- selection_fit(data = selection_data(size = 60))
  whole <- suppressWarnings(select_terms(fit, validate = "loo"))
  job <- new_job(fit, whole$scope, as.list(1:5), 0, 1)
  job$method <- "forward"
  job$rules <- c(search_space(fit$design, NULL, NULL, NULL, NULL, NULL)$rules, size = 5)
  orders <- search_reference(job, list(fold_of = 1:60), 25)
  expect_equal(orders, c(list(whole$order), whole$folds$orders))
})
