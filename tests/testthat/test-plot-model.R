linear <- bayes_lm(breaks ~ tension + wool, warpbreaks, seed = 1)
weight <- bayes_lm(mpg ~ wt + factor(cyl), mtcars, seed = 1)
counts <- bayes_glm(carb ~ wt, mtcars, family = "poisson", seed = 1)
binary <- bayes_glm(am ~ wt, mtcars, family = "binomial", seed = 1)

every_plot <- function(model, case) {
  types <- c("intervals", "prior", "trace", "effect", "check")
  c(lapply(types, function(type) plot(model, type)), list(plot(model, newdata = case)))
}

test_that("every plot of every kind of model draws without complaint", {
  withr::local_pdf(NULL)
  trees <- bayes_bart(mpg ~ wt, mtcars, trees = 10, chains = 1, draws = 50, warmup = 50, seed = 1)
  models <- list(weight, counts, binary, submodel(weight, terms = "wt"))
  plots <- unlist(lapply(models, every_plot, mtcars[1, ]), recursive = FALSE)
  shared <- lapply(c("effect", "check"), function(type) plot.bayesift_model(trees, type))
  for (plot in c(plots, shared, list(plot(linear, "effect"), ggplot2::autoplot(linear)))) {
    expect_s3_class(plot, "ggplot")
    expect_silent(ggplot2::ggplot_build(plot))
  }
})

test_that("plots convert to plotly", {
  skip_if_not_installed("plotly")
  withr::local_pdf(NULL)
  for (plot in c(every_plot(weight, mtcars[1, ]), list(plot(linear, "effect")))) {
    expect_silent(converted <- plotly::plotly_build(plotly::ggplotly(plot)))
    expect_gt(length(converted$x$data), 0)
  }
})

test_that("the predictive plot draws the density or masses, and marks the interval", {
  known <- bayes_lm(mpg ~ wt, mtcars, sigma = 3)
  exact <- predict(known, mtcars[1, ], interval = "prediction", level = 0.8)
  curve <- plot(known, newdata = mtcars[1, ], level = 0.8)$data
  expect_equal(curve$density, dnorm(curve$value, exact$estimate, exact$sd))
  expect_equal(range(curve$value[curve$part == "inside"]), c(exact$lower, exact$upper))

  masses <- plot(counts, newdata = mtcars[1, ])$data
  means <- predict_draws(counts, mtcars[1, ])
  expect_equal(masses$density, vapply(masses$value, function(y) mean(dpois(y, means)), 0))
})

test_that("the effect plot holds the other predictors where it is told to", {
  table <- plot(weight, variable = "wt", newdata = data.frame(cyl = 4))$data
  band <- table[table$part == "prediction", ]
  expected <- predict(weight, data.frame(wt = band$x, cyl = 4), interval = "prediction")
  expect_equal(band$upper, expected$upper)
  expect_equal(table$estimate[table$part == "data"], mtcars$mpg)
  expect_setequal(plot(weight, variable = "cyl")$data$x, c(4, 6, 8))

  streamed <- bayes_lm(mpg ~ wt, mtcars, keep_rows = FALSE)
  expect_refusal(plot(streamed, "effect"), "`data`")
  expect_equal(sum(plot(streamed, "effect", data = mtcars)$data$part == "data"), 32)
})

test_that("the prior plot draws a proper prior, and leaves out a flat one", {
  fit <- bayes_lm(mpg ~ wt, mtcars, prior_normal(-3, 1), prior_flat())
  table <- plot(fit, "prior", seed = 1)$data
  prior <- table[table$part == "prior", ]
  expect_equal(unique(as.character(prior$term)), "wt")
  expect_near(prior$density, dnorm(prior$value, -3, 1), 0.05)
})

test_that("the predictive check counts a weighted row as its copies", {
  collapsed <- as.data.frame(table(carb = mtcars$carb), stringsAsFactors = FALSE)
  fit <- bayes_glm(as.numeric(carb) ~ 1, collapsed, family = "poisson", weights = Freq, seed = 1)
  table <- plot(fit, "check", seed = 1)$data
  expect_equal(table$observed[match(1:4, table$value)], collapsed$Freq[1:4])
})

test_that("bad plot arguments are refused", {
  expect_refusal(plot(weight, "traces"), "`type` must be one of")
  expect_refusal(plot(weight, variable = "hp"), "`variable` must be one of")
  expect_refusal(plot(weight, "trace", variable = "wt"), "no use for `variable`")
  expect_refusal(plot(weight, newdata = mtcars), "one row")
  expect_refusal(plot(weight, parameters = "hp"), "`parameters` must be among")
})
