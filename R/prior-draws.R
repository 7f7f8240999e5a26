# Draws from a linear model's prior, in the shape of as.matrix(). A parameter is NA where its prior
# is improper, or depends on one that is.
prior_draws <- function(fit, count, seed) {
  priors <- fit$priors
  flat_noise <- is_improper(priors$aux$sigma)
  improper <- logical(length(column_terms(fit$design)))
  for (i in seq_along(priors$coefficients)) {
    block <- priors$coefficients[[i]]
    if (is_improper(block$prior) || flat_noise && is_shrinkage(block$prior)) {
      improper[block$columns] <- TRUE
      priors$coefficients[[i]]$prior <- prior_normal()
    }
  }
  links <- priors$scales$links
  for (column in rev(unique(links$column))) {
    parents <- links$parent[links$column == column]
    improper[parents] <- improper[parents] | improper[column]
  }
  if (has_centred_intercept(priors)) {
    improper[1] <- any(improper)
  }
  flat_aux <- vapply(priors$aux, is_improper, TRUE)
  priors$aux[flat_aux] <- list(1)

  settings <- glm_settings(1, count, NULL, TRUE, list(retries = 0, thin = 3))
  draws <- sample_glm(empty_problem(fit$design, fit$family), priors, settings, seed, 1)$draws
  draws[, c(improper, flat_aux)] <- NA
  draws
}
