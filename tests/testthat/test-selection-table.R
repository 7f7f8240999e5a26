test_that("statistics on a test set are those of the submodel's predictions", {
  test <- selection_data(size = 500, seed = 2)
  fit <- selection_fit()
  selection <- select_terms(fit, test = test)
  table <- as.data.frame(selection, statistics = c("elpd", "mlpd", "rmse", "r2"))
  errors <- (test$y - predict(submodel(selection, 1), test)$estimate)^2
  reference_errors <- (test$y - predict(fit, test)$estimate)^2
  expect_equal(table$mlpd * 500, table$elpd)
  expect_equal(table$elpd_se[2], sqrt(500) * sd(selection$scores$elpd[, 2]))
  expect_equal(table$rmse[2], sqrt(mean(errors)))
  expect_equal(table$r2[2], 1 - sum(errors) / sum((test$y - mean(test$y))^2))
  expect_equal(attr(table, "reference")$estimate[3], sqrt(mean(reference_errors)))

  resampled <- withr::with_seed(1, {
    replicate(1000, {
      i <- sample(500, replace = TRUE)
      rmse <- sqrt(c(mean(errors[i]), mean(reference_errors[i])))
      c(rmse[1], rmse[1] - rmse[2], 1 - mean(errors[i]) / var(test$y[i]))
    })
  })
  ours <- unlist(table[2, c("rmse_se", "rmse_diff_se", "r2_se")])
  expect_near(ours / apply(resampled, 1, sd), 1, 0.1)
  expect_refusal(as.data.frame(selection, statistics = "auc"), "binomial")
  expect_refusal(as.data.frame(selection, statistics = "mae"), "must be one of")
})

test_that("accuracy and AUC with trials are those of the expanded rows", {
  withr::local_seed(1)
  data <- transform(selection_data(), n = sample(30, 80, replace = TRUE))
  data$k <- rbinom(80, data$n, plogis(data$a - data$b))
  selection <- select_terms(short_glm(cbind(k, n - k) ~ a + b, data, "binomial"), test = data)
  table <- as.data.frame(selection, statistics = c("accuracy", "auc"))
  p <- predict(submodel(selection, 1), data)$estimate
  successes <- rep(p, data$k)
  failures <- rep(p, data$n - data$k)
  wins <- outer(successes, failures, ">") + outer(successes, failures, "==") / 2
  right <- c(successes > 0.5, failures <= 0.5)
  expect_equal(table$accuracy[2], mean(right))
  expect_equal(table$accuracy_se[2], sd(right) / sqrt(length(right)))
  expect_equal(table$auc[1:2], c(0.5, mean(wins)))
  delong <- sqrt(var(rowMeans(wins)) / nrow(wins) + var(colMeans(wins)) / ncol(wins))
  expect_equal(table$auc_se[2], delong, tolerance = 0.01)
})

test_that("an intercept alone has an AUC of one half, however it is validated", {
  fit <- short_glm(y ~ a + b, selection_data("logit", 200), "binomial")
  for (validate in c("auto", "kfold")) {
    table <- as.data.frame(select_terms(fit, validate = validate, seed = 1), statistics = "auc")
    expect_equal(table$auc[1], 0.5)
    expect_gt(table$auc[3], 0.65)
  }
})
