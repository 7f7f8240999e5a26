#' Parameters of a fit or submodel
#'
#' Estimates are posterior means, standard errors are posterior standard deviations, and intervals
#' are central credible intervals.
#'
#' @param x,object A fit or submodel.
#' @param conf.level,level A number between 0 and 1: the probability inside the interval.
#' @param conf.int A flag: include the interval?
#' @param exponentiate A flag: report `exp()` of each coefficient, as an odds or rate ratio? The
#'   estimate is then the posterior median, so that reversing a comparison inverts it. As in broom,
#'   `std.error` stays on the log scale.
#' @param auxiliary A flag: add rows for `sigma`, `df` or `shape`? `NULL` adds them only to a model
#'   with no coefficients, such as BART.
#' @param parm A vector of parameter names or positions. The default is every coefficient.
#' @param ... Must be empty.
#' @return `tidy()` gives a data frame with `term`, `estimate`, `std.error`, `conf.low` and
#'   `conf.high`. `as.matrix()` gives draws by parameters, one chain after another: coefficients
#'   named and ordered as in [glm()], then auxiliary parameters. If a coefficient is itself called
#'   `sigma`, the auxiliary parameter is `sigma.1`. `posterior::as_draws()` gives the same draws as
#'   a `draws_array`.
#' @examples
#' fit <- bayes_glm(am ~ wt, mtcars, family = "binomial")
#' tidy(fit)
#' confint(fit, level = 0.9)
#' mean(as.matrix(fit)[, "wt"] < -2)
#' @name parameters
NULL

# A data frame as from tidy(), for every parameter.
parameter_table <- function(model, level) UseMethod("parameter_table")

#' @export
parameter_table.bayesift_model <- function(model, level) summarize_columns(model$draws, level)

summarize_columns <- function(draws, level) {
  ones <- rep(1, ncol(draws))
  input <- list(
    source = list(kind = "stored", eta = draws),
    family = list(name = "gaussian", link = "identity"),
    aux = matrix(1, nrow(draws)),
    rows = list(y = ones, trials = ones, weights = ones),
    chains = 1L
  )
  columns <- cpp_summarize_rows(input, "link", level, new_executor(1))
  names(columns) <- c("estimate", "std.error", "conf.low", "conf.high")
  terms <- own_copy(as.character(colnames(draws)))
  new_table(c(list(term = terms), columns), .set_row_names(ncol(draws)))
}

#' @rdname parameters
#' @export
tidy.bayesift_model <- function(
  x,
  conf.int = TRUE, # nolint: object_name_linter.
  conf.level = 0.95, # nolint: object_name_linter.
  exponentiate = FALSE,
  auxiliary = NULL,
  ...
) {
  check_no_dots(...)
  check_model(x)
  table <- parameter_table(x, check_number(conf.level, above = 0, below = 1))
  coefficients <- seq_len(coefficient_count(x))
  if (check_flag(exponentiate)) {
    # A central interval that holds next to nothing closes on the median.
    middle <- parameter_table(x, 1e-12)
    ratios <- exp(cbind((middle$conf.low + middle$conf.high) / 2, table$conf.low, table$conf.high))
    table[coefficients, c("estimate", "conf.low", "conf.high")] <- ratios[coefficients, ]
  }
  auxiliary <- auxiliary %||% (length(coefficients) == 0)
  if (!check_flag(auxiliary)) {
    table <- table[coefficients, ]
  }
  if (check_flag(conf.int)) table else table[1:3]
}

#' @rdname parameters
#' @export
coef.bayesift_model <- function(object, ...) {
  check_no_dots(...)
  check_model(object)
  table <- parameter_table(object, 0)[seq_len(coefficient_count(object)), ]
  stats::setNames(table$estimate, table$term)
}

#' @rdname parameters
#' @export
vcov.bayesift_model <- function(object, ...) {
  check_no_dots(...)
  draws <- coefficient_draws(check_model(object))
  covariance <- cpp_cross_product(draws - rep(colMeans(draws), each = nrow(draws))) /
    (nrow(draws) - 1)
  `dimnames<-`(covariance, rep(list(colnames(draws)), 2))
}

#' @rdname parameters
#' @export
confint.bayesift_model <- function(object, parm = NULL, level = 0.95, ...) {
  check_no_dots(...)
  check_model(object)
  table <- parameter_table(object, check_number(level, above = 0, below = 1))
  parm <- parm %||% seq_len(coefficient_count(object))
  chosen <- match(parm, if (is.numeric(parm)) seq_along(table$term) else table$term)
  if (anyNA(chosen)) {
    refuse("{.arg parm} must be among {.val {table$term}}, not {.val {parm[is.na(chosen)]}}.")
  }
  bounds <- cbind(table$conf.low, table$conf.high)[chosen, , drop = FALSE]
  dimnames(bounds) <- list(table$term[chosen], paste(interval_percents(level), "%"))
  bounds
}

interval_percents <- function(level) format(50 * (1 + c(-level, level)), trim = TRUE, digits = 3)

#' @rdname parameters
#' @export
as.matrix.bayesift_model <- function(x, ...) {
  check_no_dots(...)
  check_model(x)$draws
}

#' @rdname parameters
#' @exportS3Method posterior::as_draws bayesift_model
as_draws.bayesift_model <- function(x, ...) {
  draws <- as.matrix(x, ...)
  posterior::as_draws_array(array(
    draws,
    c(nrow(draws) / x$chains, x$chains, ncol(draws)),
    list(NULL, NULL, colnames(draws))
  ))
}

# A data frame of rhat, ess_bulk and ess_tail, with a row for each column of `draws`.
convergence <- function(draws, chains, cores = 1) {
  new_table(cpp_convergence(draws, chains, new_executor(cores)), .set_row_names(ncol(draws)))
}
