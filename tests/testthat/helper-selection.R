selection_families <- list(
  gaussian = "gaussian",
  student = "student",
  logit = "binomial",
  probit = stats::binomial("probit"),
  cloglog = stats::binomial("cloglog"),
  poisson = "poisson",
  negbin = "negbin",
  gamma = "gamma"
)

# Correlated predictors a to d, a factor g, an exposure and weights. Only a, b and g matter.
selection_data <- function(kind = "gaussian", size = 80, seed = 1) {
  withr::local_seed(seed)
  x <- matrix(stats::rnorm(4 * size), size, dimnames = list(NULL, letters[1:4]))
  data <- data.frame(x + 0.5 * stats::rnorm(size), g = factor(rep_len(c("u", "v", "w"), size)))
  data$exposure <- stats::runif(size, 0.7, 1.4)
  data$w <- sample(1:3, size, replace = TRUE)
  eta <- 0.9 * data$a - 0.6 * data$b + 0.5 * (data$g == "v") + log(data$exposure)
  data$y <- switch(
    kind,
    gaussian = stats::rnorm(size, eta),
    student = eta + stats::rt(size, 4),
    poisson = stats::rpois(size, exp(eta)),
    negbin = stats::rnbinom(size, mu = exp(1 + eta), size = 3),
    gamma = stats::rgamma(size, 4, 4 / exp(eta)),
    stats::rbinom(size, 1, stats::plogis(eta))
  )
  data
}

# A short run, whose convergence does not matter.
short_glm <- function(formula, data, family = "gaussian", ..., draws = 400) {
  suppressWarnings(bayes_glm(formula, data, family, ..., chains = 1, draws = draws, seed = 1))
}

selection_fit <- function(kind = "gaussian", ..., data = selection_data(kind)) {
  short_glm(y ~ a + b + c + d + g + offset(log(exposure)), data, selection_families[[kind]], ...)
}

# Forward search that tries every candidate.
# `divergence(terms)` gives what is left after projecting.
brute_force_order <- function(labels, divergence) {
  order <- character()
  while (length(order) < length(labels)) {
    left <- setdiff(labels, order)
    order <- c(order, left[which.min(vapply(left, function(term) divergence(c(order, term)), 0))])
  }
  order
}

columns_of <- function(terms, data) stats::model.matrix(stats::reformulate(c("1", terms)), data)

# The submodel of the means `target`, as glm.fit() finds it.
glm_projection <- function(target, terms, data, family, weights = rep(1, nrow(data))) {
  suppressWarnings(stats::glm.fit(
    columns_of(terms, data),
    target,
    weights,
    offset = log(data$exposure),
    family = family,
    control = list(epsilon = 1e-13, maxit = 100)
  ))
}

quasi_families <- list(
  gaussian = stats::gaussian(),
  logit = stats::quasibinomial(),
  probit = stats::quasibinomial("probit"),
  cloglog = stats::quasibinomial("cloglog"),
  poisson = stats::quasipoisson(),
  gamma = stats::Gamma("log")
)

# Draws by rows, each column summing to 1, as the loo package computes them.
loo_weights <- function(fit) {
  densities <- log_density(fit)
  efficiency <- suppressWarnings(loo::relative_eff(exp(densities), rep(1, nrow(densities))))
  stats::weights(suppressWarnings(loo::psis(-densities, r_eff = efficiency)), log = FALSE)
}

fold_orders <- function(selection) lapply(selection$folds$orders, function(x) selection$units[x])
