test_that("what a variable learns from the data is frozen", {
  degree <- 2
  formulas <- list(
    mpg ~ I(wt - mean(wt)) + I(hp > median(hp)),
    mpg ~ I(scale(wt)^2) + base::scale(hp) + scale(qsec, FALSE)[, 1],
    mpg ~ poly(scale(wt), 2),
    mpg ~ poly(wt, hp, degree = degree) + splines::bs(qsec, knots = quantile(qsec, 0.5)),
    mpg ~ factor(cyl, labels = c("s", "m", "l")) + relevel(factor(gear), "5") + cut(wt, 3),
    mpg ~ as.numeric(factor(carb)) + cut(hp, quantile(hp), include.lowest = TRUE)
  )
  for (formula in formulas) {
    prepared <- prepared_of(formula, mtcars)
    expected <- model.matrix(formula, mtcars)
    expect_equal(c(matrix_of(prepared, mtcars[9, ])), unname(expected[9, ]))
  }
})

test_that("values from outside the data become columns that new data must have", {
  extra <- mtcars$qsec
  prepared <- prepared_of(mpg ~ log(extra), mtcars)
  expect_equal(matrix_of(prepared, data.frame(extra = exp(1)))[[2]], 1)
  expect_refusal(matrix_of(prepared, mtcars), "no column `extra`")
  expect_refusal(matrix_of(prepared_of(mtcars$mpg ~ mtcars$wt, NULL), mtcars), "mtcars\\$wt")
  expect_refusal(prepared_of(mpg ~ extra[-1], mtcars), "31 values.*32 rows")
})

test_that("missing columns are named, even if a function has the name", {
  expect_refusal(prepared_of(mpg ~ wieght, mtcars), "no column `wieght`")
  expect_refusal(prepared_of(mpg ~ I(wt * wieght), mtcars), "no column `wieght`")
  expect_refusal(prepared_of(mpg ~ wt + offset(log(t)), mtcars), "no column `t`")
})

test_that("a basis skips missing rows, but a value that is not a number is an error", {
  expect_message(prepared <- prepared_of(Temp ~ poly(Ozone, 2), airquality), "37 rows of 153")
  expect_equal(c(matrix_of(prepared)[, -1]), c(poly(na.omit(airquality$Ozone), 2)))
  expect_refusal(suppressWarnings(prepared_of(mpg ~ log(wt - 2), mtcars)), "not a number in row 19")
  expect_refusal(prepared_of(mpg ~ log(vs), mtcars), "log\\(vs\\)` is infinite in row 1 ")
})
