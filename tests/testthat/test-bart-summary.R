test_that("the summary's diagnostics are those of the predictions", {
  fit <- quick_bart(mpg ~ wt + hp, mtcars, draws = 1000, thin = 5)
  result <- summary(fit)
  first <- matrix(predict_draws(fit, type = "link")[, 1], ncol = 2)
  expect_equal(result$predictions$row, rownames(mtcars))
  expect_equal(result$predictions$rhat[1], posterior::rhat(first))
  expect_equal(result$parameters$ess_bulk, posterior::ess_bulk(matrix(fit$draws, ncol = 2)))
  expect_output(print(result), "agree well enough")
})

test_that("a short run is told what to change", {
  expect_output(print(summary(quick_bart(count ~ ., bikes, "poisson"))), "refit with\\s+thin")
  expect_output(print(summary(quick_bart(mpg ~ wt, mtcars, draws = 1))), "too few draws")
})

test_that("a fit has its own plots and those of every model", {
  fit <- quick_bart(am ~ wt + hp, mtcars, "binomial")
  expect_equal(plot(fit)$data$inclusion, variable_inclusion(fit)$inclusion)
  for (picture in list(plot(fit, "trace"), plot(fit, variable = "wt"), plot(fit, "check"))) {
    expect_gt(nrow(ggplot2::layer_data(picture)), 0)
  }
})
