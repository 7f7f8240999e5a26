test_that("subset, weights and offset choose the rows that glm() does", {
  rows <- transform(airquality, w = Day %% 3)
  prepared <- suppressMessages(
    prepared_of(
      Ozone ~ Wind + offset(Day),
      rows,
      weights = w,
      offset = log(Temp),
      subset = Month > 6
    )
  )
  peer <- glm(
    Ozone ~ Wind + offset(Day),
    data = rows,
    weights = w,
    offset = log(Temp),
    subset = Month > 6 & w > 0
  )
  expect_equal(prepared$rows$y, unname(peer$y))
  expect_equal(prepared$rows$offset, peer$offset)
  expect_equal(prepared$rows$weights, unname(peer$prior.weights))
  expect_equal(prepared_of(mpg ~ wt, mtcars, subset = -(1:30))$rows$y, mtcars$mpg[31:32])
  expect_equal(prepared_of(mpg ~ wt, mtcars, subset = c(2, 2, 5))$rows$y, mtcars$mpg[c(2, 2, 5)])
})

test_that("special arguments pass through a wrapper function", {
  wrapper <- function(w = NULL, keep = NULL) {
    prepared_of(mpg ~ wt, mtcars, weights = w, subset = keep)
  }
  expect_equal(wrapper(1:32, 1:4)$rows$weights, 1:4)
  expect_equal(wrapper()$rows$weights, rep(1, 32))
  passed <- do.call(bayes_glm, list(mpg ~ wt, mtcars, weights = 1:32, draws = 10))
  expect_equal(glance(passed)$weight, 528)
  expect_identical(passed$call[[1]], quote(bayesift::bayes_glm))
})

test_that("bad rows are named", {
  expect_refusal(prepared_of(dist ~ speed, cars, weights = 5 - speed), "weights.*negative in row 3")
  expect_refusal(prepared_of(dist ~ speed, cars, weights = 1:3), "3 values.*50 rows")
  expect_refusal(prepared_of(dist ~ speed, cars, subset = speed > 99), "No rows")
  expect_refusal(prepared_of(dist ~ speed, cars, subset = 51), "subset")
  expect_refusal(prepared_of(Ozone ~ Wind, airquality, na_action = na.fail), "Ozone.*row 5")
  expect_refusal(prepared_of(dist ~ notes, transform(cars, notes = NA)), "Every row.*notes")
})

test_each_kind("weights that were scaled to sum to 1 are refused, with the remedy", {
  rows <- transform(plain_rows(300), w = z / sum(z))
  remedy <- "can't be frequencies.*300 rows.*w / mean\\(w\\)"
  expect_refusal(fit_with(y ~ x, rows, weights = w), remedy)
  expect_refusal(fit_with(y ~ x, rows, weights = round(w, 3)), remedy)
  expect_refusal(fit_with(y ~ x, rows, weights = w, subset = x > 0), "can't be frequencies")
  fit <- fit_with(y ~ x, transform(rows, w = w / mean(w)), weights = w)
  expect_near(coef(submodel(fit, "x"))[["x"]], 2, 0.15)
  expect_refusal(select_terms(fit, test = rows), remedy)
  if (kind == "lm") {
    expect_refusal(add_observations(fit, rows), remedy)
    expect_equal(glance(add_observations(fit, transform(rows[1:4, ], w = 0.25)))$weight, 301)
  }
})

test_that("fractions of an observation are frequencies, with a warning if little is left", {
  rows <- plain_rows(300)
  expect_silent(prepared_of(y ~ x, rows, weights = rep(0.2, 300)))
  expect_silent(prepared_of(y ~ x, rows, weights = z / 4))
  expect_warning(prepared_of(y ~ x, rows, weights = 100 * z / sum(z)), "count as 100 observations")
  expect_warning(prepared_of(y ~ x, rows, weights = rep(0.01, 300)), "count as 3 observations")
})
