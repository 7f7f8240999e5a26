test_each_kind("a level that occurs once gives a finite ELPD", {
  rows <- transform(plain_rows(), g = replace(as.character(g), 1, "rare"))
  fit <- fit_with(y ~ x + g, rows)
  expect_finite(suppressWarnings(loo::loo(fit))$estimates)
  expect_finite(loo::kfold(fit, K = 3)$estimates)
  expect_finite(as.data.frame(quick_selection(fit))$elpd)
  expect_finite(as.data.frame(quick_selection(fit, validate = "kfold", folds = 3))$elpd)
})

test_each_kind("lower-order terms enter first, in every search and fold", {
  rows <- data.frame(a = rnorm(80), b = rnorm(80), c = rnorm(80))
  rows$y <- with(rows, 3 * a * b * c) + rnorm(80, 0, 0.3)
  fit <- fit_with(if (kind == "bart") y ~ . else y ~ a * b * c, rows)
  for (search in c("forward", "l1")) {
    selection <- quick_selection(fit, search, scope = ~ a * b * c)
    expect_identical(as.data.frame(selection)$term[8], "a:b:c")
    shares <- xtabs(proportion ~ term + size, term_stability(selection))
    expect_true(all(shares["a:b:c", 1:6] == 0, shares["a:b", -1] <= shares["a", -7]))
  }
})

test_each_kind("constant, collinear and surplus columns give a finite selection", {
  rows <- transform(plain_rows(), one = 1, twice = 2 * x, near = x + rnorm(60, 0, 0.04), same = "k")
  wide <- data.frame(y = rnorm(12), matrix(rnorm(12 * 20), 12))
  for (data in list(rows, wide, wide[1:13])) {
    fit <- allow_confounding(fit_with(y ~ ., data))
    expect_finite(predict(fit, interval = "prediction"))
    selection <- quick_selection(fit)
    expect_finite(as.data.frame(selection)$elpd)
    expect_finite(predict(with_submodels(fit)[[2]]))
    if (kind != "bart") {
      expect_refusal(fit_with(y ~ ., data, prior = prior_flat()), "improper.*collinear")
    }
  }
})

test_each_kind("a response that the predictors determine is refused", kinds = c("lm", "glm"), {
  for (rows in list(transform(plain_rows(), y = 1 + 2 * x), transform(plain_rows(), y = 7))) {
    expect_refusal(fit_with(y ~ x + z, rows), "predictors determine the response")
    expect_near(fitted(fit_with(y ~ x + z, rows, prior_aux = 0.1)), rows$y, 0.05)
    expect_near(
      fitted(fit_with(y ~ x + z, rows, prior_aux = prior_lognormal(-2, 0.1))),
      rows$y,
      0.05
    )
  }
})

test_each_kind("separation and empty levels give finite projections", kinds = c("glm", "bart"), {
  rows <- transform(plain_rows(), near = x + rnorm(60, 0, 0.04))
  fits <- list(
    fit_with(y ~ ., transform(rows, y = x > 0), "binomial"),
    fit_with(y ~ ., transform(rows, y = rpois(60, 5) * (g != "b")), "poisson")
  )
  for (fit in fits) {
    selection <- quick_selection(fit)
    expect_finite(as.data.frame(selection)$elpd)
    # The divergence, up to a constant, is the cross-entropy from the reference's means.
    target <- predict_draws(fit)
    divergence <- vapply(
      0:4,
      function(size) {
        eta <- predict_draws(submodel(selection, size), type = "link")
        expect_finite(eta)
        mean(
          if (fit$family$name == "poisson") {
            exp(eta) - target * eta
          } else {
            log1p(exp(eta)) - target * eta
          }
        )
      },
      0
    )
    expect_true(all(diff(divergence) < 1e-6))
  }
})

test_each_kind(
  "huge counts and Poisson counts fit as negative binomial",
  kinds = c("glm", "bart"),
  {
    for (level in c(0.7, 1e9)) {
      rows <- data.frame(g = gl(2, 50), z = rnorm(100))
      rows$y <- rpois(100, level * c(1, 4)[rows$g])
      for (family in c("poisson", "negbin")) {
        fit <- fit_with(y ~ g + z, rows, family)
        for (model in c(with_submodels(fit), list(submodel(quick_selection(fit), 1)))) {
          summary <- predict(model, interval = "prediction")
          expect_finite(summary)
          expect_equal(
            tapply(summary$estimate, rows$g, mean),
            tapply(rows$y, rows$g, mean),
            tolerance = 0.1
          )
        }
      }
    }
  }
)

test_each_kind("predictors near 1e9 or 1e-9 change no prediction", {
  rows <- plain_rows()
  fit <- fit_with(y ~ x + z, rows)
  for (moved in list(transform(rows, x = x + 1e9, z = z * 1e9), transform(rows, x = x * 1e-9))) {
    again <- fit_with(y ~ x + z, moved)
    expect_near(fitted(again), fitted(fit), predict(fit)$sd * if (kind == "bart") 2 else 0.3)
    expect_near(fitted(submodel(quick_selection(again), 1)), fitted(submodel(fit, "x")), 0.1)
  }
})

test_each_kind("too small a max_terms gives a usable result that says so", {
  selection <- quick_selection(
    fit_with(y ~ ., transform(plain_rows(), y = y + 3 * z)),
    max_terms = 1
  )
  expect_output(print(selection), "not met")
  expect_message(expect_length(selected_terms(selection), 1), "not met")
  expect_finite(predict(suppressMessages(submodel(selection))))
})

test_each_kind("seeds give the same result on one and two cores, and leave R's stream alone", {
  rows <- plain_rows()
  run <- function(...) {
    fit <- fit_with(y ~ ., rows, ...)
    list(
      predict_draws(fit, type = "prediction", ...),
      as.data.frame(select_terms(fit, folds = 3, ...))
    )
  }
  stream <- globalenv()$.Random.seed
  expect_identical(run(seed = 3, cores = 1), run(seed = 3, cores = 2))
  expect_identical(globalenv()$.Random.seed, stream)
  seeded <- function(cores) withr::with_seed(4, run(seed = NULL, cores = cores))
  expect_identical(seeded(1), seeded(2))

  rm(".Random.seed", envir = globalenv())
  run(seed = 3)
  expect_false(exists(".Random.seed", globalenv()))
  expect_false(identical(run(seed = NULL), run(seed = NULL)))
})
