test_that("fitted values, residuals and augment() line up with the data", {
  fit <- suppressMessages(bayes_glm(Ozone ~ Temp, airquality, "gamma", seed = 1))
  complete <- airquality[!is.na(airquality$Ozone), ]
  expect_named(fitted(fit), rownames(complete))
  expect_equal(unname(fitted(fit)), predict(fit, complete)$estimate)
  expect_equal(residuals(fit), complete$Ozone - fitted(fit))
  expect_equal(residuals(fit, "pearson"), residuals(fit) / predict(fit, interval = "prediction")$sd)
  expect_identical(nobs(fit), 116L)
  expect_equal(augment(fit, airquality)[names(airquality)], complete)
  expect_equal(augment(fit)$.resid, unname(residuals(fit)))
  expect_equal(augment(fit, type = "link")$.resid, unname(residuals(fit)))
  expect_null(augment(fit, newdata = airquality["Temp"])$.resid)
  expect_equal(glance(fit)$shape, mean(as.matrix(fit)[, "shape"]))

  padded <- suppressMessages(update(fit, na.action = na.exclude))
  expect_identical(unname(is.na(residuals(padded))), is.na(airquality$Ozone))
  expect_identical(dim(simulate(padded, 3)), c(153L, 3L))
  expect_identical(nrow(augment(padded)), 153L)
})

test_that("simulate() is reproducible and has the data's mean", {
  fit <- bayes_glm(breaks ~ tension, warpbreaks, "poisson", seed = 1)
  expect_identical(simulate(fit, 2, seed = 5), simulate(fit, 2, seed = 5))
  expect_equal(
    mean(unlist(simulate(fit, 200, seed = 1))),
    mean(warpbreaks$breaks),
    tolerance = 0.02
  )
})

test_that("update() refits with a changed formula", {
  fit <- bayes_glm(mpg ~ ., mtcars[c("mpg", "wt", "hp")], seed = 1)
  expect_named(coef(update(fit, . ~ . - hp)), c("(Intercept)", "wt"))
})
