test_that("R2 and the backward search equal brute force on the oracle", {
  data <- mixed_rows()
  fit <- quick_bart(y ~ t + b + g + a, data, weights = w, draws = 3)
  whole <- lapply(1:6, oracle_link, fit = fit, data = data)
  r2 <- function(kept) {
    mean(mapply(
      function(draw, other) {
        pair <- cbind(oracle_link(fit, draw, data, kept), whole[[other]])
        cov.wt(pair, data$w, cor = TRUE)$cor[1, 2]^2
      },
      1:6,
      c(4:6, 1:3)
    ))
  }
  importance <- variable_importance(fit, "backward")
  order <- match(importance$variable, c("t", "b", "g", "a"))
  expect_named(importance, c("size", "variable", "r2", "lower", "upper"))
  expect_equal(importance$r2, vapply(1:4, function(size) r2(order[1:size]), 0))
  for (size in 2:4) {
    expect_equal(which.max(vapply(1:size, function(i) r2(order[1:size][-i]), 0)), size)
  }
  expect_identical(variable_importance(fit, "backward", cores = 1)$r2, importance$r2)
})

test_that("the hour, temperature and weekday drive the bikes", {
  fit <- quick_bart(count ~ ., bikes, "negbin", trees = 100, draws = 200, warmup = 1000, thin = 3)
  backward <- variable_importance(fit, "backward")
  expect_equal(backward$variable[1], "hour")
  expect_setequal(backward$variable[2:3], c("temperature", "weekday"))
  inclusion <- variable_inclusion(fit)$variable
  expect_equal(suppressWarnings(variable_importance(fit))$variable, inclusion)
  expect_equal(variable_importance(fit, "inclusion_backward", 4)$variable[1:4], inclusion[1:4])

  held_out <- bikes_hourly[seq(11, 17379, by = 20), ]
  scored <- variable_importance(fit, "backward", newdata = held_out, draws = 400)
  elpd <- function(model) sum(log(colMeans(exp(log_density(model, held_out)))))
  expect_equal(scored$elpd[c(2, 6)], c(elpd(submodel(scored, 2)), elpd(fit)))
  expect_equal(scored$elpd_diff, scored$elpd - elpd(fit))
  expect_null(variable_importance(fit, "backward", newdata = held_out[1:6])$elpd)
  expect_equal(plot(scored, "elpd")$data$elpd_diff, scored$elpd_diff)
})

test_that("Friedman's five variables are found", {
  withr::local_seed(1)
  for (p in c(10, 100)) {
    data <- friedman(1000, p)
    fit <- bayes_bart(y ~ ., data, draws = 200, sparse = p > 10, seed = 1)
    expect_setequal(selected_terms(variable_importance(fit)), paste0("x", 1:5))
  }
})

test_that("a falling curve is reported with its remedy", {
  withr::local_seed(1)
  # The effects of `b` and `c` mostly cancel, so one without the other does harm.
  data <- data.frame(a = rnorm(500), b = rnorm(500))
  data$c <- data$b + rnorm(500, 0, 0.4)
  data$y <- data$a + data$b - data$c + rnorm(500, 0, 0.1)
  fit <- quick_bart(y ~ ., data, trees = 100, control = list(split_weights = c(a = 10)))
  expect_warning(variable_importance(fit), "falls on adding `[bc]`.*backward")
  expect_no_warning(variable_importance(fit, "backward"))
})

test_that("an order that keeps noise ahead of a two-level factor is reported", {
  withr::local_seed(1)
  data <- data.frame(z = rnorm(300), g = gl(2, 150))
  data$y <- 3 * (data$g == 1) + rnorm(300)
  fit <- quick_bart(y ~ ., data, trees = 100, control = list(split_weights = c(z = 2)))
  expect_warning(variable_importance(fit), "would keep `z`.*backward")
  expect_equal(selected_terms(variable_importance(fit, "backward")), "g")
})

test_that("bad arguments list the valid choices", {
  fit <- quick_bart(mpg ~ wt + hp + qsec, mtcars)
  expect_refusal(variable_importance(fit, "inclusion_backward", fixed = 4), "from 1 to 3")
  expect_refusal(variable_importance(fit, fixed = 1), "inclusion_backward")
  expect_refusal(variable_importance(fit, "forward"), "backward")
  expect_refusal(variable_importance(fit, newdata = mtcars[1, ]), "two rows")
  expect_equal(nrow(variable_importance(quick_bart(mpg ~ 1, mtcars))), 0)
})

test_that("an importance prints, plots and serves as a path", {
  fit <- quick_bart(mpg ~ qsec + wt + hp, mtcars)
  importance <- variable_importance(fit, "backward")
  expect_output(print(importance), "Within 0.01 of the reference")
  expect_equal(plot(importance)$data$r2, importance$r2)
  drawn <- plot(importance, "predictions", sizes = c(1, 3))$data
  expect_equal(drawn$submodel, unname(c(fitted(submodel(importance, 1)), fitted(fit))))
  expect_refusal(plot(importance, "elpd"), "newdata")
  selection <- select_terms(bayes_lm(mpg ~ qsec + wt + hp, mtcars, seed = 1), path = importance)
  expect_equal(as.data.frame(selection)$term[-1], importance$variable)
})
