#' Use another package's model as the reference
#'
#' [select_terms()] and [submodel()] call this themselves, so only a matrix needs it by name.
#'
#' An rstanarm or brms fit must be a generalised linear model, sampled by MCMC, with a family and
#' link that [bayes_glm()] has. Any prior will do. Group-level terms, smooths, censoring and the
#' like are an error. A column that rstanarm dropped as empty or aliased has a coefficient of zero.
#'
#' Validation refits such a model when it must, unless it has weights. It uses the fit's own
#' package, rows and priors, whatever has become of the variables in its call. But rstanarm does not
#' record the settings of `hs()`, `hs_plus()`, `QR` or `sparse`, so those are read from the call.
#' If that takes variables, they must still give the fit's first draw, or the refit is an error.
#'
#' Any other model can be given as draws of its mean and dispersion at the rows it was fitted to.
#' It can't predict new rows, so it can't be scored on a test set. Without `refit` it can't be
#' refitted either, and high Pareto k values give a warning.
#'
#' @param x A bayesift fit, a `stanreg` or `brmsfit` object, or a numeric matrix of draws by rows:
#'   the mean response, offset included, with a column for each row of `data`. A binomial mean is a
#'   probability.
#' @param formula A formula: the response, the candidate terms and any offset.
#' @param data A data frame.
#' @param dispersion A numeric vector with the draws of `sigma` or `shape`, or for the Student-t
#'   family a matrix with columns `sigma` and `df`. The binomial and Poisson families have none.
#' @param chains A whole number of equal runs that the draws come in, one after another.
#' @param refit A function, or `NULL`. Given the positions of some rows of `data`, it fits the model
#'   to those alone, and returns `list(mean, dispersion)` like `x` and `dispersion`, for all the
#'   rows.
#' @param ... Must be empty.
#' @inheritParams bayes_glm
#' @return A fit that [select_terms()] and [loo()][loo.bayesift_fit] accept.
#' @examples
#' curved <- bayes_glm(mpg ~ poly(wt, 2) + hp + qsec + drat, mtcars)
#' reference <- as_reference(
#'   predict_draws(curved),
#'   mpg ~ wt + hp + qsec + drat,
#'   mtcars,
#'   dispersion = as.matrix(curved)[, "sigma"]
#' )
#' submodel(reference, terms = c("wt", "qsec"))
#' @export
as_reference <- function(x, ...) UseMethod("as_reference")

#' @export
as_reference.default <- function(x, ...) {
  refuse(
    "A reference must be a fit from bayesift, rstanarm or brms, not {describe_value(x)}.",
    i = "{.fn as_reference} also takes a matrix of draws of any model's mean."
  )
}

#' @export
as_reference.bayesift_fit <- function(x, ...) {
  check_no_dots(...)
  if (isTRUE(check_model(x)$settings$prior_only)) {
    refuse_prior_only()
  }
  x
}

#' @export
as_reference.stanreg <- function(x, ...) {
  check_no_dots(...)
  read_stanreg(x)
}

#' @export
as_reference.brmsfit <- function(x, ...) {
  check_no_dots(...)
  read_brmsfit(x)
}

refuse_prior_only <- function() refuse("A fit drawn from the prior only can't be a reference.")

#' @rdname as_reference
#' @export
as_reference.matrix <- function(
  x,
  formula,
  data,
  family = "gaussian",
  dispersion = NULL,
  ...,
  weights = NULL,
  chains = 1,
  refit = NULL
) {
  check_no_dots(...)
  if (missing(formula) || missing(data)) {
    refuse("A matrix of draws needs {.fn as_reference}, with a {.arg formula} and {.arg data}.")
  }
  if (!is.null(refit) && !is.function(refit)) {
    refuse("{.arg refit} must be a function, not {describe_value(refit)}.")
  }
  family <- resolve_family(family)
  data <- as_table(data)
  special <- rlang::quos(weights = {{ weights }}, offset = NULL, subset = NULL)
  prepared <- prepare_data(formula, data, family, special, stats::na.omit)
  row_names <- attr(data, "row.names")
  posterior <- read_mean_draws(x, dispersion, family, length(row_names))
  if (nrow(x) %% check_whole(chains, min = 1) != 0) {
    refuse("{nrow(x)} draws can't come in {chains} equal {.arg chains}.")
  }
  new_model(
    c("bayesift_means", "bayesift_external", "bayesift_fit"),
    quote(as_reference()),
    family,
    prepared,
    posterior$draws,
    chains,
    eta = posterior$eta,
    source = "Draws of another model's mean",
    row_names = row_names,
    refit = if (!is.null(refit)) mean_refitter(refit, family, length(row_names))
  )
}

