test_each_kind("weights are frequencies, and a zero weight drops the row", {
  rows <- transform(plain_rows(), w = rep(c(3, 1, 0, 2), 15))
  rows$y[rows$w == 0] <- 1e6
  weighted <- fit_with(y ~ x + g, rows, weights = w)
  copied <- fit_with(y ~ x + g, rows[rep(1:60, rows$w), ])
  expect_equal(weighted$priors, copied$priors)
  expect_same_posterior(weighted, copied, rows)
  expect_same_posterior(submodel(weighted, "x"), submodel(copied, "x"), rows)
  expect_output(print(weighted), "45, with weights that sum to 90")
  curves <- lapply(list(weighted, copied), function(fit) as.data.frame(quick_selection(fit))$elpd)
  expect_near(curves[[1]], curves[[2]], 6)
})

test_each_kind("rows with trials score as the expanded rows do", kinds = c("glm", "bart"), {
  rows <- data.frame(x = rnorm(40), z = rnorm(40), n = sample(30, 40, replace = TRUE))
  rows$k <- rbinom(40, rows$n, plogis(rows$x))
  expanded <- rows[rep(1:40, rows$n), c("x", "z")]
  expanded$y <- sequence(rows$n) <= rep(rows$k, rows$n)
  fit <- fit_with(cbind(k, n - k) ~ x + z, rows, "binomial")
  expect_same_posterior(fit, fit_with(y ~ x + z, expanded, "binomial"), rows)
  selection <- select_terms(fit, test = rows)
  scores <- as.data.frame(selection, statistics = c("accuracy", "auc"))[2, ]
  chance <- predict(submodel(selection, 1), expanded)$estimate
  expect_near(scores$accuracy, mean((chance > 0.5) == expanded$y), 0.01)
  pairs <- outer(chance[expanded$y], chance[!expanded$y], "-")
  expect_equal(scores$auc, mean((sign(pairs) + 1) / 2))
})

test_each_kind("the modelled class is glm()'s, and is named", kinds = c("glm", "bart"), {
  rows <- transform(plain_rows(), y = ifelse(y > 1, "high", "low"))
  responses <- list(
    low = factor(rows$y),
    high = factor(rows$y, c("low", "high")),
    `TRUE` = rows$y == "high"
  )
  for (class in names(responses)) {
    rows$y <- responses[[class]]
    for (model in with_submodels(fit_with(y ~ x, rows, "binomial"))) {
      expect_identical(predict(model, data.frame(x = 1.5))$estimate > 0.5, class != "low")
      expect_output(print(model), sprintf('y is "%s"', class))
      expect_equal(log_density(model, transform(rows, y = as.character(y))), log_density(model))
    }
  }
})

test_each_kind("missing values are ignored, dropped aloud or routed", {
  rows <- plain_rows()
  expect_equal(nobs(expect_silent(fit_with(y ~ . - z, transform(rows, z = NA)))), 60)
  rows$y[5] <- rows$x[9] <- NA
  dropped <- if (kind == "bart") 1 else 2
  expect_message(fit <- fit_with(y ~ x + g, rows), sprintf("Dropped %d rows? of 60", dropped))
  expect_equal(nobs(fit), 60 - dropped)
  expect_output(print(fit), sprintf("%d more dropped", dropped))
  expect_identical(selected_terms(suppressMessages(quick_selection(fit)))[1], "x")
  rows$x[12] <- -Inf
  expect_refusal(fit_with(y ~ x + g, rows), "`x` is infinite in row 12")
})

