# Compares the horseshoe with rstanarm's under the same hyperparameters, on standardised data.
#
#   Rscript tools/validate/horseshoe-rstanarm.R

library(bayesift)

compare <- function(formula, data, family) {
  gaussian <- family == "gaussian"
  # rstanarm scales the global parameter by sigma in a Gaussian model, and by nothing otherwise.
  share <- (sum(data[[1]]) + 0.5) / (nrow(data) + 1)
  noise <- if (gaussian) 1 else 1 / sqrt(share * (1 - share))
  ours <- bayes_glm(
    formula,
    data,
    family,
    prior_horseshoe(global_scale = 0.05 / noise, slab_scale = 2.5),
    prior_normal(0, 5),
    if (gaussian) prior_exponential(1),
    draws = 5000,
    seed = 1
  )
  peer <- rstanarm::stan_glm(
    formula,
    family,
    data,
    prior = rstanarm::hs(global_scale = 0.05, slab_df = 4, slab_scale = 2.5),
    prior_intercept = rstanarm::normal(0, 5),
    prior_aux = rstanarm::exponential(1),
    iter = 3000,
    warmup = 500,
    refresh = 0,
    seed = 1
  )
  describe <- function(draws) posterior::summarise_draws(draws, "mean", "sd", "mcse_mean")
  a <- describe(posterior::as_draws(ours))
  b <- describe(as.array(peer))
  table <- data.frame(
    term = a$variable,
    z = as.double((a$mean - b$mean) / sqrt(a$mcse_mean^2 + b$mcse_mean^2)),
    sd_ratio = as.double(a$sd / b$sd)
  )
  print(table, digits = 3)
  stopifnot(abs(table$z) < 4, abs(table$sd_ratio - 1) < 0.1)
}

standardise <- function(data) {
  data.frame(lapply(data, function(x) (x - mean(x)) / sqrt(mean((x - mean(x))^2))))
}

compare(mpg ~ ., standardise(mtcars), "gaussian")
pima <- MASS::Pima.tr
compare(type ~ ., cbind(type = as.integer(pima$type == "Yes"), standardise(pima[1:7])), "binomial")
