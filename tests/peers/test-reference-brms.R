rows <- peer_rows()
set.seed(1)

# Debian's BH package is empty, and leaves Boost among the system's headers.
if (!nzchar(system.file("include", package = "BH"))) {
  rstan::rstan_options(boost_lib = "/usr/include")
}

# Each model takes a minute to compile. BAYESIFT_BRMS_FITS names a folder that keeps them.
compiled <- function(name, formula, ...) {
  file <- file.path(Sys.getenv("BAYESIFT_BRMS_FITS", tempdir()), name)
  suppressMessages(suppressWarnings(
    brms::brm(formula, rows, ..., chains = 2, iter = 1000, refresh = 0, seed = 1, file = file)
  ))
}

test_that("weights, an offset, an uncentred intercept and a prior from data are read exactly", {
  fit <- compiled(
    "robust",
    y | weights(w) ~ 0 + a * g + Intercept + offset(t),
    family = brms::student(),
    prior = brms::set_prior("normal(0, spread)"),
    stanvars = brms::stanvar(5, "spread")
  )
  expect_same_model(fit, rows$w)
})

test_that("a horseshoe fit with threads is read, and refitted without a whole level", {
  fit <- compiled(
    "shares",
    k | trials(n) ~ a + poly(b, 2) + g,
    family = binomial(),
    prior = brms::set_prior("horseshoe(1)"),
    threads = if (packageVersion("rstan") >= "2.26") brms::threading(2)
  )
  threaded <- fit
  # An older rstan can't run threads, but brms still describes the fit as having them.
  threaded$threads <- brms::threading(2)
  expect_same_model(threaded)

  # The horseshoe centres an unseen level on the first, and leaves it far less certain.
  held <- rows$g == 3
  without <- suppressMessages(suppressWarnings(update(fit, newdata = rows[!held, ], refresh = 0)))
  as_first <- brms::posterior_linpred(without, newdata = transform(rows[held, ], g = "1"))
  unseen <- suppressWarnings(as_reference(fit)$refit(which(!held), seed = 1))$eta[, held]
  expect_near(apply(unseen, 2, median), apply(as_first, 2, median), 0.2)
  expect_gt(min(apply(unseen, 2, sd) / apply(as_first, 2, sd)), 1.2)
  expect_equal(selected_terms(suppressWarnings(select_terms(fit, folds = 2, seed = 1))), "a")
})

test_that("an R2D2 fit is read, refitted as brms refits it, and compared", {
  fit <- compiled("plain", y ~ a + b + g, prior = brms::set_prior("R2D2()"))
  expect_same_model(fit)
  theirs <- suppressMessages(suppressWarnings(loo::kfold(fit, folds = rep(1:2, 30), refresh = 0)))
  expect_near(two_fold_elpd(fit), theirs$pointwise[, "elpd_kfold"], 0.3)
  expect_comparable(bayes_lm(y ~ a, rows), fit)

  fit$prior$prior[fit$prior$class == "b"] <- ""
  expect_refusal(loo::kfold(as_reference(fit), folds = rows$g), "nothing about `g3`")
})

test_that("what can't be read is refused, by its name", {
  expect_unread <- function(formula, pattern, ...) {
    unfitted <- brms::brm(formula, rows, ..., empty = TRUE)
    expect_refusal(as_reference(unfitted), pattern)
  }
  expect_unread(z ~ a + (1 | g), "uses group-level terms\\.")
  expect_unread(z ~ s(a), "uses smooths")
  expect_unread(z ~ mo(k), "monotonic")
  expect_unread(z ~ a + ar(), "autocorrelation")
  expect_unread(z | trunc(lb = 0) ~ a, "trunc")
  expect_unread(brms::bf(z ~ a, sigma ~ b), "distributional")
  expect_unread(z ~ a, "lognormal", family = brms::lognormal())
  expect_unread(z ~ 1, "prior only", sample_prior = "only")
  extra <- brms::stanvar(scode = "target += 1;", block = "likelihood")
  expect_unread(z ~ a, "Stan code", stanvars = extra)
})