test_each_kind("awkward column names are only names", {
  names <- c("living area", "gr\u00f6\u00dfe", "sigma", "weights", "{x}", "x1", "x10", "a:b", "%s")
  names <- names[!is.na(iconv(names, "UTF-8", ""))]
  rows <- as.data.frame(matrix(rnorm(80 * length(names)), 80, dimnames = list(NULL, names)))
  rows$y <- 3 * rows$`{x}` + 2 * rows$x1 + rows$`living area` + rnorm(80, 0, 0.3)
  rows$id <- sprintf("case %d", 1:80)
  fit <- suppressMessages(fit_with("y ~ . - id", rows))
  selection <- quick_selection(fit)
  expect_identical(selected_terms(selection)[1:3], c("`{x}`", "x1", "`living area`"))
  expect_output(print(selection), "{x}", fixed = TRUE)
  expect_s3_class(ggplot2::ggplot_build(plot(selection))$plot, "ggplot")
  expect_finite(predict(submodel(selection, 2), rows[c("x1", "{x}")]))
  expect_named(
    coef(suppressMessages(submodel(fit, c("living area", "sigma")))),
    c("(Intercept)", "`living area`", "sigma")
  )
  expect_identical(posterior::nvariables(posterior::as_draws(fit)), ncol(as.matrix(fit)))
  expect_finite(partial_dependence(fit, "{x}")$estimate)
  expect_refusal(predict(fit, rows[names != "{x}"]), "`\\{x\\}`")
  if (kind != "bart") {
    expect_named(coef(fit), names(coef(lm(y ~ . - id, rows))))
  }
})

test_each_kind("group-level and smooth terms are refused", {
  rows <- plain_rows()
  expect_refusal(fit_with(y ~ x + (1 | g), rows), "1 \\| g.*not supported")
  expect_refusal(fit_with(y ~ s(x), rows), "s\\(x\\).*not supported")
  expect_refusal(select_terms(fit_with(y ~ x + g, rows), scope = ~ x + (x || g)), "not supported")
})

test_each_kind("containers and column types give what a plain data frame does", {
  rows <- transform(plain_rows(), day = as.Date("2024-01-01") + sample(60), flag = z > 2)
  rows$time <- as.POSIXct("2024-01-01", "UTC") + 3600 * sample(60)
  rows$grade <- ordered(rows$g)
  rows$pair <- matrix(rnorm(120), 60)
  formula <- y ~ x + day + time + flag + grade + pair
  fit <- fit_with(formula, rows)
  numbers <- transform(rows, day = as.double(day), time = as.double(time))
  expect_equal(predict(fit_with(formula, numbers)), predict(fit))
  for (model in with_submodels(fit)) {
    expect_equal(predict(model, rows[4, ]), predict(model)[4, ])
  }
  plain <- rows[c("y", "x", "z")]
  expected <- predict(fit_with(y ~ ., plain))
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  for (convert in list(as.matrix, as.list, tibble::as_tibble, data.table::as.data.table)) {
    expect_equal(predict(fit_with(y ~ ., convert(plain)), convert(plain)), expected)
  }
})

test_each_kind("numbers read as text, and id columns, are named with the cause", {
  rows <- plain_rows()
  texts <- list(
    "1,5" = replace(sub(".", ",", rows$z, fixed = TRUE), 1, "1,5"),
    "1 200" = format(1199 + 1:60, big.mark = " "),
    "n/a" = replace(as.character(round(rows$z, 2)), 7, "n/a")
  )
  for (cause in names(texts)) {
    for (text in list(texts[[cause]], factor(texts[[cause]]))) {
      rows$z <- text
      expect_message(fit_with(y ~ ., rows), paste0("`z`.*numbers stored as text.*", cause))
      expect_refusal(fit_with(z ~ x, rows), "`z`.*numbers stored as text")
    }
  }
  expect_message(fit_with(y ~ ., transform(rows, z = paste0("P", 1:60))), "`z`.*like an id")
  expect_message(fit_with(y ~ ., transform(rows, z = format(Sys.Date() + 1:60))), "`z`.*dates")
  expect_message(fit_with(y ~ . - z, transform(rows, id = 60:1)), "`id`.*looks like an id")
  expect_message(fit_with(y ~ z, transform(rows, z = c("Yes", "yes", "no"))), "only in case")
})

test_each_kind("impossible counts are refused with their row", kinds = c("glm", "bart"), {
  rows <- transform(plain_rows(), y = 2, n = 3)
  for (family in c("poisson", "negbin")) {
    expect_refusal(fit_with(y ~ x, within(rows, y[4] <- -1), family), "row 4 has -1")
    expect_refusal(fit_with(y ~ x, within(rows, y[9] <- 2.5), family), "row 9 has 2.5")
  }
  rows$y[6] <- 4
  expect_refusal(fit_with(cbind(y, n - y) ~ x, rows, "binomial"), "more successes.*row 6")
  expect_refusal(fit_with(y / n ~ x, rows, "binomial", weights = n), "more successes.*row 6")
})
