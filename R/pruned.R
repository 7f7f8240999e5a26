#' A BART model with only its important variables
#'
#' `selected_terms()` keeps the smallest size whose held-out ELPD is good enough, by the same
#' [rules][selected_terms] as for a selection. `submodel()` prunes the trees to those variables, so
#' that it predicts from their columns alone.
#'
#' What the pruned variables explained becomes noise. Each draw is adjusted for that by its gap from
#' the whole draw, on a weighted sample of at most 5,000 training rows:
#'
#' - Gaussian: the mean squared gap is added to `sigma^2`.
#' - Counts: the linear predictor is shifted to keep the total mean count, and `shape` falls. A
#'   pruned Poisson model becomes negative binomial.
#' - Binomial: the trees are scaled down, which averages the probability over a normal gap. The
#'   trials of one row are still taken as independent.
#'
#' With every variable kept there is no gap, and the submodel predicts as the fit does.
#'
#' @param x The result of [variable_importance()].
#' @param tolerance A positive number, in place of `rule`: take the smallest size whose `r2` is
#'   within this much of the reference's. It is 0.01 for an importance with no held-out scores.
#' @inheritParams selected_terms
#' @param size A whole number of variables. `NULL` means those of `selected_terms()`.
#' @param terms A character vector of variables to keep, in place of `size`.
#' @param ... Must be empty.
#' @inheritParams predict.bayesift_model
#' @return `selected_terms()` gives a character vector, in order of entry. `submodel()` gives a
#'   model for [predict()][predict.bayesift_model], [partial_dependence()] and the like.
#' @examples
#' fit <- bayes_bart(count ~ ., bikes, family = "negbin", trees = 50, draws = 100, warmup = 500)
#' importance <- variable_importance(fit)
#' selected_terms(importance)
#' selected_terms(importance, share = 0.8)
#' small <- submodel(importance, terms = c("hour", "temperature"))
#' predict(small, data.frame(hour = 17, temperature = 0.6), interval = "prediction")
#' @export
submodel.bayesift_importance <- function(
  x,
  size = NULL,
  terms = NULL,
  ...,
  share = NULL,
  cores = getOption("mc.cores", 2)
) {
  check_no_dots(...)
  source <- importance_source(x)
  check_one_of(size = size, terms = terms, share = share)
  kept <- if (is.null(size)) {
    terms <- terms %||% selected_terms(x, share = share)
    match_variables(terms, variable_labels(source$fit$design), "terms")
  } else {
    source$order[seq_len(check_whole(size, 0, length(source$order)))]
  }
  prune_fit(source$fit, unique(kept), new_executor(cores, "Pruning trees"))
}

#' @rdname submodel.bayesift_importance
#' @export
selected_terms.bayesift_importance <- function(
  x,
  tolerance = NULL,
  ...,
  rule = NULL,
  share = NULL
) {
  check_no_dots(...)
  source <- importance_source(x)
  check_one_of(tolerance = tolerance, rule = rule, share = share)
  if (is.null(source$scores) && !is.null(rule %||% share)) {
    refuse(
      "This importance has no held-out scores, which {.arg rule} and {.arg share} need.",
      i = "Run {.fn variable_importance} again, with its default {.arg folds}."
    )
  }
  size <- if (is.null(tolerance)) {
    importance_size(source, check_choice(rule %||% "default", size_rules, "rule"), share)
  } else {
    sufficient_size(source$r2, check_number(tolerance, above = 0))
  }
  variable_labels(source$fit$design)[source$order[seq_len(size)]]
}

importance_size <- function(source, rule = "default", share = NULL) {
  if (is.null(source$scores)) sufficient_size(source$r2) else choose_size(source, rule, share)$size
}

gap_rows <- 5000

# For each of `count` nested submodels, its draws' gaps from the whole draws at `cases`. A column
# is in the submodels from number `first_kept_in` on.
pruning_gaps <- function(fit, cases, first_kept_in, count, executor) {
  gaps <- cpp_pruning_gaps(
    link_source(fit, cases),
    case_shares(cases),
    replace(first_kept_in, first_kept_in > count, 0L),
    count,
    fit$family$link == "log",
    executor
  )
  draws <- nrow(fit$draws)
  lapply(seq_len(count), function(i) lapply(gaps, `[`, (i - 1) * draws + seq_len(draws)))
}

# `kept` indexes the design's variables.
prune_fit <- function(fit, kept, executor) {
  model <- fit
  is_kept <- fit$forest$columns$variable %in% kept
  if (!all(is_kept)) {
    gaps <- pruning_gaps(fit, weighted_sample(fit, gap_rows), 2L - is_kept, 1, executor)
    model <- gap_absorbers[[fit$family$link]](fit, gaps[[1]])
  }
  forest <- model$forest
  forest$columns$variable <- match(forest$columns$variable, sort(kept))
  new_model(
    c("bayesift_pruned", "bayesift_submodel"),
    fit$call,
    model$family,
    list(design = main_effects(fit$design, kept), rows = fit$rows, na.action = fit$na.action),
    model$draws,
    fit$chains,
    forest = forest,
    fitted_variables = length(fit$design$variables)
  )
}

# The design with one term for each of the `kept` variables.
main_effects <- function(design, kept) {
  terms <- lapply(kept, function(i) {
    list(label = design$variables[[i]]$label, variables = i, dummies = FALSE)
  })
  design$terms <- name_columns(terms, design$variables, design$intercept)
  subset_design(design, seq_along(terms))
}

# Averaging over a Normal(0, v) gap divides a probit predictor by sqrt(1 + v). A logistic curve is
# close to a probit curve of `slope` times its argument.
flatten_probabilities <- function(slope) {
  function(model, gaps) {
    factor <- 1 / sqrt(1 + slope^2 * gaps$mean_square)
    model$forest$trees$scale <- model$forest$trees$scale * factor
    model$forest$trees$shift <- model$forest$trees$shift * factor
    model
  }
}

# A count is Poisson about its mean times gamma noise r. The closest gamma has the same spread,
# mean(r - 1 - log(r)), which is (1 + 3 shape) / (shape (1 + 6 shape)) to within 1.5%.
widen_counts <- function(model, gaps) {
  shape <- as.vector(model$draws)
  spread <- pmax(gaps$mean_exp / exp(gaps$log_ratio) - 1 - gaps$mean + gaps$log_ratio, 1e-12) +
    if (length(shape) > 0) (1 + 3 * shape) / (shape * (1 + 6 * shape)) else 0
  model$draws <- cbind(shape = (3 - spread + sqrt((spread - 3)^2 + 24 * spread)) / (12 * spread))
  model$family <- resolve_family("negbin")
  model$forest$trees$shift <- model$forest$trees$shift + gaps$log_ratio
  model
}

# For each link, a function that adjusts a model's draws for their gaps.
gap_absorbers <- list(
  identity = function(model, gaps) `$<-`(model, "draws", sqrt(model$draws^2 + gaps$mean_square)),
  log = widen_counts,
  probit = flatten_probabilities(1),
  logit = flatten_probabilities(16 * sqrt(3) / (15 * pi))
)

#' @export
model_title.bayesift_pruned <- function(model) {
  fill_in(
    "Bayesian additive regression trees, pruned to {length(model$design$variables)} of
     {model$fitted_variables} variable{?s}"
  )
}
