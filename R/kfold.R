#' K-fold cross-validation
#'
#' Refits the model without each fold, and scores the fold's rows. Use it when
#' [loo()][loo.bayesift_fit] reports high Pareto k values, or when rows come in groups. Under a
#' parallel `future` plan the refits are shared among its workers, with the same result.
#'
#' Random folds are stratified: rows with neighbouring responses go to different folds. The copies
#' of a row with a frequency weight are shared among them. To compare two models, give both the same
#' `seed` or `folds`.
#'
#' @param x A fit.
#' @param K A whole number of folds. `NULL` means 10.
#' @param folds A vector with a fold label for each row, in place of `K`.
#' @param seed A whole number that fixes the folds and the refits, or `NULL`.
#' @inheritParams predict.bayesift_model
#' @return An object of the loo package's class `kfold`.
#' @examples
#' fit <- bayes_glm(mpg ~ wt + hp, mtcars)
#' loo::kfold(fit, K = 4, seed = 1)
#' loo::kfold(fit, folds = mtcars$cyl)
#' @exportS3Method loo::kfold bayesift_fit
kfold.bayesift_fit <- function(
  x,
  K = NULL, # nolint: object_name_linter.
  ...,
  folds = NULL,
  seed = NULL,
  cores = getOption("mc.cores", 2)
) {
  check_no_dots(...)
  check_refittable(check_model(x))
  check_whole(cores, min = 1)
  codes <- if (is.null(folds)) read_folds(K, x, "K") else read_folds(folds, x)
  if (!is.null(K) && check_whole(K, min = 2) != max(codes)) {
    refuse("{.arg K} is {K}, but {.arg folds} gives {max(codes)} folds.")
  }
  rows <- model_rows(x)
  seed <- resolve_seed(seed)
  folds <- make_folds(codes, rows, seed)
  elpd <- unlist(lapply(refit_folds(x, folds, seed, cores), `[[`, "elpd"))
  row <- unlist(lapply(folds, `[[`, "positions"))
  weights <- unlist(lapply(folds, `[[`, "weights"))[order(row)]
  input <- predictive_input(x, stored_cases(x$design, rows))
  fitted <- cpp_log_predictive_rows(input, new_executor(cores, "Scoring"))[row]
  pointwise <- cbind(elpd_kfold = elpd, p_kfold = fitted - elpd, kfoldic = -2 * elpd)[order(row), ]
  structure(
    list(
      estimates = elpd_estimates(pointwise, weights),
      pointwise = kfold_pointwise(pointwise, weights, sort(row), rows$weights)
    ),
    K = length(folds),
    folds = if (length(row) == length(rows$y)) fold_labels(folds)[order(row)],
    dims = c(nrow(x$draws), length(rows$y)),
    model_name = rlang::as_label(substitute(x)),
    yhash = response_hash(x),
    class = c("kfold", "loo")
  )
}

fold_labels <- function(folds) rep(seq_along(folds), lengths(lapply(folds, `[[`, "positions")))

# The same entries as loo() has: one for each copy of a row, or else each row's total.
kfold_pointwise <- function(pointwise, weights, row, row_weights) {
  if (identical(pointwise_entries(row_weights)$weight, 1)) {
    return(pointwise[rep(seq_along(weights), round(weights)), , drop = FALSE])
  }
  `rownames<-`(rowsum(pointwise * weights, row), NULL)
}
