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
