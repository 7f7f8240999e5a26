# The three kinds of fit, small enough to run many times. Each takes a formula, data and the
# arguments that they share. Only the exact linear model lacks a `family`.
model_kinds <- list(
  lm = function(...) bayes_lm(..., draws = 400),
  glm = function(...) bayes_glm(..., chains = 2, draws = 200),
  bart = function(...) bayes_bart(..., trees = 10, chains = 2, draws = 100, warmup = 100, thin = 1)
)

# Runs `code` as a test for each kind, with `fit_with` as its seeded fitting function.
test_each_kind <- function(description, code, kinds = names(model_kinds)) {
  code <- substitute(code)
  caller <- parent.frame()
  for (kind in kinds) {
    env <- new.env(parent = caller)
    env$kind <- kind
    env$fit_with <- function(..., seed = 1) model_kinds[[kind]](..., seed = seed)
    set.seed(1)
    eval(call("test_that", paste0(description, " (", kind, ")"), code), env)
  }
}

# For fits whose columns are meant to be collinear.
allow_confounding <- function(code) {
  withCallingHandlers(code, warning = function(warning) {
    if (grepl("Only the prior separates", conditionMessage(warning))) invokeRestart("muffleWarning")
  })
}

# Tiny fits have high Pareto k, which is not what these tests are about.
quick_selection <- function(fit, ..., validate = "loo") {
  suppressWarnings(select_terms(fit, ..., validate = validate, seed = 1))
}

# A fit and its submodels on all the terms.
with_submodels <- function(fit) {
  models <- list(fit, submodel(fit, term_labels(fit$design)))
  if (inherits(fit, "bayesift_bart") && length(fit$design$variables) > 0) {
    models[[3]] <- submodel(variable_importance(fit, "backward"), length(fit$design$variables))
  }
  models
}

# y depends on x and g.
plain_rows <- function(size = 60) {
  rows <- data.frame(x = rnorm(size), z = runif(size, 1, 3), g = gl(3, 1, size, c("a", "b", "c")))
  rows$y <- 1 + 2 * rows$x + (rows$g == "c") + rnorm(size, 0, 0.5)
  rows
}

# `x` holds numbers, and all are finite.
expect_finite <- function(x) {
  values <- unlist(x)
  testthat::expect(
    is.numeric(values) && length(values) > 0 && all(is.finite(values)),
    sprintf("`%s` is empty, or not all finite numbers.", deparse1(substitute(x)))
  )
}

# Two fits give the same predictions at `rows`, up to Monte Carlo error.
expect_same_posterior <- function(fit, other, rows) {
  a <- predict(fit, rows)
  b <- predict(other, rows)
  testthat::expect_lt(mean(abs(a$estimate - b$estimate) / a$sd), 0.6)
  testthat::expect_equal(mean(a$sd), mean(b$sd), tolerance = 0.2)
}
