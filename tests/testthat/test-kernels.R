test_that("every kernel level that this processor has gives the same answers", {
  skip_if_not_installed("callr")
  set.seed(1)
  fits <- lapply(family_truths, function(truth) {
    bayes_glm(y ~ poly(x, 3) * z, family_rows(truth, 37), truth$family, draws = 101)
  })
  inputs <- lapply(fits, function(fit) {
    glm_input(glm_problem(fit$design, fit$rows, fit$family), fit$priors)
  })
  shrunk <- bayes_glm(mpg ~ ., mtcars, prior = prior_horseshoe(), draws = 10)
  inputs$shrunk <- glm_input(glm_problem(shrunk$design, shrunk$rows, shrunk$family), shrunk$priors)
  compute <- function(fits, inputs) {
    core <- asNamespace("bayesift")
    list(
      level = core$cpp_kernel_level(),
      gradients = lapply(inputs, core$cpp_glm_density, c(0.1, -0.2, 0.3)),
      densities = lapply(fits, bayesift::log_density),
      intervals = lapply(fits, stats::predict, interval = "prediction"),
      loo = lapply(fits, function(fit) {
        # A tail too wild to fit magnifies rounding.
        scores <- suppressWarnings(loo::loo(fit))$pointwise
        scores[scores[, "influence_pareto_k"] < 1, ]
      })
    )
  }
  here <- compute(fits, inputs)
  levels <- c("baseline", "avx2", "avx512")
  for (level in levels[seq_len(match(here$level, levels))]) {
    there <- callr::r(
      compute,
      list(fits, inputs),
      env = c(callr::rcmd_safe_env(), BAYESIFT_SIMD = level)
    )
    expect_identical(there$level, level)
    expect_equal(there[-1], here[-1], tolerance = 1e-7)
  }
})
