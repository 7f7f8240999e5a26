# rstanarm is never attached, as it may not be when a saved fit is opened.
rows <- peer_rows()

# A short run of one of rstanarm's functions, called as the user would have written it.
quick <- function(formula, data = rows, ..., with = "stan_glm") {
  call <- match.call()
  call[[1]] <- call("::", quote(rstanarm), as.name(with))
  call$with <- NULL
  call$data <- substitute(data)
  call[c("chains", "iter", "refresh", "seed")] <- list(2, 1000, 0, 1)
  suppressWarnings(eval(call, parent.frame()))
}

# stan_aov() and stan_glm.nb() call their siblings by bare name.
stan_lm <- rstanarm::stan_lm
stan_glm <- rstanarm::stan_glm

# `fit_to(data)` fits the model as its author would, here to each half in turn.
elpd_by_hand <- function(fit_to, data = rows) {
  elpd <- numeric(nrow(data))
  for (held in split(seq_along(elpd), rep_len(1:2, nrow(data)))) {
    densities <- exp(rstantools::log_lik(fit_to(data[-held, ]), data[held, ]))
    elpd[held] <- log(colMeans(densities))
  }
  elpd
}

test_that("every family is read exactly", {
  expect_same_model(quick(z ~ poly(a, 2) * g, weights = w), rows$w)
  expect_same_model(quick(z ~ 0 + a, family = Gamma("log")))
  expect_same_model(quick(class ~ a + b, family = binomial("probit")))
  expect_same_model(quick(cbind(k, n - k) ~ a + b, family = binomial()))
  expect_same_model(quick(k / n ~ a + b, family = binomial(), weights = n))
  expect_same_model(quick(k ~ a, family = poisson(), offset = log(t)))
  expect_same_model(quick(k ~ a + b + offset(log(t)), with = "stan_glm.nb"))
  expect_same_model(quick(y ~ a + g, prior = rstanarm::R2(0.5), with = "stan_lm"))
})

test_that("draws are matched by name when cells are empty or columns aliased", {
  cells <- transform(rows, h = gl(3, 20), twice = 2 * a)
  cells <- subset(cells, !(g == 2 & h == 2) & !(g == 3 & h == 3))
  fits <- list(
    quick(y ~ g * h, cells, prior = rstanarm::R2(0.5), with = "stan_aov"),
    quick(y ~ g * h, cells),
    quick(y ~ a + twice + g, cells, prior = rstanarm::R2(0.5), with = "stan_lm")
  )
  for (fit in fits) {
    draws <- as.matrix(fit)
    x <- model.matrix(formula(fit), cells)
    used <- intersect(colnames(x), colnames(draws))
    expect_lt(length(used), ncol(x))
    means <- tcrossprod(draws[, used], x[, used])
    expected <- dnorm(cells$y[col(means)], means, draws[, "sigma"], log = TRUE)
    expect_near(log_density(as_reference(fit)), expected, 1e-8)
    selection <- suppressWarnings(select_terms(fit, folds = 2, seed = 1))
    in_sample <- sum(log(colMeans(matrix(exp(expected), nrow(means)))))
    expect_near(tail(as.data.frame(selection)$elpd, 1), in_sample - 10, 10)
  }
})

test_that("a predictor called sigma is not taken for the noise", {
  reference <- suppressMessages(as_reference(quick(y ~ sigma, transform(rows, sigma = -a))))
  least_squares <- lm(y ~ a, rows)
  expect_near(fitted(reference), fitted(least_squares), 0.1)
  expect_near(mean(aux_draws(reference)), sigma(least_squares), 0.1)
})

test_that("refits keep the fit's prior when its variables have changed", {
  cases <- list(
    normal = function(data, scale) quick(y ~ a + b, data, prior = rstanarm::normal(0, scale)),
    vector = function(data, scale) {
      quick(y ~ a + b, data, prior = rstanarm::student_t(30, c(-1, 1), c(scale, 2 * scale)))
    },
    noise = function(data, scale) quick(y ~ a, data, prior_aux = rstanarm::exponential(5 / scale)),
    level = function(data, scale) quick(y ~ a, data, prior_intercept = rstanarm::normal(2, scale)),
    probit = function(data, scale) {
      quick(class ~ a, data, family = binomial("probit"), prior = rstanarm::normal(0, scale))
    },
    r2 = function(data, scale) {
      quick(y ~ a + b, data, prior = rstanarm::R2(scale / 10, "mean"), with = "stan_lm")
    }
  )
  for (fit_to in cases) {
    fit <- fit_to(rows, 0.1)
    assign("scale", 9, environment(fit$terms))
    expected <- elpd_by_hand(function(data) fit_to(data, 0.1))
    expect_near(sum(two_fold_elpd(fit)), sum(expected), 1.5)
  }
})

test_that("default and flat priors are kept too", {
  large <- transform(rows, y = 1e4 + 1e3 * y, a = a / 100)
  cases <- list(
    function(data) quick(y ~ a + g, data),
    function(data) quick(y ~ a, data, prior = NULL, prior_intercept = NULL, prior_aux = NULL),
    function(data) quick(y ~ a + b, data, QR = TRUE),
    function(data) quick(y ~ 1, data)
  )
  for (fit_to in cases) {
    expect_near(sum(two_fold_elpd(fit_to(large))), sum(elpd_by_hand(fit_to, large)), 1.5)
  }
})

