# A short run of everything that uses threads, for ThreadSanitizer to watch.

library(bayesift)
options(mc.cores = 2)
set.seed(1)
rows <- bikes[1:200, ]
rows$busy <- rows$count > 150

use <- function(fit) {
  predict(fit, interval = "prediction")
  predict_draws(fit, type = "prediction")
  log_density(fit)
  summary(fit)
  loo::loo(fit)
  for (validate in c("loo", "kfold")) {
    predict(submodel(select_terms(fit, validate = validate, max_terms = 2), size = 2))
  }
  select_terms(fit, search = "l1", validate = "none")
}

suppressWarnings({
  predict(bayes_lm(count ~ ., bikes_hourly), bikes)
  use(bayes_lm(count ~ . - busy, rows, draws = 400))
  bayes_glm(count ~ . - busy, rows, prior = prior_horseshoe(2), draws = 100)
  # The search for modes, and the slice sampler that one far row brings in.
  bayes_glm(count ~ . - busy, rows, "student", draws = 100, control = list(retries = 0))
  far <- data.frame(x = c(9999, rnorm(99)), y = c(1, rbinom(99, 1, 0.5)))
  bayes_glm(y ~ x, far, "binomial", prior_normal(0, 2))
  for (family in c("gaussian", "negbin", "binomial")) {
    formula <- if (family == "binomial") busy ~ . - count else count ~ . - busy
    use(bayes_glm(formula, rows, family, draws = 100, control = list(retries = 0)))
    trees <- bayes_bart(formula, rows, family, trees = 10, draws = 50, warmup = 50, thin = 1)
    use(trees)
    variable_importance(trees, folds = 2)
    partial_dependence(trees, "hour")
  }
})

# An error on the main thread must stop the workers in good order.
stopped <- tryCatch(
  {
    setTimeLimit(elapsed = 1)
    bayes_bart(count ~ ., bikes_hourly, warmup = 1e5)
  },
  error = function(error) TRUE,
  interrupt = function(interrupt) TRUE
)
setTimeLimit()
stopifnot(isTRUE(stopped))
cat("No data race found.\n")
