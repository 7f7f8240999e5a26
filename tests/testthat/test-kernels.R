# `compute(...)` gives the same at every kernel level that this processor has. It runs in a fresh R
# session, so it sees only its arguments. Returns the result at the baseline.
expect_same_at_each_level <- function(compute, ..., tolerance) {
  skip_if_not_installed("callr")
  environment(compute) <- asNamespace("bayesift")
  here <- compute(...)
  levels <- c("baseline", "avx2", "avx512")
  others <- union("baseline", levels[seq_len(match(cpp_kernel_level(), levels) - 1)])
  results <- lapply(others, function(level) {
    there <- callr::r(
      function(compute, ...) list(result = compute(...), level = bayesift:::cpp_kernel_level()),
      list(compute, ...),
      env = c(callr::rcmd_safe_env(), BAYESIFT_SIMD = level)
    )
    expect_identical(there$level, level)
    expect_equal(there$result, here, tolerance = tolerance, label = level)
    there$result
  })
  invisible(results[[1]])
}

# Rows that fill several words of a mask and part of another, with gaps, and with codes above 127.
mask_rows <- function() {
  rows <- mixed_rows(331)
  rows$many <- factor(rep_len(1:150, 331))
  rows$y <- rows$y + (as.integer(rows$many) > 130)
  rows$class <- rows$y > 0.3
  rows
}

test_that("every kernel level gives the same densities and predictions", {
  set.seed(1)
  fits <- lapply(family_truths, function(truth) {
    bayes_glm(y ~ poly(x, 3) * z, family_rows(truth, 37), truth$family, draws = 101)
  })
  inputs <- lapply(fits, function(fit) {
    glm_input(glm_problem(fit$design, fit$rows, fit$family), fit$priors)
  })
  shrunk <- suppressWarnings(bayes_glm(mpg ~ ., mtcars, prior = prior_horseshoe(), draws = 10))
  inputs$shrunk <- glm_input(glm_problem(shrunk$design, shrunk$rows, shrunk$family), shrunk$priors)
  compute <- function(fits, inputs) {
    list(
      gradients = lapply(inputs, cpp_glm_density, c(0.1, -0.2, 0.3)),
      densities = lapply(fits, log_density),
      intervals = lapply(fits, predict, interval = "prediction"),
      loo = lapply(fits, function(fit) {
        # A tail too wild to fit magnifies rounding.
        scores <- suppressWarnings(loo::loo(fit))$pointwise
        scores[scores[, "influence_pareto_k"] < 1, ]
      })
    )
  }
  expect_same_at_each_level(compute, fits, inputs, tolerance = 1e-7)
})

test_that("every kernel level grows the same trees", {
  # In so short a run, rounding changes no accepted move.
  compute <- function(rows) {
    grow <- function(response, family, ...) {
      formula <- stats::reformulate(c("a", "b", "g", "many"), response)
      settings <- list(trees = 8, chains = 1, draws = 10, warmup = 30, thin = 1, seed = 1)
      arguments <- c(list(formula, rows, family, ...), settings)
      fit <- suppressMessages(suppressWarnings(do.call(bayes_bart, arguments)))
      list(as.matrix(fit), predict_draws(fit, type = "link"))
    }
    list(
      grow("y", "gaussian"),
      grow("class", "binomial"),
      grow("class", stats::binomial("probit")),
      grow("count", "poisson"),
      grow("count", "negbin"),
      grow("y", "gaussian", weights = rows$w, prior_aux = 0.3),
      grow("count", "negbin", weights = rows$w)
    )
  }
  expect_same_at_each_level(compute, mask_rows(), tolerance = 1e-5)
})

test_that("every kernel level walks and prunes trees as plain R does", {
  rows <- mask_rows()
  fit <- suppressWarnings(
    quick_bart(y ~ a + b + g + many, rows, weights = w, prior_aux = 0.3, draws = 20)
  )
  importance <- suppressWarnings(variable_importance(fit, "backward"))
  compute <- function(fit, importance, rows) {
    list(
      whole = predict_draws(fit, rows),
      pruned = predict_draws(submodel(importance, terms = c("a", "many")), rows),
      averaged = partial_dependence(fit, c("a", "g"), points = 5)$estimate,
      cut = partial_dependence(fit, c("a", "g"), points = 5, method = "prune")$estimate
    )
  }
  baseline <- expect_same_at_each_level(compute, fit, importance, rows, tolerance = 1e-5)
  expect_near(baseline$whole[7, ], oracle_link(fit, 7, rows), 1e-4)
  expect_near(baseline$pruned[7, ], oracle_link(fit, 7, rows, c(1, 4)), 1e-4)
})

test_that("every kernel level selects and projects alike", {
  fits <- lapply(c("gaussian", "logit", "negbin"), selection_fit, draws = 200)
  fits$trees <- suppressWarnings(quick_bart(y ~ a + b + c + g, selection_data()))
  compute <- function(fits) {
    lapply(fits, function(fit) {
      forward <- suppressWarnings(select_terms(fit, validate = "loo", seed = 1))
      lasso <- suppressWarnings(select_terms(fit, search = "l1", validate = "none", seed = 1))
      list(as.data.frame(forward), as.data.frame(lasso), as.matrix(submodel(forward, size = 2)))
    })
  }
  expect_same_at_each_level(compute, fits, tolerance = 1e-4)
})
