density_input <- function(formula, rows, family, ...) {
  fit <- suppressMessages(suppressWarnings(
    bayes_glm(formula, rows, family, ..., draws = 1, warmup = 0, seed = 1)
  ))
  glm_input(glm_problem(fit$design, fit$rows, fit$family), fit$priors)
}

expect_exact_gradient <- function(input) {
  size <- length(cpp_glm_density(input, 0)$gradient)
  shift <- rnorm(size, 0, 0.3)
  at <- cpp_glm_density(input, shift)
  differences <- vapply(
    seq_len(size),
    function(i) {
      step <- replace(numeric(size), i, 1e-5)
      (cpp_glm_density(input, shift + step)$value - cpp_glm_density(input, shift - step)$value) /
        2e-5
    },
    0
  )
  testthat::expect_equal(at$gradient, differences, tolerance = 1e-6)
  testthat::expect_equal(at$batched, at$value)
}

test_that("gradients equal finite differences for every family", {
  set.seed(1)
  for (truth in family_truths) {
    for (size in c(3, 1100)) {
      rows <- transform(family_rows(truth, size), w = runif(size, 0.5, 1.2))
      input <- density_input(
        y ~ x * z + offset(z / 4),
        rows,
        truth$family,
        weights = w,
        control = list(method = "nuts")
      )
      expect_exact_gradient(input)
    }
  }
})

test_that("gradients equal finite differences where levels share a prior", {
  set.seed(3)
  rows <- transform(family_rows(family_truths$poisson, 120), a = gl(3, 40), b = gl(4, 1, 120))
  expect_exact_gradient(density_input(y ~ x * a + a * b, rows, "poisson"))
})

test_that("gradients equal finite differences for every prior", {
  set.seed(2)
  rows <- family_rows(family_truths$gaussian, 30)
  intercepts <- list(NULL, prior_student_t(3, 1, 2), prior_uniform(-4, 9))
  for (slopes in calibration_priors) {
    for (intercept in intercepts) {
      expect_exact_gradient(density_input(y ~ x * z, rows, "gaussian", slopes$prior, intercept))
    }
  }
  whole <- prior_normal(1:4, cov = 0.5 + diag(4))
  expect_exact_gradient(density_input(y ~ x * z, rows, "student", whole, prior_aux = list(df = 3)))
  mixed <- list(`poly(x, 9)` = prior_horseshoe(2), `poly(z, 3)` = prior_r2d2())
  counts <- family_rows(family_truths$negbin, 30)
  expect_exact_gradient(density_input(y ~ poly(x, 9) + poly(z, 3) + x:z, counts, "negbin", mixed))
})
