curved <- transform(selection_data(size = 200), a = seq(-2, 2, length.out = 200), b = tanh(b))
curved$y <- 2 * curved$a^2 + 2 * curved$b + curved$d / 2
trees <- function(data) {
  suppressWarnings(bayes_bart(y ~ a + b + c, data, trees = 30, chains = 1, draws = 200, seed = 1))
}

test_that("a BART reference selects terms that it never saw", {
  selection <- select_terms(trees(curved), scope = ~ . + I(a^2) + I(c^2), folds = 3, seed = 1)
  expect_identical(selected_terms(selection)[1:3], c("a", "I(a^2)", "b"))
  expect_near(coef(submodel(selection, 2))["I(a^2)"], 2, 0.2)
  expect_equal(nrow(predict(submodel(selection, 2), data.frame(a = 1, b = 0))), 1)
})

test_that("linear terms that can't match BART say so", {
  selection <- select_terms(trees(curved), folds = 3, seed = 1)
  expect_output(print(selection), "rule was not met")
  expect_true("b" %in% selected_terms(selection))
})

test_that("a dot keeps the functions of the reference's formula", {
  fit <- local({
    cube <- function(x) x^3
    short_glm(y ~ cube(a) + b, curved)
  })
  expect_named(coef(submodel(fit, terms = ~ . - b)), c("(Intercept)", "cube(a)"))
})

test_that("bad scopes are refused", {
  fit <- short_glm(y ~ a + b, curved)
  expect_refusal(select_terms(fit, scope = y ~ a), "one-sided")
  expect_refusal(select_terms(fit, scope = ~ a + log(y)), "response")
  expect_refusal(select_terms(fit, scope = ~ a + offset(b)), "offset")
  expect_refusal(select_terms(fit, scope = ~ a + absent), "needs `absent`")
  expect_refusal(select_terms(fit, scope = ~ (1 | a)), "Group-level")
  expect_refusal(suppressWarnings(select_terms(fit, scope = ~ log(a))), "not a number")
})

test_that("data supplies columns that the reference did not use", {
  fit <- short_glm(y ~ a + b, curved, subset = 51:200)
  small <- submodel(fit, terms = ~ a + d, data = curved)
  expect_equal(coef(small), coef(lm(fitted(fit) ~ a + d, curved[51:200, ])))
  expect_refusal(submodel(fit, terms = ~d, data = curved[1:60, ]), "was fitted to")
  shuffled <- `rownames<-`(curved[200:1, ], NULL)
  expect_refusal(select_terms(fit, scope = ~d, data = shuffled), "same order")
  expect_refusal(select_terms(fit, data = curved), "no use")
})
