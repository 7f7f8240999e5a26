#' A small model that stands in for a large one
#'
#' Projects the reference's posterior onto some of its terms: see [select_terms()]. The result is an
#' ordinary model that needs only its own columns in `newdata`. Its intervals carry the reference's
#' uncertainty, and its dispersion allows for the terms left out.
#'
#' The dispersion comes from the gap between the reference and the submodel at each row, with that
#' row left out of the projection. Terms that a search chose fit its rows better than they fit new
#' ones. So when a size is taken from a validated selection whose folds chose different terms, the
#' gaps are widened to those of its held-out rows. The selection's scores are from before this
#' widening, and so err on the low side. Naming `terms` never widens them.
#'
#' A warning counts any draws whose projection does not converge.
#'
#' @param x A selection, a fit, anything that [as_reference()] accepts, or a result of
#'   [variable_importance()].
#' @param size A whole number: a size of the selection. `NULL` takes that of [selected_terms()].
#' @param terms A character vector of terms. For a fit it may also be a one-sided formula, which can
#'   make new terms from the fit's variables.
#' @param share A number above 0 and at most 1, in place of `size`: see [selected_terms()].
#' @param draws A whole number of evenly spaced draws to project. `NULL` takes them all, or as few
#'   as 400 when there are many rows.
#' @inheritParams select_terms
#' @return A model: see [predict()][predict.bayesift_model] and [parameters].
#' @examples
#' fit <- bayes_glm(mpg ~ wt + hp + qsec + drat, mtcars)
#' small <- submodel(select_terms(fit), size = 1)
#' predict(small, data.frame(wt = 3), interval = "prediction")
#' submodel(fit, terms = c("wt", "qsec"))
#' @export
submodel <- function(x, ...) UseMethod("submodel")

#' @rdname submodel
#' @export
submodel.bayesift_selection <- function(
  x,
  size = NULL,
  ...,
  terms = NULL,
  share = NULL,
  draws = NULL,
  cores = getOption("mc.cores", 2)
) {
  check_no_dots(...)
  check_model(check_selection(x)$reference)
  check_one_of(size = size, terms = terms, share = share)
  chosen <- if (is.null(terms)) {
    size <- size %||% announced_size(x, "default", share)
    x$steps[[check_whole(size, max = length(x$steps) - 1) + 1]]
  } else {
    find_terms(terms, x$scope$design, "terms", x$groups)
  }
  gap <- if (is.null(terms)) validated_gap(x, size) else 0
  project_onto(x$reference, x$scope, chosen, x$penalty, draws, cores, match.call(), gap)
}

# A gap counts for no more than this many typical ones, so that an outlier can't widen every row.
most_typical_gaps <- 5

# The mean link-scale gap between the reference and the folds' submodels, on held-out rows. It is 0
# when every fold chose the same terms, as the search then has no optimism to allow for.
validated_gap <- function(selection, size) {
  agrees <- function(order) setequal(order[seq_len(size)], selection$order[seq_len(size)])
  if (all(vapply(selection$folds$orders, agrees, TRUE))) {
    return(0)
  }
  means <- selection$scores$mean[, c(size + 1, ncol(selection$scores$mean)), drop = FALSE]
  link <- stats::make.link(selection$reference$family$link)$linkfun
  gaps <- abs(link(means[, 1]) - link(means[, 2]))
  usable <- is.finite(gaps)
  gaps <- pmin(gaps[usable], most_typical_gaps * stats::median(gaps[usable]))
  sum(gaps * selection$scores$weights[usable]) / sum(selection$scores$weights)
}

#' @rdname submodel
#' @export
submodel.default <- function(
  x,
  terms,
  ...,
  data = NULL,
  penalty = 0,
  draws = NULL,
  cores = getOption("mc.cores", 2)
) {
  check_no_dots(...)
  reference <- as_reference(x)
  if (missing(terms)) {
    refuse("{.arg terms} is missing.", i = "Name the terms, or let {.fn select_terms} choose them.")
  }
  is_formula <- inherits(terms, "formula")
  scope <- new_scope(reference, if (is_formula) terms, data, parent.frame(), "terms")
  design <- scope$design
  chosen <- if (is_formula) seq_along(design$terms) else find_terms(terms, design, "terms")
  project_onto(reference, scope, chosen, check_penalty(penalty), draws, cores, match.call())
}

project_onto <- function(reference, scope, terms, penalty, draws, cores, call, validated_gap = 0) {
  check_hierarchy(terms, scope$design, "terms")
  scope <- submodel_scope(scope, terms)
  job <- new_job(reference, scope, as.list(seq_along(terms)), penalty, check_whole(cores, min = 1))
  draws <- draws %||% max(400, 2e7 %/% nrow(job$sample$x))
  positions <- spaced_draws(reference, check_whole(draws, min = 1))
  projected <- project_draws(job, positions, validated_gap)
  caution_failed(projected$failed, "those draws")
  colnames(projected$draws) <- parameter_names(column_names(job$design), reference$family)
  call[[1]] <- quote(submodel)
  new_model(
    c("bayesift_projected", "bayesift_submodel"),
    call,
    reference$family,
    list(design = job$design, rows = scope$rows, na.action = reference$na.action),
    projected$draws,
    if (length(positions) == nrow(reference$draws)) reference$chains else 1L,
    source = model_title(reference),
    penalty = penalty,
    failed = projected$failed
  )
}

#' @export
model_title.bayesift_projected <- function(model) {
  penalised <- if (model$penalty > 0) paste(" with penalty", format(model$penalty))
  paste0("Submodel projected", penalised, " from: ", model$source)
}

#' @exportS3Method loo::loo bayesift_projected
loo.bayesift_projected <- function(x, ...) {
  refuse(
    "A submodel is not a posterior, so it can't be cross-validated on its own.",
    i = "{.code select_terms(reference, path = list(terms))} scores it through its reference."
  )
}