# Returns list(draws, eta).
read_mean_draws <- function(means, dispersion, family, rows) {
  if (!is.matrix(means) || !is.numeric(means) || ncol(means) != rows || nrow(means) == 0) {
    refuse("The mean must be a numeric matrix of draws, with a column for each of the {rows} rows.")
  }
  eta <- cpp_link(family, means)
  # A mean that was rounded to the edge of its range goes just inside it.
  edge <- which(is.infinite(eta) & is.finite(means))
  eta[edge] <- cpp_link(family, pmin(pmax(means[edge], 1e-300), 1 - 1e-16))
  bad <- which(!is.finite(eta) | family$response == "trials" & (means < 0 | means > 1))
  if (length(bad) > 0) {
    refuse(
      "{means[bad[1]]} is not a {family$label} mean, in draw {row(means)[bad[1]]} of row
       {col(means)[bad[1]]}."
    )
  }
  list(draws = read_dispersion(dispersion, family, nrow(means)), eta = unname(eta))
}

read_dispersion <- function(dispersion, family, draws) {
  if (length(family$aux) == 0) {
    if (!is.null(dispersion)) {
      refuse("The {family$label} family has no {.arg dispersion}.")
    }
    return(matrix(0, draws, 0))
  }
  values <- as.matrix(dispersion %||% NA)
  if (all(family$aux %in% colnames(values))) {
    values <- values[, family$aux, drop = FALSE]
  }
  if (!nrow(values) %in% c(1, draws) || ncol(values) != length(family$aux) || is.null(dispersion)) {
    refuse("{.arg dispersion} must hold {draws} draws of {.var {family$aux}}.")
  }
  values <- check_number(values, above = 0, single = FALSE, arg = "dispersion")
  `dimnames<-`(
    values[rep_len(seq_len(nrow(values)), draws), , drop = FALSE],
    list(NULL, family$aux)
  )
}

# An outside model's `refit` is function(positions, seed), and gives list(draws, eta), where `eta`
# is NULL if the draws include coefficients.
mean_refitter <- function(refit, family, rows) {
  force(list(refit, family, rows))
  function(positions, seed) {
    result <- with_own_seed(seed, refit(positions))
    if (!is.list(result)) {
      refuse("{.arg refit} must return {.code list(mean, dispersion)}.")
    }
    read_mean_draws(result[["mean"]], result[["dispersion"]], family, rows)
  }
}

can_refit <- function(fit) {
  !inherits(fit, "bayesift_external") ||
    is.function(fit[["refit"]]) && all(model_rows(fit)$weights == 1)
}

check_refittable <- function(fit) {
  if (!can_refit(fit)) {
    refuse(
      "K-fold validation must refit the reference, and this one can't be refitted.",
      i = "A matrix of draws needs {.arg refit}. Another package's fit must have no weights, and
           one with rstanarm's {.fn hs} prior needs the variables that the prior was made from."
    )
  }
}

#' @export
refit.bayesift_external <- function(fit, rows, seed, cores) {
  changed <- fit$refit(match(attr(rows$data, "row.names"), fit$row_names), seed)
  fit[c("draws", "eta", "rows", "chains", "refit")] <- c(changed, list(rows, 1L, NULL))
  class(fit) <- union(if (!is.null(changed$eta)) "bayesift_means", class(fit))
  fit
}

#' @export
model_title.bayesift_external <- function(model) model$source

# Only cases made from stored rows say which rows they are.
#' @export
link_source.bayesift_means <- function(model, cases) {
  if (!isTRUE(cases$stored)) {
    refuse("A reference given as draws of its mean can't predict new rows.")
  }
  columns <- match(cases$names[!is.na(cases$places)], model$row_names)
  everything <- identical(columns, seq_len(ncol(model$eta)))
  list(kind = "stored", eta = if (everything) model$eta else model$eta[, columns, drop = FALSE])
}

#' @export
take_draws.bayesift_means <- function(model, positions) {
  model <- NextMethod()
  model$eta <- model$eta[positions, , drop = FALSE]
  model
}
