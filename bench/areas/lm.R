# bayes_lm() and its predictions, against lm().

time_fit <- function(workload, rows, columns, floor, aim) {
  set.seed(1)
  data <- as.data.frame(matrix(rnorm(rows * columns), rows))
  data$y <- Reduce(`+`, data) + rnorm(rows)
  ours <- timed(function() bayes_lm(y ~ ., data, prior_flat(), prior_flat()), times = 3)
  peer <- timed(function() lm(y ~ ., data), times = 3)
  gap <- sprintf("coefficients within %.0e", max(abs(coef(ours$value) - coef(peer$value))))
  report(workload, "s", ours$seconds, peer$seconds, floor, aim, gap)
  list(ours = ours$value, peer = peer$value, data = data)
}

fits <- time_fit("bayes_lm, 1e6 rows, 20 predictors", 1e6, 20, floor = 2, aim = 5)
intervals <- function(fit) function() predict(fit, fits$data, interval = "prediction")
report(
  "Its prediction intervals, 1e6 rows",
  "s",
  timed(intervals(fits$ours))$seconds,
  timed(intervals(fits$peer))$seconds,
  floor = 1,
  aim = 2
)
rm(fits)
invisible(time_fit("bayes_lm, 2e4 rows, 300 predictors", 2e4, 300, floor = 2, aim = 5))
