# Compares the validated score of every size with that submodel's score on fresh rows.
#
#   Rscript tools/validate/selection-honesty.R [data sets for each cell] [cell ...]
#
# Optimism is the validated log score a row less the fresh one, averaged over data sets. The script
# fails if it passes 0.12 at any size in any cell, or if the prediction intervals of the first cell
# cover under 85% of fresh rows.

library(bayesift)

most_optimism <- 0.12
least_coverage <- 0.85
fresh_rows <- 1000

# Every pair of family, truth and correlation occurs. Few rows are the hard case, so they have most.
cells <- read.table(
  header = TRUE,
  text = "
    family    truth   correlation  rows  columns  reference  validate
    gaussian  dense   0             120  30       glm        loo
    gaussian  dense   0             120  30       glm        auto
    binomial  dense   0             120  30       glm        loo
    negbin    dense   0             120  30       glm        loo
    gaussian  dense   0.5           100  15       glm        auto
    gaussian  sparse  0             100  15       glm        auto
    gaussian  sparse  0.5           100  15       glm        auto
    binomial  dense   0.5           100  15       glm        auto
    binomial  sparse  0             100  15       glm        auto
    binomial  sparse  0.5           100  15       glm        auto
    negbin    dense   0.5           100  15       glm        auto
    negbin    sparse  0             100  15       glm        auto
    negbin    sparse  0.5           100  15       glm        auto
    gaussian  dense   0.5           500  15       glm        auto
    binomial  dense   0             500  15       glm        auto
    negbin    sparse  0             500  15       glm        auto
    gaussian  dense   0            2000  30       glm        auto
    binomial  sparse  0.5          2000  10       glm        auto
    negbin    dense   0.5          2000  10       glm        auto
    gaussian  dense   0             100  10       trees      auto
    binomial  sparse  0.5           100  10       trees      auto
    negbin    dense   0.5           100  10       trees      auto
    binomial  dense   0             500  10       trees      auto
    negbin    sparse  0             500  10       trees      auto
    gaussian  sparse  0.5          2000  10       trees      auto
  "
)

# Neighbouring predictors have the cell's correlation. A dense truth gives all the same slope, and a
# sparse one three. The signal's variance is the same in both.
simulate_rows <- function(cell, rows) {
  columns <- seq_len(cell$columns)
  root <- chol(cell$correlation^abs(outer(columns, columns, "-")))
  x <- matrix(rnorm(rows * cell$columns), rows) %*% root
  slopes <- as.double(cell$truth == "dense" | columns %in% c(1, 4, 7))
  signal <- drop(x %*% slopes) / sqrt(sum((root %*% slopes)^2))
  y <- switch(
    cell$family,
    gaussian = rnorm(rows, sqrt(7.5) * signal, 0.5),
    binomial = rbinom(rows, 1, plogis(2 * signal)),
    negbin = rnbinom(rows, mu = exp(1.5 + signal), size = 5)
  )
  data.frame(x, y)
}

fit_reference <- function(cell, data) {
  if (cell$reference == "trees") {
    return(bayes_bart(y ~ ., data, cell$family, trees = 30, chains = 2, draws = 200, warmup = 200))
  }
  bayes_glm(y ~ ., data, cell$family, chains = 2, draws = 500)
}

coverage <- function(selection, size, fresh) {
  model <- submodel(selection, size, draws = 200)
  predicted <- predict(model, fresh, interval = "prediction", level = 0.95)
  mean(fresh$y > predicted$lower & fresh$y < predicted$upper)
}

one_data_set <- function(seed, cell, covered_sizes) {
  set.seed(seed)
  fit <- fit_reference(cell, simulate_rows(cell, cell$rows))
  fresh <- simulate_rows(cell, fresh_rows)
  select <- function(...) {
    select_terms(fit, ..., max_terms = cell$columns, control = list(draws = 100))
  }
  scores <- function(selection) as.data.frame(selection, statistics = "mlpd")$mlpd
  validated <- select(validate = cell$validate)
  list(
    optimism = scores(validated) - scores(select(test = fresh)),
    coverage = vapply(covered_sizes, coverage, 0, selection = validated, fresh = fresh),
    kfold = validated$validation$method == "kfold",
    failed = validated$validation$failed
  )
}

run_cell <- function(number, count) {
  cell <- cells[number, ]
  sizes <- if (number == 1) c(5, 10, 20)
  seeds <- 1000 * number + seq_len(count)
  runs <- suppressWarnings(suppressMessages(lapply(seeds, one_data_set, cell, sizes)))
  gather <- function(name) do.call(rbind, lapply(runs, `[[`, name))
  optimism <- colMeans(gather("optimism"))
  worst <- which.max(optimism)
  cat(sprintf(
    "%-8s %-6s %3.1f %4d x %2d %-5s %-4s  %6.3f (%.3f) at %2d  %6.3f  %6.3f  %6d  %6d\n",
    cell$family,
    cell$truth,
    cell$correlation,
    cell$rows,
    cell$columns,
    cell$reference,
    cell$validate,
    optimism[worst],
    sd(gather("optimism")[, worst]) / sqrt(count),
    worst - 1,
    mean(optimism),
    min(optimism),
    sum(gather("kfold")),
    sum(gather("failed"))
  ))
  covered <- colMeans(gather("coverage"))
  cat(sprintf("  95%% intervals of size %d cover %.1f%%\n", sizes, 100 * covered), sep = "")
  optimism[worst] <= most_optimism && all(covered >= least_coverage)
}

arguments <- as.integer(commandArgs(trailingOnly = TRUE))
chosen <- if (length(arguments) > 1) arguments[-1] else seq_len(nrow(cells))
cat(strrep(" ", 41), "optimism: most (se) at size   mean   least  K-fold  failed\n")
stopifnot(vapply(chosen, run_cell, TRUE, count = c(arguments, 20)[1]))
