# What select_terms() keeps on simulated data, and how honest its scores are.
#
#   Rscript tools/validate/selection-simulations.R [study ...]
#
# Prints each study's figures, and fails if one misses its bar. The body fat study needs
# body_fat.csv in the folder that BAYESIFT_TEST_DATA names.

library(bayesift)

over_seeds <- function(count, run) {
  sapply(seq_len(count), function(seed) {
    set.seed(seed)
    suppressWarnings(suppressMessages(run()))
  })
}

normal_columns <- function(rows, names) {
  data.frame(matrix(rnorm(rows * length(names)), rows, dimnames = list(NULL, names)))
}

sparse_data <- function(rows, columns, effect) {
  data <- normal_columns(rows, paste0("x", seq_len(columns)))
  data$y <- rnorm(rows, effect * (data$x1 + data$x2 + data$x3))
  data
}

synthetic_data <- function(rows, columns) {
  data <- normal_columns(rows, paste0("x_", seq_len(columns) - 1))
  signal <- 10 * (data$x_0 + data$x_1 + data$x_2) + 20 * (data$x_3 - 0.5)^2 + 5 * data$x_4
  data$y <- rnorm(rows, signal)
  data
}

passes <- function(label, hits, bar) {
  cat(sprintf("%s: %d of %d\n", label, sum(hits), length(hits)))
  mean(hits) >= bar
}

# The chosen submodel's validated ELPD less its score on fresh rows, against its standard error.
honesty <- function(label, count, simulate, fit) {
  runs <- over_seeds(count, function() {
    data <- simulate(100)
    selection <- select_terms(fit(data))
    chosen <- as.data.frame(selection)[length(selected_terms(selection)) + 1, ]
    densities <- log_density(submodel(selection, draws = 400), simulate(2000))
    c(chosen$elpd - nrow(data) * mean(log(colMeans(exp(densities)))), chosen$elpd_se)
  })
  means <- rowMeans(runs)
  cat(sprintf("%s: %.1f on average, for a standard error of %.1f\n", label, means[1], means[2]))
  abs(means[1]) < means[2]
}

kept_by_default <- function(data, formula = y ~ .) {
  selected_terms(select_terms(bayes_glm(formula, data)))
}

keeps_exactly <- function(label, truth, simulate, ...) {
  passes(label, over_seeds(10, function() setequal(kept_by_default(simulate(), ...), truth)), 0.9)
}

# Standard normal columns x1, x2 and so on, and a factor `g` of random levels.
grouped_data <- function(rows, columns, levels) {
  data <- normal_columns(rows, paste0("x", seq_len(columns)))
  cbind(data, g = factor(sample(levels, rows, replace = TRUE)))
}

studies <- list(
  noise = function() {
    empty <- over_seeds(100, function() length(kept_by_default(sparse_data(100, 50, 0))) == 0)
    passes("Pure noise keeps nothing", empty, 0.9)
  },
  effects = function() {
    found <- over_seeds(100, function() {
      all(c("x1", "x2", "x3") %in% kept_by_default(sparse_data(100, 50, 0.6)))
    })
    passes("Three effects are all kept", found, 0.8)
  },
  synthetic = function() {
    all(sapply(c(10, 25), function(columns) {
      exact <- over_seeds(10, function() {
        kept <- kept_by_default(synthetic_data(1253, columns))
        kept[1] == "x_3" && setequal(kept, paste0("x_", 0:4))
      })
      passes(paste("The five true terms of", columns), exact, 0.9)
    }))
  },
  factors = function() {
    weak <- sapply(c(50, 100), function(levels) {
      keeps_exactly(paste("A weak term beside", levels, "noise levels"), c("x1", "x2"), function() {
        data <- grouped_data(500, 2, levels)
        cbind(data, y = rnorm(500, data$x1 + 0.3 * data$x2))
      })
    })
    eight <- keeps_exactly("Eight terms beside 100 noise levels", paste0("x", 1:8), function() {
      data <- grouped_data(300, 8, 100)
      cbind(data, y = rnorm(300, rowSums(data[1:8]), 0.5))
    })
    real <- keeps_exactly("A real factor of 50 levels", c("x1", "g"), function() {
      data <- grouped_data(500, 5, 50)
      cbind(data, y = rnorm(500, data$x1 + rnorm(50, 0, 0.7)[data$g]))
    })
    all(weak, eight, real)
  },
  interaction = function() {
    simulate <- function() {
      data <- normal_columns(200, paste0("x", 1:8))
      cbind(data, y = rnorm(200, 3 * data$x1 * data$x2))
    }
    keeps_exactly("A pure interaction", c("x1", "x2", "x1:x2"), simulate, y ~ . + x1:x2)
  },
  body_fat = function() {
    data <- read.csv(file.path(Sys.getenv("BAYESIFT_TEST_DATA"), "body_fat.csv"))
    # Wrist has t = 3.3. A fifth of the time one of 87 noise columns has over 3, and may be kept.
    clean <- over_seeds(20, function() {
      noisy <- cbind(data, normal_columns(nrow(data), paste0("noise", 1:87)))
      kept <- selected_terms(select_terms(bayes_glm(siri ~ ., noisy, prior = prior_horseshoe(5))))
      !any(startsWith(kept, "noise"))
    })
    passes("Body fat keeps no noise", clean, 0.75)
  },
  honest_glm = function() {
    honesty(
      "Optimism under a GLM",
      50,
      function(rows) sparse_data(rows, 20, 0.35),
      function(data) bayes_glm(y ~ ., data)
    )
  },
  honest_bart = function() {
    honesty(
      "Optimism under BART",
      40,
      function(rows) transform(sparse_data(rows, 10, 0.5), y = y + sin(2 * x4)),
      function(data) bayes_bart(y ~ ., data, trees = 50, chains = 2, draws = 500)
    )
  }
)

chosen <- commandArgs(trailingOnly = TRUE)
if (length(chosen) == 0) {
  chosen <- names(studies)
}
stopifnot(vapply(studies[chosen], function(study) study(), TRUE))
