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
  expect_named(importance[1:5], c("size", "variable", "r2", "lower", "upper"))
  expect_equal(importance$r2, vapply(1:4, function(size) r2(order[1:size]), 0))
  for (size in 2:4) {
    expect_equal(which.max(vapply(1:size, function(i) r2(order[1:size][-i]), 0)), size)
  }
})

test_that("an importance is fixed by its seed, whatever the cores and R's own stream", {
  fit <- quick_bart(mpg ~ wt + hp + qsec, mtcars)
  stream <- withr::with_seed(1, {
    importance <- variable_importance(fit, cores = 2)
    runif(1)
  })
  expect_identical(stream, withr::with_seed(1, runif(1)))
  expect_identical(variable_importance(fit, cores = 1), importance)
  expect_false(identical(variable_importance(fit, seed = 2)$elpd, importance$elpd))
})

test_that("the ELPD of folds is that of fresh rows, and not of the training rows", {
  withr::local_seed(1)
  data <- friedman(3300, 8)
  fit <- quick_bart(y ~ ., data[1:300, ], trees = 50, warmup = 500, thin = 4)
  folded <- variable_importance(fit, folds = 10)$elpd / 300
  fresh <- variable_importance(fit, newdata = data[-(1:300), ])$elpd / 3000
  expect_near(folded, fresh, 0.2)
  expect_gt(variable_importance(fit, newdata = data[1:300, ])$elpd[8] / 300, folded[8] + 0.3)
})

test_that("noise gives no variables, and weak effects are kept", {
  withr::local_seed(1)
  noise <- data.frame(matrix(rnorm(3000), 300), y = rnorm(300))
  importance <- variable_importance(quick_bart(y ~ ., noise, trees = 100))
  expect_identical(selected_terms(importance), character())
  expect_gt(length(selected_terms(importance, tolerance = 0.01)), 3)
  expect_output(print(importance), "Keep no variables")
  expect_near(predict(submodel(importance), noise[1:2, ])$estimate, mean(noise$y), 0.05)

  data <- data.frame(matrix(rnorm(12000), 600))
  data$y <- rbinom(600, 1, plogis(as.matrix(data[1:5]) %*% c(1, 0.5, 0.5, 0.5, 0.5)))
  fit <- quick_bart(y ~ ., data, "binomial", trees = 100, warmup = 300, thin = 4)
  expect_gte(sum(selected_terms(variable_importance(fit)) %in% paste0("X", 1:5)), 4)
})

test_that("a rare flag that explains most of the variance comes first", {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(10000), b = rnorm(10000), flag = 0)
  data$flag[setdiff(1:10000, spread_positions(10000, 5000))[1:10 * 400]] <- 1
  data$y <- data$a + 65 * data$flag + rnorm(10000)
  fit <- quick_bart(y ~ ., data, draws = 20)
  importance <- variable_importance(fit)
  expect_equal(selected_terms(importance), c("flag", "a"))
  expect_near(importance$r2[1], var(65 * data$flag) / var(data$a + 65 * data$flag), 0.03)
  expect_near(mean(as.matrix(submodel(importance, terms = "a"))), sd(data$y - data$a), 0.1)
  expect_equal(variable_importance(fit, newdata = data[1:3], folds = 0)$r2, importance$r2)
})

test_that("among many variables, several are removed at a time and some sizes are skipped", {
  withr::local_seed(1)
  data <- data.frame(matrix(rnorm(150 * 130), 150))
  data$y <- 3 * data$X77 + 2 * data$X130 + rnorm(150)
  importance <- variable_importance(quick_bart(y ~ ., data, draws = 10, warmup = 1000), folds = 2)
  expect_setequal(importance$variable, paste0("X", 1:130))
  expect_equal(importance$variable[1:2], c("X77", "X130"))
  expect_equal(which(!is.na(importance$elpd)), c(1:100, 120, 130))
  expect_output(print(importance), "and 100 more variables")
})

test_that("the hour, temperature and weekday drive the bikes", {
  fit <- quick_bart(count ~ ., bikes, "negbin", trees = 100, draws = 200, warmup = 1000, thin = 3)
  backward <- variable_importance(fit, "backward")
  expect_equal(backward$variable[1], "hour")
  expect_setequal(backward$variable[2:3], c("temperature", "weekday"))
  inclusion <- variable_inclusion(fit)$variable
  order_by <- function(...) suppressWarnings(variable_importance(fit, ..., folds = 0))$variable
  expect_equal(order_by("inclusion"), inclusion)
  expect_equal(order_by("inclusion_backward", 4)[1:4], inclusion[1:4])

  held_out <- bikes_hourly[seq(11, 17379, by = 20), ]
  scored <- variable_importance(fit, "backward", newdata = held_out, draws = 400)
  elpd <- function(model) sum(log(colMeans(exp(log_density(model, held_out)))))
  expect_equal(scored$elpd[c(2, 6)], c(elpd(submodel(scored, 2)), elpd(fit)))
  expect_equal(scored$elpd_diff, scored$elpd - elpd(fit))
  expect_equal(scored$share[2], 1 - scored$elpd_diff[2] / (elpd(submodel(scored, 0)) - elpd(fit)))
  expect_null(variable_importance(fit, newdata = held_out[1:6], folds = 0)$elpd)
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
  expect_warning(variable_importance(fit, "inclusion"), "falls on adding `[bc]`.*backward")
  expect_no_warning(variable_importance(fit))
})

test_that("an order that keeps noise ahead of a two-level factor is reported", {
  withr::local_seed(1)
  data <- data.frame(z = rnorm(300), g = gl(2, 150))
  data$y <- 3 * (data$g == 1) + rnorm(300)
  fit <- quick_bart(y ~ ., data, trees = 100, control = list(split_weights = c(z = 2)))
  expect_warning(variable_importance(fit, "inclusion"), "would keep `z`.*backward")
  expect_equal(selected_terms(variable_importance(fit, "backward")), "g")
})

test_that("bad arguments list the valid choices", {
  fit <- quick_bart(mpg ~ wt + hp + qsec, mtcars)
  expect_refusal(variable_importance(fit, "inclusion_backward", fixed = 4), "from 1 to 3")
  expect_refusal(variable_importance(fit, fixed = 1), "inclusion_backward")
  expect_refusal(variable_importance(fit, "forward"), "backward")
  expect_refusal(variable_importance(fit, newdata = mtcars[1, ]), "two rows")
  expect_refusal(variable_importance(fit, folds = 1), "folds")
  expect_refusal(variable_importance(fit, folds = 3, newdata = mtcars), "not both")
  expect_equal(nrow(variable_importance(quick_bart(mpg ~ 1, mtcars))), 0)
})

test_that("an importance prints, plots and serves as a path", {
  fit <- quick_bart(mpg ~ qsec + wt + hp, mtcars)
  importance <- variable_importance(fit, "backward")
  expect_output(print(importance), "5 refits.*Keep wt")
  unscored <- variable_importance(fit, folds = 0)
  expect_output(print(unscored), "Within 0.01 of the reference")
  expect_refusal(selected_terms(unscored, share = 0.5), "no held-out scores")
  expect_equal(plot(importance)$data$r2, importance$r2)
  drawn <- plot(importance, "predictions", sizes = c(1, 3))$data
  expect_equal(drawn$submodel, unname(c(fitted(submodel(importance, 1)), fitted(fit))))
  expect_refusal(plot(unscored, "elpd"), "newdata")
  selection <- select_terms(bayes_lm(mpg ~ qsec + wt + hp, mtcars, seed = 1), path = importance)
  expect_equal(as.data.frame(selection)$term[-1], importance$variable)
})
