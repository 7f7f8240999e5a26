test_that("the extractors agree with glm()'s", {
  fit <- bayes_glm(mpg ~ factor(cyl) + log(wt), mtcars, weights = carb, seed = 1)
  peer <- glm(mpg ~ factor(cyl) + log(wt), data = mtcars, weights = carb)
  expect_equal(c(model.matrix(fit)), c(model.matrix(peer)))
  expect_equal(weights(fit), unname(weights(peer)))
  expect_equal(labels(terms(fit)), labels(terms(peer)))
  expect_equal(model.frame(fit), mtcars[c("cyl", "wt", "mpg", "carb")])
  expect_equal(sigma(fit), sqrt(deviance(peer) / (sum(mtcars$carb) - 4)), tolerance = 0.02)

  probit <- bayes_glm(am ~ wt, mtcars, binomial("probit"), seed = 1)
  expect_identical(family(probit)$link, "probit")
  expect_refusal(sigma(probit), "no `sigma`")
})

test_each_kind("terms() gives the fitted bases for new rows", {
  formula <- mpg ~ poly(wt, 2) + scale(hp) + splines::ns(qsec, 2) + offset(log(drat))
  new <- mtcars[c(3, 9, 20, 31), ]
  expected <- model.matrix(formula, mtcars)[rownames(new), ]
  for (model in with_submodels(fit_with(formula, mtcars))) {
    x <- model.matrix(delete.response(terms(model)), new)
    expect_equal(x[, colnames(expected)], expected)
  }
  centred <- terms(fit_with(mpg ~ I(wt - mean(wt)), mtcars))
  expect_equal(unname(model.matrix(centred, new)[, 2]), new$wt - mean(mtcars$wt))
})
