test_that("inclusion is the mean share of the splits that divide rows", {
  data <- mixed_rows()
  fit <- quick_bart(y ~ a + b + g, data, draws = 10)
  codes <- oracle_codes(fit, data)
  used <- function(node, rows = TRUE) {
    if (!is.null(node$column)) {
      sent <- codes[[node$column]] %in% node$codes
      divides <- any(rows & sent) && any(rows & !sent)
      c(node$column[divides], used(node$left, rows & sent), used(node$right, rows & !sent))
    }
  }
  shares <- vapply(
    1:20,
    function(draw) proportions(tabulate(unlist(lapply(read_trees(fit$forest, draw), used)), 3)),
    numeric(3)
  )
  inclusion <- variable_inclusion(fit, level = 0.5)
  rows <- match(inclusion$variable, c("a", "b", "g"))
  expect_named(inclusion, c("variable", "inclusion", "lower", "upper"))
  expect_equal(inclusion$inclusion, sort(rowMeans(shares), decreasing = TRUE))
  expect_equal(inclusion$upper, apply(shares, 1, quantile, 0.75)[rows])
})

test_that("a matrix is one variable, and only BART has inclusion", {
  fit <- quick_bart(mpg ~ poly(wt, 3) + hp, mtcars)
  expect_setequal(variable_inclusion(fit)$variable, c("poly(wt, 3)", "hp"))
  expect_equal(nrow(variable_inclusion(quick_bart(mpg ~ 1, mtcars))), 0)
  expect_refusal(variable_inclusion(bayes_lm(mpg ~ wt, mtcars)), "bayes_bart")
})
