# Simulation-based calibration of bayes_glm(), for each family, prior and sampler.
#
#   Rscript tools/validate/glm-calibration.R [replicates]
#
# Prints a p-value for uniform ranks in each case, and fails if any is below 0.01 / cases.

library(bayesift)
`%||%` <- rlang::`%||%`
source("tests/testthat/helper-families.R")
source("tests/testthat/helper-glm-calibration.R")

replicates <- as.integer(c(commandArgs(trailingOnly = TRUE), 500)[1])
set.seed(1)
normal <- calibration_priors$normal
shrinkage <- calibration_priors[c("horseshoe", "r2d2")]
each <- function(cases, calibrate) vapply(cases, calibrate, 0)

results <- c(
  nuts = each(family_truths, function(truth) {
    glm_calibration(replicates, truth, normal, method = "nuts")
  }),
  many_rows = each(family_truths, function(truth) glm_calibration(replicates, truth, normal, 150)),
  prior = each(calibration_priors, function(slopes) {
    glm_calibration(replicates, family_truths$gaussian, slopes)
  }),
  wide = each(c(list(normal = normal), shrinkage), function(slopes) {
    glm_calibration(replicates, family_truths$gaussian, slopes, 12, 16)
  }),
  nuts = each(shrinkage, function(slopes) {
    glm_calibration(replicates, family_truths$gaussian, slopes, 12, 16, "nuts")
  }),
  wide.logistic.horseshoe = glm_calibration(
    replicates,
    family_truths$logit,
    shrinkage$horseshoe,
    12,
    16
  )
)
print(data.frame(p_value = round(results, 3)))
stopifnot(min(results) > 0.01 / length(results))
