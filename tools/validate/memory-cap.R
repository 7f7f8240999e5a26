# Checks that oversized requests are refused at once, and that streamed calls stay small. Run it
# under a cap on memory, here 2 GB of address space:
#
#   (ulimit -v 2000000; Rscript tools/validate/memory-cap.R)

library(bayesift)

expect_refused <- function(code) {
  seconds <- system.time(error <- tryCatch(code, error = identity))[["elapsed"]]
  cat(sprintf("%.2f s: %s\n", seconds, strsplit(conditionMessage(error), "\n")[[1]][1]))
  stopifnot(inherits(error, "bayesift_error"), grepl("limit|most", conditionMessage(error)))
}

set.seed(1)
size <- 2e5
rows <- data.frame(x = rnorm(size), f = gl(5000, 1, size), g = gl(40, 7, size), h = gl(5e4, 4))
rows$y <- rows$x + rnorm(size)

for (fit_with in list(bayes_lm, bayes_glm)) {
  expect_refused(fit_with(y ~ h, rows))
  expect_refused(fit_with(y ~ f * g, rows))
  expect_refused(fit_with(y ~ f, rows))
  expect_refused(fit_with(y ~ x, rows, draws = 1e9))
}
expect_refused(bayes_bart(y ~ h, rows))
expect_refused(bayes_bart(y ~ x, rows, draws = 1e7))

fit <- bayes_glm(y ~ x + g, rows)
expect_refused(predict_draws(fit))
expect_refused(log_density(fit))
expect_refused(simulate(fit, 1e5))
stopifnot(nrow(predict(fit)) == size, is.finite(loo::loo(fit)$estimates))
cat(grep("VmHWM", readLines("/proc/self/status"), value = TRUE), "\n")
