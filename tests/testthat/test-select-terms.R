test_that("the bike counts give the known order and scores", {
  selection <- select_terms(bayes_glm(count ~ ., bikes, family = "negbin", seed = 1))
  table <- as.data.frame(selection)
  expect_named(table, c("size", "term", "elpd", "elpd_se", "elpd_diff", "elpd_diff_se", "share"))
  expect_equal(selected_terms(selection), c("hour", "temperature", "humidity", "month"))
  expect_near(table$elpd[1:5], c(-5413, -5287, -5236, -5213, -5205), 4)
  expect_near(table$elpd - table$elpd_diff, -5206.1, 1)
})

test_that("body fat gives abdomen, weight and wrist", {
  data <- outside_data("body_fat.csv")
  selection <- select_terms(
    bayes_glm(siri ~ ., data, prior = prior_horseshoe(5), seed = 1),
    seed = 1
  )
  expect_equal(as.data.frame(selection)$term[2:4], c("abdomen", "weight", "wrist"))
  expect_true(length(selected_terms(selection)) %in% 2:3)
})

test_that("every family and kind of reference finds the strong terms", {
  for (kind in names(selection_families)) {
    fit <- selection_fit(kind, data = selection_data(kind, 200), draws = 200)
    selection <- select_terms(fit, max_terms = 2, seed = 1, control = list(draws = 50))
    expect_equal(as.data.frame(selection)$term[-1], c("a", "b"), label = kind)
  }
  exact <- bayes_lm(y ~ a + b + c + d, selection_data(size = 200))
  expect_equal(selected_terms(select_terms(exact, folds = 3, seed = 1)), c("a", "b"))
})

test_that("collapsed rows with weights select as the raw rows do", {
  data <- selection_data("poisson")
  fit <- selection_fit("poisson", weights = w)
  copies <- rep(1:80, data$w)
  raw <- as_reference(predict_draws(fit)[, copies], formula(fit), data[copies, ], "poisson")
  weighted <- suppressWarnings(select_terms(fit, validate = "loo"))
  expanded <- suppressWarnings(select_terms(raw, validate = "loo"))
  expect_equal(as.data.frame(weighted), as.data.frame(expanded), tolerance = 1e-5)
  expect_equal(term_stability(weighted), term_stability(expanded))
})

test_that("odd designs give finite selections", {
  data <- transform(selection_data(size = 20), same = 1, twice = 2 * a, id = c("x", rep("y", 19)))
  data[paste0("noise", 1:25)] <- withr::with_seed(1, matrix(rnorm(500), 20))
  names(data)[2:4] <- c("living area", "{x}", "sigma")
  formulas <- list(y ~ 1, y ~ 0 + g + a, y ~ a + twice + same + id, y ~ .)
  for (formula in formulas) {
    fit <- short_glm(formula, data, draws = 200)
    for (validate in c("loo", "kfold")) {
      selection <- suppressWarnings(select_terms(fit, validate = validate, seed = 1))
      expect_true(all(is.finite(as.matrix(as.data.frame(selection)[-2]))))
      expect_output(print(selection), "Keep")
    }
  }
  kept <- select_terms(fit, keep = c("living area", "`{x}`"), max_terms = 2, folds = 2, seed = 1)
  expect_equal(suppressMessages(selected_terms(kept)), c("`living area`", "`{x}`"))
})

test_that("a saved selection gives the same submodel, and no seed is needed or touched", {
  fit <- selection_fit(data = selection_data(size = 300), draws = 1000)
  withr::local_seed(1)
  before <- .Random.seed
  selection <- select_terms(fit)
  select_terms(fit, folds = 2, seed = 1)
  expect_identical(.Random.seed, before)
  restored <- unserialize(serialize(selection, NULL))
  expect_identical(as.matrix(submodel(restored)), as.matrix(submodel(selection)))
})

test_that("contradictory arguments are refused", {
  fit <- selection_fit()
  expect_refusal(select_terms(fit, scope = ~ a + b, keep = "c"), "`keep` names \"c\".*in scope")
  expect_refusal(select_terms(fit, keep = c("a", "b"), max_terms = 1), "`max_terms` is 1")
  expect_refusal(select_terms(fit, max_terms = -1), "max_terms")
  expect_refusal(select_terms(fit, penalty = -1), "penalty")
  expect_refusal(select_terms(fit, "l1", path = "a"), "not both")
  expect_refusal(select_terms(fit, folds = 1:3), "length 3, but the fit has 80 rows")
  expect_refusal(select_terms(fit, validate = "loo", folds = 5), "no use")
  expect_refusal(select_terms(fit, validate = "test"), "needs a data frame")
  expect_refusal(select_terms(fit, folds = 5, test = mtcars), "not both")
  expect_refusal(select_terms(fit, nterms_max = 2), "Unknown argument")
  expect_refusal(select_terms(fit, control = list(clusters = 2)), "no setting")
  expect_refusal(select_terms(submodel(fit, terms = "a")), "A reference must be")
})
