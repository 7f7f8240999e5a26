# A logistic model of 200 rows, with slopes 1 and -1 among 60 or 130 predictors: the default
# horseshoe against independent wide normal priors.
#
#   Rscript tools/validate/default-shrinkage.R [data sets]
#
# Prints how often the 95% intervals of the true two-term submodel cover, and the mean log score of
# fresh rows. Fails if the default covers under 90%, or its fit predicts worse. A submodel that is
# told the true terms gains nothing from shrinkage, and pays for it with slopes about 5% short. It
# may lose 0.005 a row.

library(bayesift)

data_sets <- as.integer(c(commandArgs(trailingOnly = TRUE), 100)[1])
truth <- c(X1 = 1, X2 = -1)

simulate_rows <- function(rows, columns) {
  data <- data.frame(matrix(rnorm(rows * columns), rows))
  transform(data, y = rbinom(rows, 1, plogis(data$X1 - data$X2)))
}

log_score <- function(model, fresh) mean(log(colMeans(exp(log_density(model, fresh)))))

assess <- function(prior, data, fresh) {
  fit <- suppressMessages(bayes_glm(y ~ ., data, "binomial", prior, chains = 2))
  small <- submodel(fit, names(truth))
  bounds <- confint(small, names(truth))
  c(
    coverage = mean(bounds[, 1] < truth & truth < bounds[, 2]),
    score = log_score(fit, fresh),
    submodel_score = log_score(small, fresh)
  )
}

compare <- function(columns) {
  set.seed(columns)
  each <- replicate(data_sets, {
    data <- simulate_rows(200, columns)
    fresh <- simulate_rows(500, columns)
    wide <- prior_normal(0, 2.5 / vapply(data[seq_len(columns)], sd, 0))
    rbind(default = assess(NULL, data, fresh), wide = assess(wide, data, fresh))
  })
  means <- rowMeans(each, dims = 2)
  print(round(cbind(columns, means), 3))
  gain <- means["default", ] - means["wide", ]
  means["default", "coverage"] >= 0.9 && gain["score"] >= 0 && gain["submodel_score"] >= -0.005
}

stopifnot(all(vapply(c(60, 130), compare, TRUE)))
