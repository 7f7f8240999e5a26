fit <- selection_fit(data = selection_data(size = 200), draws = 1000)
table_of <- function(...) as.data.frame(suppressWarnings(select_terms(fit, validate = "none", ...)))

test_that("a path scores as the search that finds it does", {
  searched <- table_of()
  expect_equal(table_of(path = searched$term[-1]), searched, tolerance = 1e-8)
  expect_equal(table_of(path = c("d", "a", "b"), max_terms = 2)$term, c("(Intercept)", "d", "a"))
})

test_that("a list gives any submodels, nested or not", {
  path <- list(c("a", "b"), c("b", "c", "g"), c("a", "b", "c", "g"))
  table <- table_of(path = path)
  expect_equal(table$term[-1], c("a + b", "c + g - a", "a"))
  expect_equal(table$elpd[3], table_of(path = path[[2]])$elpd[4])
  expect_equal(table_of(path = rev(path)), table)
  expect_named(coef(submodel(select_terms(fit, path = path), 1)), c("(Intercept)", "a", "b"))
})

test_that("a path honours groups and kept terms", {
  table <- table_of(path = c("pair", "g", "d"), groups = list(pair = c("a", "b")), keep = "d")
  expect_equal(table$term[-1], c("d", "pair", "g"))
})

test_that("an importance brings every term that its variables complete", {
  importance <- structure(
    data.frame(variable = c("b", "a")),
    class = c("bayesift_importance", "data.frame")
  )
  table <- table_of(path = importance, scope = ~ a * poly(b, 2) + c)
  expect_equal(table$term[-1], c("poly(b, 2)", "a + a:poly(b, 2)"))
  expect_refusal(table_of(path = importance, scope = ~ a + c), "\"b\".*The choices are")
})

test_that("bad paths are refused", {
  expect_refusal(table_of(path = c("a", "z")), "\"z\".*The choices are \"a\", \"b\"")
  expect_refusal(table_of(path = c("a", "a")), "more than once")
  expect_refusal(table_of(path = list()), "empty")
  expect_refusal(table_of(path = 1:2), "names of terms")
  expect_refusal(table_of(path = c("a", "a:g"), scope = ~ a * g), "lower-order")
})
