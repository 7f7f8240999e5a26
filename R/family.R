# The table of families. Densities and links are in the core; R knows names, what a response may
# be, and the default priors of auxiliary parameters, given the response's scale.

family_table <- function() {
  sigma <- function(scale) prior_exponential(1 / scale)
  shape <- function(scale) prior_lognormal(1, 2.5)
  df <- function(scale) bounded(prior_gamma(2, 0.1), lower = 2)
  list(
    gaussian = list(
      label = "Gaussian",
      links = "identity",
      response = "real",
      aux = list(sigma = sigma)
    ),
    student = list(
      label = "Student-t",
      links = "identity",
      response = "real",
      aux = list(sigma = sigma, df = df)
    ),
    binomial = list(
      label = "binomial",
      links = c("logit", "probit", "cloglog"),
      response = "trials",
      aux = list()
    ),
    poisson = list(label = "Poisson", links = "log", response = "count", aux = list()),
    negbin = list(
      label = "negative binomial",
      links = "log",
      response = "count",
      aux = list(shape = shape)
    ),
    gamma = list(label = "gamma", links = "log", response = "positive", aux = list(shape = shape))
  )
}

# From a name or a stats family to list(name, link, label, response, aux), which is plain data.
resolve_family <- function(family, allowed = names(family_table())) {
  if (is.function(family)) {
    family <- tryCatch(family(), error = function(error) family)
  }
  is_object <- inherits(family, "family")
  given <- if (is_object) family$family else family
  name <- if (rlang::is_string(given)) tolower(given)
  if (!isTRUE(name %in% allowed)) {
    refuse(
      "{.arg family} must be one of {.or {.val {allowed}}}, not {describe_value(given)}.",
      i = "A {.pkg stats} family such as {.code binomial(\"probit\")} also sets the link."
    )
  }
  entry <- family_table()[[name]]
  link <- if (is_object) family$link else entry$links[1]
  if (!link %in% entry$links) {
    refuse("The {entry$label} {.arg family} takes the {.or {entry$links}} link, not {.val {link}}.")
  }
  list(
    name = name,
    link = link,
    label = entry$label,
    response = entry$response,
    aux = as.character(names(entry$aux))
  )
}
