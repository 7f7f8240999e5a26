# Simulation-based calibration of bayes_glm() (Talts and others 2018): if parameters are drawn from
# the prior and data from the model, each parameter's rank among its posterior draws is uniform.

half_cauchy <- function(count) abs(rcauchy(count))

# `draw(p, noise)` gives p slopes, for standardised columns.
calibration_priors <- list(
  normal = list(prior = prior_normal(0.2, 0.6), draw = function(p, ...) rnorm(p, 0.2, 0.6)),
  multinormal = list(
    prior = prior_normal(0, cov = 0.2 + diag(0.3, 3)),
    draw = function(p, ...) rnorm(1, 0, sqrt(0.2)) + rnorm(p, 0, sqrt(0.3))
  ),
  student_t = list(prior = prior_student_t(5, 0, 0.5), draw = function(p, ...) 0.5 * rt(p, 5)),
  cauchy = list(prior = prior_cauchy(0.1, 0.3), draw = function(p, ...) rcauchy(p, 0.1, 0.3)),
  laplace = list(prior = prior_laplace(0, 0.5), draw = function(p, ...) 0.5 * (rexp(p) - rexp(p))),
  uniform = list(prior = prior_uniform(-0.5, 1), draw = function(p, ...) runif(p, -0.5, 1)),
  exponential = list(prior = prior_exponential(2), draw = function(p, ...) rexp(p, 2)),
  gamma = list(prior = prior_gamma(2, 3), draw = function(p, ...) rgamma(p, 2, 3)),
  lognormal = list(prior = prior_lognormal(-1, 0.7), draw = function(p, ...) rlnorm(p, -1, 0.7)),
  custom = list(
    prior = prior_custom(function(x) -0.5 * x^2, function(x) -x, upper = 0),
    draw = function(p, ...) -abs(rnorm(p))
  ),
  conjugate = list(
    prior = prior_conjugate(0, 0.5, shape = 4, rate = 3),
    sigma = function() sqrt(1 / rgamma(1, 4, 3)),
    draw = function(p, noise) rnorm(p, 0, noise * sqrt(0.5))
  ),
  horseshoe = list(
    prior = prior_horseshoe(global_scale = 0.1, slab_scale = 1),
    draw = function(p, noise) {
      local <- 0.1 * noise * half_cauchy(1) * half_cauchy(p)
      rnorm(p) / sqrt(1 / local^2 + rgamma(1, 2, 2))
    }
  ),
  r2d2 = list(
    prior = prior_r2d2(0.4, 5, 0.7),
    draw = function(p, noise) {
      shares <- rgamma(p, 0.7)
      rnorm(p, 0, noise * sqrt(shares / sum(shares) * rgamma(1, 2) / rgamma(1, 3)))
    }
  )
)

# One replicate: the rank in (0, 1) of the first two coefficients, the auxiliary parameters, and the
# log-likelihood, which notices faults that the margins miss.
glm_calibration_ranks <- function(truth, slopes, rows = 25, columns = 3, method = "auto") {
  x <- matrix(rnorm(rows * columns), rows)
  x <- x / rep(sqrt(colMeans(x^2)), each = rows)
  aux <- lapply(truth$aux, function(centre) rlnorm(1, log(centre), 0.4))
  prior_aux <- lapply(truth$aux, function(centre) prior_lognormal(log(centre), 0.4))
  if (!is.null(slopes$sigma)) {
    aux$sigma <- slopes$sigma()
    prior_aux <- NULL
  }
  beta <- slopes$draw(columns, aux$sigma %||% 1)
  mu <- truth$mean(drop(x %*% beta))
  data <- data.frame(y = truth$draw(mu, aux), x)
  prior <- slopes$prior
  if (prior$kind == "horseshoe" && is.null(aux$sigma)) {
    # Cancel the noise that a logistic fit takes from its own responses.
    share <- (sum(data$y) + 0.5) / (rows + 1)
    prior$parameters$global_scale <- prior$parameters$global_scale * sqrt(share * (1 - share))
  }
  fit <- suppressWarnings(bayes_glm(
    y ~ 0 + .,
    data,
    truth$family,
    prior,
    prior_aux = if (length(prior_aux) > 0) prior_aux,
    chains = 1,
    draws = 99,
    cores = 1,
    control = list(thin = 4, retries = 0, method = method)
  ))
  draws <- cbind(as.matrix(fit)[, c("X1", "X2", names(aux))], rowSums(log_density(fit, cores = 1)))
  actual <- c(beta[1:2], unlist(aux), sum(truth$density(data$y, mu, aux)))
  (colSums(draws < rep(actual, each = 99)) + runif(length(actual))) / 100
}

# `ranks` has a row for each quantity. Their normal scores are standard normal, and a bias or a
# wrong width shows in the mean or the mean square. Returns the least p-value, times their number.
uniformity_p_value <- function(ranks) {
  scores <- qnorm(ranks)
  below <- c(pnorm(rowSums(scores) / sqrt(ncol(ranks))), pchisq(rowSums(scores^2), ncol(ranks)))
  min(1, length(below) * 2 * pmin(below, 1 - below))
}

glm_calibration <- function(replicates, ...) {
  arguments <- list(...)
  uniformity_p_value(replicate(replicates, do.call(glm_calibration_ranks, arguments)))
}
