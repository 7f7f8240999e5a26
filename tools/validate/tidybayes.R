# Checks the installed bayesift against tidybayes, which must be installed too.
#
#   Rscript tools/validate/tidybayes.R

library(bayesift)
library(testthat)

cars <- transform(mtcars, gear = factor(gear))
formula <- mpg ~ wt + log(hp) + gear
fits <- list(
  exact = bayes_lm(formula, cars, seed = 1),
  sampled = bayes_glm(formula, cars, seed = 1),
  trees = bayes_bart(formula, cars, trees = 20, draws = 250, seed = 1)
)
models <- c(fits, list(small = submodel(fits$sampled, terms = c("wt", "gear"))))

test_that("tidybayes reads parameters and predictions", {
  new <- cars[1:3, ]
  for (model in models) {
    expect_equal(tidybayes::spread_draws(model, sigma)$sigma, as.matrix(model)[, "sigma"])
    expect_equal(tidybayes::add_epred_draws(new, model)$.epred, c(predict_draws(model, new)))
    expect_equal(nrow(tidybayes::add_linpred_draws(new, model, ndraws = 10)), 30)
    expect_equal(nrow(tidybayes::add_predicted_draws(new, model, ndraws = 10, seed = 1)), 30)
  }
})
