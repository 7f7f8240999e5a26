# Checks the installed bayesift against packages too heavy for the tests: each of tidybayes,
# marginaleffects and rstanarm that is installed.
#
#   Rscript tools/validate/ecosystem.R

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

if (requireNamespace("tidybayes", quietly = TRUE)) {
  test_that("tidybayes reads parameters and predictions", {
    new <- cars[1:3, ]
    for (model in models) {
      expect_equal(tidybayes::spread_draws(model, sigma)$sigma, as.matrix(model)[, "sigma"])
      expect_equal(tidybayes::add_epred_draws(new, model)$.epred, c(predict_draws(model, new)))
      expect_equal(nrow(tidybayes::add_linpred_draws(new, model, ndraws = 10)), 30)
      expect_equal(nrow(tidybayes::add_predicted_draws(new, model, ndraws = 10, seed = 1)), 30)
    }
  })
}

if (requireNamespace("marginaleffects", quietly = TRUE)) {
  test_that("marginaleffects summarises the draws", {
    interval <- function(draws) stats::quantile(draws, c(0.5, 0.025, 0.975), names = FALSE)
    reported <- function(x) c(x$estimate[1], x$conf.low[1], x$conf.high[1])
    for (model in models) {
      at <- function(level) predict_draws(model, transform(cars, gear = level))
      contrast <- marginaleffects::avg_comparisons(model, variables = "gear")
      expect_equal(reported(contrast), interval(rowMeans(at("4") - at("3"))))
      first <- interval(predict_draws(model)[, 1])
      expect_equal(reported(marginaleffects::predictions(model)), first)
      expect_s3_class(marginaleffects::plot_predictions(model, condition = "wt"), "ggplot")
      expect_true("wt" %in% marginaleffects::avg_slopes(model)$term)
    }
    binary <- bayes_glm(am ~ wt + hp, cars, family = "binomial", seed = 1)
    chance <- predict_draws(binary)
    slope <- as.matrix(binary)[, "wt"] * rowMeans(chance * (1 - chance))
    slopes <- marginaleffects::avg_slopes(binary)
    expect_equal(reported(slopes[slopes$term == "wt", ]), interval(slope), tolerance = 1e-4)
  })
}

if (requireNamespace("rstanarm", quietly = TRUE)) {
  test_that("loo compares the fits with rstanarm's", {
    peer <- rstanarm::stan_glm(formula, data = cars, refresh = 0, seed = 1)
    scores <- suppressWarnings(lapply(c(fits, list(peer = peer)), loo::loo))
    # loo warns that it can't tell whether the responses are the same, as only rstanarm hashes them.
    comparison <- suppressWarnings(loo::loo_compare(scores))
    expect_setequal(rownames(comparison), names(scores))
    expect_lt(diff(range(comparison[c("exact", "sampled", "peer"), "elpd_diff"])), 1)
  })
}
