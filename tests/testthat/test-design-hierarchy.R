test_that("a term is of lower order than those that it divides, however they are written", {
  centre <- 3
  lower_labels <- function(formula) {
    design <- suppressWarnings(bayes_lm(formula, mtcars, draws = 1))$design
    labels <- term_labels(design)
    labels[lower_order_terms(design)[[length(labels)]]]
  }
  expect_identical(lower_labels(mpg ~ wt + hp + qsec + wt:hp), c("wt", "hp"))
  expect_identical(lower_labels(mpg ~ hp + wt + I(wt^2) + I(wt^3 / 10)), c("wt", "I(wt^2)"))
  expect_identical(lower_labels(mpg ~ wt + hp + I((wt - centre) * hp)), c("wt", "hp"))
  expect_identical(lower_labels(mpg ~ wt + log(wt) + I(log(wt)^2)), "log(wt)")
  expect_identical(lower_labels(mpg ~ I(wt^2) + wt:am + I(wt^2):am), c("I(wt^2)", "wt:am"))
  for (other in c(mpg ~ wt + hp + I(wt / hp), mpg ~ wt + hp + I(wt + hp), mpg ~ wt + I(wt^0.5))) {
    expect_identical(lower_labels(other), character())
  }
})
