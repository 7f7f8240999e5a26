# marginaleffects takes this operator from base R, which has it only since 4.4.
library(rlang, include.only = "%||%")

cars <- transform(mtcars, gear = factor(gear))
formula <- mpg ~ wt + log(hp) + gear
grow <- function(...) suppressWarnings(bayes_bart(..., trees = 50, draws = 100, seed = 1))
sampled <- bayes_glm(formula, cars, seed = 1)
models <- list(
  bayes_lm(formula, cars, seed = 1),
  sampled,
  grow(formula, cars),
  submodel(sampled, terms = c("wt", "gear"))
)

interval <- function(draws) quantile(draws, c(0.5, 0.025, 0.975), names = FALSE)
reported <- function(x) c(x$estimate[1], x$conf.low[1], x$conf.high[1])

test_that("predictions and comparisons summarise the draws", {
  for (model in models) {
    at <- function(...) predict_draws(model, transform(cars, ...))
    by_gear <- marginaleffects::avg_comparisons(model, variables = "gear")
    expect_equal(reported(by_gear), interval(rowMeans(at(gear = "4") - at(gear = "3"))))
    by_weight <- marginaleffects::avg_comparisons(model, variables = list(wt = 2:3))
    expect_equal(reported(by_weight), interval(rowMeans(at(wt = 3) - at(wt = 2))))
    expect_equal(reported(marginaleffects::predictions(model)), interval(predict_draws(model)[, 1]))
    curve <- marginaleffects::plot_predictions(model, condition = "wt", draw = FALSE)
    expect_gt(curve$estimate[1], tail(curve$estimate, 1))
  }
})

test_that("a linear model's slopes are its derivatives", {
  binary <- bayes_glm(am ~ wt + hp, cars, family = "binomial", seed = 1)
  chance <- predict_draws(binary)
  slope <- as.matrix(binary)[, "wt"]
  on <- function(type) reported(marginaleffects::avg_slopes(binary, variables = "wt", type = type))
  expect_equal(on("response"), interval(slope * rowMeans(chance * (1 - chance))), tolerance = 1e-4)
  expect_equal(on("link"), interval(slope), tolerance = 1e-4)
})

test_that("the slopes of trees, whole or pruned, are those of the truth", {
  set.seed(1)
  rows <- data.frame(
    x = rnorm(500),
    year = sample(2010:2020, 500, TRUE),
    size = rlnorm(500),
    flag = rbinom(500, 1, 0.5),
    noise = runif(500)
  )
  rows$y <- with(rows, 2 * x - 0.5 * (year - 2015) + sqrt(size) + flag + rnorm(500, 0, 0.5))
  truth <- c(x = 2, year = -0.5, size = mean(0.5 / sqrt(rows$size)), flag = 1, noise = 0)
  rows$x[1:10] <- NA
  fit <- grow(y ~ ., rows)
  pruned <- submodel(suppressWarnings(variable_importance(fit)), terms = c("x", "year"))
  for (model in list(fit, pruned)) {
    slopes <- marginaleffects::avg_slopes(model, newdata = rows[-(1:10), ])
    expect_near(slopes$estimate, truth[slopes$term], 0.15)
    expect_gt(min(slopes$conf.high - slopes$conf.low), 0.01)
  }
  expect_near(marginaleffects::avg_slopes(fit, variables = "x")$estimate, 2, 0.2)

  one <- transform(rows[11, ], year = 2010L)
  step <- predict_draws(fit, transform(one, year = 2011L)) - predict_draws(fit, one)
  at_edge <- marginaleffects::slopes(fit, variables = "year", newdata = one)
  expect_equal(reported(at_edge), interval(step), tolerance = 1e-6)
})
