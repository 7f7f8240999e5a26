# Times every call that users make, for each kind of model and family, on data of several shapes
# with a factor, weights and an offset. Prints seconds on one core.
#
#   Rscript bench/calls.R                  every shape and model
#   Rscript bench/calls.R "usual|tall" glm those that match two regular expressions

started <- Sys.time()
library(bayesift)
cat(sprintf("library(bayesift): %.2f s\n", as.double(Sys.time() - started, units = "secs")))
options(mc.cores = 1, width = 200)
invisible(lapply(c("ggplot2", "loo", "posterior"), loadNamespace))

shapes <- list(small = c(50, 3), usual = c(1000, 10), tall = c(10000, 10), wide = c(100, 300))

responses <- list(
  gaussian = function(eta) eta + rnorm(length(eta)),
  student = function(eta) eta + rt(length(eta), 4),
  binomial = function(eta) rbinom(length(eta), 1, plogis(eta)),
  poisson = function(eta) rpois(length(eta), exp(1 + eta)),
  negbin = function(eta) rnbinom(length(eta), 3, mu = exp(2 + eta)),
  gamma = function(eta) rgamma(length(eta), 3, 3 / exp(eta))
)

models <- c(
  "lm gaussian",
  paste("glm", names(responses)),
  paste("bart", c("gaussian", "binomial", "poisson", "negbin"))
)

simulate_rows <- function(rows, columns, family) {
  set.seed(rows + columns)
  x <- matrix(rnorm(rows * columns), rows) + 0.5 * rnorm(rows)
  data <- data.frame(x, g = sample(letters[1:5], rows, TRUE), w = sample(2, rows, TRUE))
  # With a column for every row, a repeated row would say that there is no noise.
  data$w[columns > rows] <- 1
  data$o <- runif(rows, -0.2, 0.2)
  eta <- drop(x[, 1:3] %*% c(0.7, -0.5, 0.3)) + 0.4 * (data$g == "b") + data$o
  data$y <- responses[[family]](eta)
  data
}

# Each is timed in turn, and may use the named results before it.
calls <- alist(
  fit = do.call(fit_with, c(arguments, alist(weights = w, offset = o, seed = 1))),
  print = capture.output(print(fit)),
  summary = capture.output(print(summary(fit))),
  plot = ggplot2::ggplot_build(plot(fit)),
  plot_check = ggplot2::ggplot_build(plot(fit, type = "check")),
  tidy = list(tidy(fit), coef(fit), vcov(fit), confint(fit), glance(fit)),
  as_draws = posterior::as_draws(fit),
  predict_one = predict(fit, data[1, ], interval = "prediction"),
  predict_all = predict(fit, data),
  prediction = predict(fit, data, interval = "prediction"),
  draws = predict_draws(fit, data[1:50, ], "prediction"),
  log_density = log_density(fit, data[1:50, ]),
  augment = list(augment(fit), residuals(fit)),
  simulate = simulate(fit, 10),
  loo = loo::loo(fit),
  save = saveRDS(fit, path),
  load = readRDS(path),
  dependence = partial_dependence(fit, "X1"),
  importance = if (kind == "bart") variable_importance(fit),
  estimates = if (kind != "bart") point_estimates(fit),
  selection = select_terms(fit, seed = 1),
  print_selection = capture.output(print(selection)),
  plot_selection = ggplot2::ggplot_build(plot(selection)),
  stability = term_stability(selection),
  submodel = submodel(selection)
)

time_calls <- function(model, shape) {
  kind <- strsplit(model, " ")[[1]][1]
  family <- strsplit(model, " ")[[1]][2]
  data <- simulate_rows(shape[1], shape[2], family)
  arguments <- c(
    list(y ~ . - w - o, data),
    if (kind != "lm") list(family = family),
    if (kind == "glm" && shape[2] > shape[1]) list(prior = prior_horseshoe())
  )
  env <- list2env(list(
    kind = kind,
    data = data,
    arguments = arguments,
    fit_with = match.fun(paste0("bayes_", kind)),
    path = tempfile()
  ))
  seconds <- function(name) {
    run <- function() {
      assign(name, suppressMessages(suppressWarnings(eval(calls[[name]], env))), env)
    }
    system.time(run(), gcFirst = FALSE)[["elapsed"]]
  }
  vapply(names(calls), seconds, 0)
}

patterns <- c(commandArgs(trailingOnly = TRUE), "", "")
for (shape in grep(patterns[1], names(shapes), value = TRUE)) {
  cat(sprintf(
    "\n%s: %d rows, %d numbers and a factor\n",
    shape,
    shapes[[shape]][1],
    shapes[[shape]][2]
  ))
  print(round(sapply(grep(patterns[2], models, value = TRUE), time_calls, shapes[[shape]]), 3))
}
