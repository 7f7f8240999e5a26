test_that("the design equals model.matrix(), and replays on any rows, for random formulas", {
  set.seed(1)
  for (i in 1:80) {
    rows <- transform(random_table(30), y = rnorm(30))
    formula <- random_formula()
    prepared <- prepared_of(formula, rows)
    expected <- model.matrix(formula, rows)
    x <- matrix_of(prepared)
    expect_identical(colnames(x), colnames(expected))
    expect_equal(c(x), c(expected))
    expect_identical(column_terms(prepared$design), attr(expected, "assign"))

    some <- sample(30, sample(0:3, 1))
    expect_equal(matrix_of(prepared, droplevels(rows[some, ])), x[some, , drop = FALSE])
    term <- sample(length(prepared$design$terms), 1)
    columns <- column_terms(prepared$design) %in% c(0, term)
    prepared$design <- subset_design(prepared$design, term)
    own <- rows[raw_columns(prepared$design$variables)]
    expect_equal(matrix_of(prepared, own), x[, columns, drop = FALSE])
  }
})

test_that("a factor's own contrasts are used and kept", {
  rows <- warpbreaks
  contrasts(rows$tension) <- contr.helmert(3)
  prepared <- prepared_of(breaks ~ tension + C(wool, sum), rows)
  expected <- model.matrix(breaks ~ tension + C(wool, sum), rows)
  expect_equal(c(matrix_of(prepared, warpbreaks)), c(expected))
})

test_that("designs past a limit are refused with their size", {
  rows <- data.frame(y = 1:600, f = factor(1:300), g = factor(rep(1:200, 3)))
  expect_refusal(prepared_of(y ~ f * g, rows), "59,999 columns")
  withr::local_options(bayesift.max_levels = 250, bayesift.max_cells = 1e5)
  expect_refusal(prepared_of(y ~ f, rows), "`f` has 300 levels")
  expect_refusal(bayes_glm(y ~ g, rows), "600 by 200")
})