test_that("a horseshoe is refitted only while its variables are what they were", {
  hs <- rstanarm::hs
  fit_to <- function(data) quick(y ~ a + b, data, prior = hs(global_scale = tau, slab_scale = 0.1))
  tau <- 0.01
  fit <- fit_to(rows)
  expected <- sum(elpd_by_hand(fit_to))
  rm(hs)
  expect_near(sum(two_fold_elpd(fit)), expected, 2)
  tau <- 0.02
  expect_refusal(two_fold_elpd(fit), "no longer gives its draws")
  rm(tau)
  expect_refusal(two_fold_elpd(fit), "can't be refitted")
  expect_equal(selected_terms(suppressWarnings(select_terms(fit))), "a")
})

test_that("refits keep the fit's rows, through gaps, a subset and an offset", {
  gappy <- transform(rows, a = replace(a, c(3, 8), NA), k = replace(k, 11, NA))[60:1, ]
  limit <- -1
  fit <- quick(k ~ a + g, gappy, family = poisson(), offset = log(t), subset = b > limit)
  used <- na.omit(subset(gappy, b > limit))
  limit <- 0
  expect_equal(rownames(model.frame(as_reference(fit))), rownames(used))
  expect_same_model(fit)
  expected <- numeric(nrow(used))
  for (held in split(seq_along(expected), rep_len(1:2, nrow(used)))) {
    half <- quick(k ~ a + g, used[-held, ], family = poisson(), offset = log(t))
    means <- rstantools::posterior_epred(half, used[held, ], offset = log(used$t[held]))
    expected[held] <- log(rowMeans(dpois(used$k[held], t(means))))
  }
  expect_near(two_fold_elpd(fit), expected, 0.15)

  gappy_fit <- as_reference(quick(k ~ a, gappy, family = poisson()))
  scores <- suppressWarnings(loo::kfold(gappy_fit, folds = gappy$g))
  expect_equal(attr(scores, "folds"), as.integer(na.omit(gappy)$g))
})

test_that("a level that a fold lacks is no obstacle, unless the prior is flat", {
  rare <- transform(rows, g = factor(replace(as.character(g), 1, "rare")))
  common <- two_fold_elpd(quick(y ~ a + g))
  expect_near(two_fold_elpd(quick(y ~ a + g, rare))[-1], common[-1], 0.5)
  rare$g <- relevel(rare$g, "rare")
  expect_refusal(two_fold_elpd(quick(y ~ a + g, rare, prior = NULL)), "nothing about `g3`")
})

test_that("what can't be read is refused", {
  expect_refusal(as_reference(quick(z ~ a, family = Gamma("inverse"))), "inverse link")
  expect_refusal(as_reference(quick(z ~ g, contrasts = list(g = "contr.sum"))), "contrasts")
  expect_refusal(as_reference(quick(z ~ a + (1 | g), with = "stan_glmer")), "stan_glmer")
  weighted <- quick(y ~ a + g, weights = w, prior = rstanarm::R2(0.5), with = "stan_lm")
  expect_refusal(as_reference(weighted), "not frequencies")
  shifted <- quick(y ~ a + g + offset(t), prior = rstanarm::R2(0.5), with = "stan_lm")
  expect_refusal(as_reference(shifted), "offset")
  optimised <- rstanarm::stan_glm(z ~ a, data = rows, algorithm = "optimizing", refresh = 0)
  expect_refusal(as_reference(optimised), "MCMC")

  flag <- TRUE
  outside <- rows$b
  prior_only <- quick(z ~ a, prior_PD = flag)
  changed <- quick(z ~ a + outside)
  frameless <- quick(z ~ a + outside, model = FALSE)
  expect_s3_class(as_reference(frameless), "bayesift_fit")
  flag <- FALSE
  outside <- rev(outside)
  expect_refusal(as_reference(prior_only), "prior only")
  expect_refusal(as_reference(changed), "changed since")
  expect_refusal(as_reference(frameless), "changed since")
})

test_that("loo_compare() knows rstanarm's response from another", {
  gappy <- transform(rows, a = replace(a, 3, NA), yes = k > 2, one = as.numeric(k > 2))
  models <- list(
    gaussian = c(y ~ a, k ~ a, log(z) ~ a),
    poisson = c(k ~ a),
    binomial = c(class ~ a, yes ~ a, one ~ a, cbind(k, n - k) ~ a, cbind(k, 5 - k) ~ a)
  )
  for (family in names(models)) {
    for (formula in models[[family]]) {
      ours <- suppressMessages(bayes_glm(formula, gappy, family, seed = 1))
      expect_comparable(ours, quick(formula, gappy, family = family))
    }
  }
  expect_comparable(
    bayes_glm(k / n ~ a, rows, "binomial", weights = n, seed = 1),
    quick(k / n ~ a, family = binomial(), weights = n)
  )
  theirs <- quick(y ~ a)
  expect_comparable(bayes_lm(y ~ a, rows), theirs, function(fit) loo::kfold(fit, K = 2))
  expect_warning(loo::loo_compare(loo::loo(bayes_lm(b ~ a, rows)), loo::loo(theirs)), "same y")
})
