test_each_kind("a few new rows get the values that they have in the full table", {
  rows <- plain_rows()
  fit <- allow_confounding(fit_with(y ~ poly(x, 2) + scale(z) + splines::ns(z, 2), rows))
  for (model in with_submodels(fit)) {
    whole <- predict(model, rows, interval = "prediction")
    expect_equal(predict(model, interval = "prediction"), whole)
    expect_equal(predict(model, rows[7, ], interval = "prediction"), whole[7, ])
    expect_equal(predict(model, rows[11:15, ], interval = "prediction"), whole[11:15, ])
  }
})

test_each_kind("levels match by label, under the stored contrasts", {
  rows <- plain_rows()
  for (model in with_submodels(fit_with(y ~ x + g, rows))) {
    whole <- predict(model, rows)
    withr::with_options(list(contrasts = c("contr.sum", "contr.poly")), {
      expect_equal(predict(model, transform(rows, g = factor(g, c("c", "a", "b")))), whole)
      expect_equal(predict(model, transform(rows, g = paste0(g, " "))), whole)
      expect_equal(predict(model, droplevels(rows[3, ])), whole[3, ])
    })
  }
})

test_each_kind("an unseen level is an error, unless the submodel does not use the column", {
  fit <- fit_with(y ~ x + g, plain_rows())
  new <- data.frame(x = 0, g = c("a", "zebra"))
  for (model in with_submodels(fit)) {
    expect_refusal(predict(model, new), "`g`.*zebra.*row 2")
  }
  expect_finite(predict(submodel(fit, "x"), new))
})

test_each_kind("a submodel needs only its own columns", {
  fit <- fit_with(y ~ ., plain_rows())
  own <- data.frame(x = 1)
  expect_near(predict(submodel(quick_selection(fit), 1), own)$estimate, 3.3, 0.5)
  if (kind == "bart") {
    expect_finite(predict(submodel(variable_importance(fit, "backward"), 1), own))
  }
  expect_refusal(predict(fit, own), "no column `z` and `g`")
})

test_each_kind("small shapes keep their form", {
  rows <- plain_rows()
  fits <- lapply(c(y ~ x, if (kind != "bart") c(y ~ 1, y ~ 0 + x)), fit_with, rows)
  empty <- lapply(fits, function(fit) submodel(quick_selection(fit), 0))
  for (model in c(unlist(lapply(fits, with_submodels), recursive = FALSE), empty)) {
    for (size in 0:1) {
      new <- rows[seq_len(size), ]
      expect_identical(dim(predict(model, new, interval = "prediction")), c(size, 4L))
      expect_identical(ncol(predict_draws(model, new, "prediction")), size)
      expect_identical(dim(log_density(model, new)), c(nrow(as.matrix(model)), size))
    }
    expect_output(print(summary(model)))
    expect_s3_class(tidy(model), "data.frame")
  }
  expect_finite(predict(fit_with(carb ~ wt, mtcars[1, ], prior_aux = 1), mtcars[1:2, ]))
})

test_each_kind("a misspelt newdata is an error", {
  rows <- plain_rows()
  for (model in with_submodels(fit_with(y ~ x, rows))) {
    expect_refusal(predict(model, new_data = rows), "new_data")
    expect_refusal(augment(model, new_data = rows), "new_data")
    expect_error(predict_draws(model, new_data = rows), "new_data")
    expect_error(log_density(model, new_data = rows), "new_data")
  }
})

test_each_kind("doubling the exposure doubles the mean", kinds = c("glm", "bart"), {
  rows <- transform(plain_rows(), t = z, y = rpois(60, z * exp(1 + x / 2)))
  fits <- list(
    fit_with(y ~ x + offset(log(t)), rows, "poisson"),
    fit_with(y ~ x, rows, "negbin", offset = log(t))
  )
  for (model in unlist(lapply(fits, with_submodels), recursive = FALSE)) {
    expect_equal(predict(model, transform(rows, t = 2 * t)), 2 * predict(model, rows))
    expect_refusal(predict(model, rows["x"]), "no column `t`")
  }
})

test_each_kind("a missing value in new data gives a row of NA in place, and Inf an error", {
  rows <- plain_rows()
  new <- transform(rows[1:3, ], x = c(0, NA, 1), z = NA)
  for (model in with_submodels(fit_with(y ~ x + g, rows))) {
    routed <- model$design$allows_missing
    expect_identical(is.na(predict(model, new)$upper), c(FALSE, !routed, FALSE))
    expect_equal(predict(model, new)[-2, ], predict(model, new[-2, ]))
    expect_identical(is.na(log_density(model, new)[1, ]), c(FALSE, !routed, FALSE))
    expect_refusal(predict(model, transform(new, x = c(0, 0, Inf))), "`x` is infinite in row 3")
  }
})

test_each_kind("new values of another type are converted only when that is certain", {
  rows <- transform(plain_rows(), day = as.Date("2024-01-01") + 1:60, flag = x > 0)
  fit <- fit_with(y ~ z + day + flag, rows)
  typed <- transform(rows, z = format(z, digits = 17), day = format(day), flag = as.integer(flag))
  expect_equal(predict(fit, typed), predict(fit, rows))
  expect_equal(predict(fit, transform(rows, day = as.POSIXct(format(day)))), predict(fit, rows))
  expect_refusal(predict(fit, transform(rows, z = "1,5")), "`z`.*row 1.*1,5")
  expect_refusal(predict(fit, transform(rows, day = "01/02/2024")), "`day`.*01/02/2024")
  expect_refusal(predict(fit, transform(rows, day = 5)), "`day`")
})
