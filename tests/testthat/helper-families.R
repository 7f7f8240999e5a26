# Every family and link as base R has it: independent truth for the core's densities.
# `aux` is a list, and `trials` matters only to the binomial.

binomial_truth <- function(link) {
  list(
    family = binomial(link),
    mean = binomial(link)$linkinv,
    aux = list(),
    density = function(y, mu, aux, trials = 1) dbinom(y, trials, mu, log = TRUE),
    cdf = function(y, mu, aux, trials = 1) pbinom(y, trials, mu),
    draw = function(mu, aux, trials = 1) rbinom(length(mu), trials, mu)
  )
}

family_truths <- list(
  gaussian = list(
    family = "gaussian",
    mean = identity,
    aux = list(sigma = 0.7),
    density = function(y, mu, aux, ...) dnorm(y, mu, aux$sigma, log = TRUE),
    cdf = function(y, mu, aux, ...) pnorm(y, mu, aux$sigma),
    draw = function(mu, aux, ...) rnorm(length(mu), mu, aux$sigma)
  ),
  student = list(
    family = "student",
    mean = identity,
    aux = list(sigma = 0.7, df = 4),
    density = function(y, mu, aux, ...) {
      dt((y - mu) / aux$sigma, aux$df, log = TRUE) - log(aux$sigma)
    },
    cdf = function(y, mu, aux, ...) pt((y - mu) / aux$sigma, aux$df),
    draw = function(mu, aux, ...) mu + aux$sigma * rt(length(mu), aux$df)
  ),
  logit = binomial_truth("logit"),
  probit = binomial_truth("probit"),
  cloglog = binomial_truth("cloglog"),
  poisson = list(
    family = "poisson",
    mean = exp,
    aux = list(),
    density = function(y, mu, aux, ...) dpois(y, mu, log = TRUE),
    cdf = function(y, mu, aux, ...) ppois(y, mu),
    draw = function(mu, aux, ...) rpois(length(mu), mu)
  ),
  negbin = list(
    family = "negbin",
    mean = exp,
    aux = list(shape = 2.5),
    density = function(y, mu, aux, ...) dnbinom(y, aux$shape, mu = mu, log = TRUE),
    cdf = function(y, mu, aux, ...) pnbinom(y, aux$shape, mu = mu),
    draw = function(mu, aux, ...) rnbinom(length(mu), aux$shape, mu = mu)
  ),
  gamma = list(
    family = "gamma",
    mean = exp,
    aux = list(shape = 2.5),
    density = function(y, mu, aux, ...) dgamma(y, aux$shape, aux$shape / mu, log = TRUE),
    cdf = function(y, mu, aux, ...) pgamma(y, aux$shape, aux$shape / mu),
    draw = function(mu, aux, ...) rgamma(length(mu), aux$shape, aux$shape / mu)
  )
)

# Rows from a family, with predictors x and z.
family_rows <- function(truth, size, level = 0.3) {
  rows <- data.frame(x = rnorm(size), z = runif(size))
  rows$y <- truth$draw(truth$mean(level + 0.6 * rows$x), truth$aux)
  rows
}

# A fit's means (draws by rows) and auxiliary draws, worked out in R.
draws_in_r <- function(fit, truth, rows) {
  draws <- as.matrix(fit)
  x <- model.matrix(delete.response(terms(formula(fit))), rows)
  list(
    mu = truth$mean(tcrossprod(draws[, colnames(x), drop = FALSE], x)),
    aux = as.list(as.data.frame(draws[, names(truth$aux), drop = FALSE]))
  )
}
