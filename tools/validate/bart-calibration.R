# Simulation-based calibration of bayes_bart() for every family, against a prior simulated in R.
#
#   Rscript tools/validate/bart-calibration.R [replicates]
#
# Prints the p-value of a test that each quantity's ranks are uniform.

library(bayesift)
source("tests/testthat/helper-bart.R")

replicates <- as.integer(c(commandArgs(trailingOnly = TRUE), 2000)[1])
set.seed(1)
p_values <- lapply(bart_families(), function(truth) {
  rank_p_values(bart_ranks(truth, replicates, rows = 60, trees = 10, thin = 50), bins = 20)
})
print(round(unlist(p_values), 3))
stopifnot(min(unlist(p_values)) > 0.001)
