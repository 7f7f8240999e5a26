fit <- selection_fit(data = selection_data(size = 200), draws = 1000)
quick <- function(...) suppressWarnings(select_terms(fit, validate = "loo", ...))

test_that("a group enters as one, and gives all its terms", {
  selection <- quick(groups = list(pair = c("a", "d")))
  table <- as.data.frame(selection)
  expect_equal(table$term[2], "pair")
  expect_equal(max(table$size), 4)
  expect_equal(selected_terms(selection)[1:3], c("a", "d", "b"))
  expect_equal(table$elpd[2], as.data.frame(quick(path = c("a", "d")))$elpd[3])
})

test_that("kept terms come first in every fold, and are always selected", {
  for (search in c("forward", "l1")) {
    selection <- quick(keep = c("d", "c"), search = search)
    expect_equal(unique(lapply(fold_orders(selection), `[`, 1:2)), list(c("d", "c")))
    expect_equal(selected_terms(selection)[1:4], c("d", "c", "a", "b"))
  }
  expect_equal(selected_terms(quick(keep = c("a", "b", "g", "d"))), c("a", "b", "g", "d"))
})

test_that("a dear variable waits, and is paid for once", {
  for (search in c("forward", "l1")) {
    expect_false(as.data.frame(quick(cost = c(a = 1e4), search = search))$term[2] == "a")
  }
  data <- transform(selection_data(), y = y + 0.3 * a^2)
  fit <- short_glm(y ~ a * b + I(a^2), data)
  table <- as.data.frame(suppressWarnings(select_terms(fit, cost = c(a = 2, b = 300), seed = 1)))
  expect_equal(table$term[-1], c("a", "I(a^2)", "b", "a:b"))
  expect_equal(table$cost, c(0, 2, 2, 302, 302))
})

test_that("being cheap does not bring in a term that gains less than its noise", {
  data <- selection_data(size = 200)
  data$idle <- withr::with_seed(2, residuals(lm(rnorm(200) ~ a + y, data))) + 0.01 * data$y
  fit <- short_glm(y ~ a + idle, data)
  for (search in c("forward", "l1")) {
    selection <- select_terms(fit, search, "none", cost = c(a = 1e4, idle = 0.01))
    expect_equal(as.data.frame(selection)$term[-1], c("a", "idle"), label = search)
  }
})

test_that("contradictory rules are refused", {
  expect_refusal(quick(groups = list(x = c("a", "b"), z = "b")), "overlap.*\"b\"")
  expect_refusal(quick(groups = list(c("a", "b"))), "name for each group")
  expect_refusal(quick(groups = list(c = c("a", "b"))), "belongs to a term")
  expect_refusal(quick(groups = list(x = "z")), "The choices are")
  expect_refusal(quick(cost = c(a = -1)), "negative.*`a`")
  expect_refusal(quick(cost = c(z = 1)), "The variables are")
  expect_refusal(quick(cost = 1:5), "named")
  expect_refusal(quick(scope = ~ a * b, keep = "b:a"), "lower-order terms")
  crossed <- list(x = c("a", "b:c"), z = c("b", "a:c"))
  expect_refusal(quick(scope = ~ (a + b) * c, groups = crossed), "never enter")
})
