#' Find the few terms that predict as well as all of them
#'
#' Projects the posterior of a reference model onto smaller linear models, searches for the order in
#' which terms should enter, and scores each size on rows that neither the fit nor the search has
#' learnt from. Nothing is refitted unless the validation calls for it.
#'
#' # Projection
#'
#' Each posterior draw becomes the submodel whose predictive distribution is closest to that draw's
#' in Kullback-Leibler divergence. The dispersion is projected too, from each row's leave-one-out
#' gap, so a submodel's prediction intervals widen for what it leaves out of new rows. A draw of a
#' linear reference projected onto all its terms is unchanged. A warning counts any projections
#' that do not converge.
#'
#' # Search
#'
#' The search aims at the reference's posterior mean prediction. `"forward"` adds the term with the
#' most net gain. `"l1"` takes the order of entry along the path of the group lasso, which tends to
#' need more terms for the same score. In both:
#'
#' * All the columns of a term enter together. Each also fits noise, so it is charged about one unit
#'   of ELPD, or less where the reference has already shrunk that noise away.
#' * An interaction bids together with the lower-order terms that it lacks, for their mean net gain.
#'   They still enter first.
#' * Given the reference's predictions, shifting or rescaling a predictor changes no order, if the
#'   lower-order terms of its products are in scope.
#'
#' With up to 15 candidates and no `max_terms`, every size is scored. With more, the search goes on
#' until five further terms have raised the ELPD by less than 1. While no submodel has reached the
#' reference it goes on to the end, or, if the reference is not a linear model of the same terms,
#' until ten have.
#'
#' # Validation
#'
#' * `"loo"` leaves each row out of the reference, by Pareto smoothed importance sampling, and out
#'   of the search and the projection. Of a row with a frequency weight, one copy is left out. Its
#'   time grows with the square of the rows.
#' * `"kfold"` refits the reference and repeats the search without each fold: see
#'   [kfold()][kfold.bayesift_fit].
#' * `"test"` searches once, and scores on the rows of `test`.
#' * `"none"` searches once, and scores by leaving out each row. The search has seen that row, so
#'   the scores are optimistic.
#' * `"auto"` is `"loo"`, with an exact refit for each of up to ten rows whose Pareto k is high. If
#'   there are more, it is `"kfold"`. If such a refit fails, a warning says why, and importance
#'   sampling stands in. Past 1,000 rows, the rows are dealt at random into 20 to 100 folds, and the
#'   search is repeated without each fold's rows and, to first order, their influence on the
#'   reference. The printout says what was done.
#'
#' Where two terms nearly tie, each fold takes the one that its own rows support less, so a
#' validated score can dip at that size. [term_stability()] shows such ties, and `repeats` smooths
#' them.
#'
#' @param reference A fit from [bayes_glm()], [bayes_lm()] or [bayes_bart()], or anything that
#'   [as_reference()] accepts.
#' @param search A string: `"forward"` or `"l1"`.
#' @param validate A string: see Validation.
#' @param max_terms A whole number: the largest size to score, counting `keep`. `NULL` lets the
#'   search decide.
#' @param scope A one-sided formula of candidate terms, in which `.` stands for the reference's. It
#'   may make new terms from the reference's variables, such as splines and interactions. `NULL`
#'   means the reference's terms.
#' @param groups A named list of character vectors: terms that enter together, and count as one.
#' @param keep A character vector of terms or groups that are always in. They take the first sizes.
#' @param cost A numeric vector of measurement costs, named by variable; the rest cost 1. The search
#'   then adds the term with the most net gain for its cost. Terms with no net gain follow, whatever
#'   they cost. A variable is paid for once, however many terms use it.
#' @param path Submodels to score, with no search: a character vector of terms in order, a list of
#'   character vectors (taken from the shortest to the longest), or a result of
#'   [variable_importance()]. A size then counts steps along the path.
#' @param penalty A number: a ridge penalty on standardised columns, which shrinks the coefficient
#'   of an uncorrelated one by about `1 / (1 + penalty)`. A product's columns are first freed of its
#'   lower-order terms. Even at 0, separated and collinear projections stay finite.
#' @param folds A whole number of stratified folds, or a vector with a fold label for each row.
#'   Giving it asks for `"kfold"`, whose default is 10.
#' @param test A data frame of new rows with their responses. Giving it asks for `"test"`.
#' @param ... Must be empty.
#' @param repeats A whole number of random K-fold splits, over which each row's log score is
#'   averaged. Statistics of the predictions, such as RMSE, use the first split. Giving it asks for
#'   `"kfold"`.
#' @param data A data frame: the one that the reference was fitted to. It is needed only for new
#'   terms made from columns that the reference did not use.
#' @param seed A whole number that fixes any folds and refits, or `NULL`.
#' @param cores A whole number of threads. It does not change the result.
#' @param control A list with `draws`: how many posterior draws are projected to score a submodel.
#'   The default is 400, and fewer past 5,000 rows.
#' @return A selection. See [selected_terms()], [submodel()], [term_stability()], and its
#'   [as.data.frame()][as.data.frame.bayesift_selection] and [plot()][plot.bayesift_selection]
#'   methods.
#' @references Piironen, J., Paasiniemi, M. and Vehtari, A. (2020). Projective inference in
#'   high-dimensional problems: prediction and feature selection. *Electronic Journal of Statistics*
#'   14(1), 2155-2197.
#' @examples
#' fit <- bayes_glm(count ~ ., bikes[1:300, ], family = "negbin")
#' sel <- select_terms(fit)
#' sel
#' plot(sel)
#' submodel(sel)
#'
#' # Temperature is dear to measure, and the month must stay
#' select_terms(fit, keep = "month", cost = c(temperature = 20), max_terms = 4)
#' @export
select_terms <- function(
  reference,
  search = c("forward", "l1"),
  validate = c("auto", "loo", "kfold", "test", "none"),
  max_terms = NULL,
  scope = NULL,
  groups = NULL,
  keep = NULL,
  cost = NULL,
  path = NULL,
  penalty = 0,
  folds = NULL,
  test = NULL,
  ...,
  repeats = NULL,
  data = NULL,
  seed = NULL,
  cores = getOption("mc.cores", 2),
  control = list()
) {
  check_no_dots(...)
  reference <- as_reference(reference)
  if (!is.null(path) && identical(search, "l1")) {
    refuse("Give {.arg search} or {.arg path}, not both.")
  }
  search <- check_choice(search)
  validate <- read_validation(check_choice(validate), folds, repeats, test, reference)
  folds <- if (!is.null(folds)) read_folds(folds, reference)
  repeats <- read_repeats(repeats, folds)
  seed <- if (!is.null(seed)) resolve_seed(seed)
  penalty <- check_penalty(penalty)
  can_rebuild <- is.null(scope) && penalty == 0 && coefficient_count(reference) > 0
  scope <- new_scope(reference, scope, data, parent.frame())
  space <- search_space(scope$design, groups, keep, cost, path, max_terms)

  job <- new_job(reference, scope, space$units, penalty, check_whole(cores, min = 1), space$given)
  job$draws <- scoring_draws(control, nrow(job$sample$x))
  job[c("method", "rules", "can_rebuild")] <- list(search, space$rules, can_rebuild)
  plan <- plan_validation(job, validate, folds, repeats, test, seed)
  found <- if (is.null(path)) follow_search(job, plan, space) else follow_path(job, plan, space)
  caution_failed(found$failed, "the order of terms and their scores")
  found$steps <- name_steps(found$steps, space$groups, scope$design)
  found$scores <- rescore_absent_levels(found, job, scope, plan)
  reference$refit <- NULL
  structure(
    c(
      list(format = current_format, reference = reference, scope = scope, penalty = penalty),
      space[c("groups", "costs", "forced")],
      list(validation = summarize_plan(plan, job, found$failed)),
      found[names(found) != "failed"]
    ),
    class = "bayesift_selection"
  )
}

check_penalty <- function(penalty) {
  penalty <- check_number(penalty %||% 0, arg = "penalty")
  if (penalty < 0) {
    refuse("{.arg penalty} can't be negative.")
  }
  penalty
}

# A score's Monte Carlo error does not grow with the rows, though its standard error does.
scoring_draws <- function(control, rows) {
  default <- round(400 * sqrt(5000 / min(max(rows, 5000), 1e6)))
  check_whole(check_control(control, list(draws = default))$draws, min = 10, arg = "control$draws")
}

# Returns list(groups, costs, forced, max_terms, units, given), and a search's `rules` or a path's
# `steps`. `given` lists the submodels that the user chose.
search_space <- function(design, groups, keep, cost, path, max_terms) {
  groups <- read_groups(groups, design)
  kept <- with_whole_groups(find_terms(keep, design, "keep", groups), groups)
  costs <- read_costs(cost, design)
  units <- new_units(groups, design)
  rules <- search_rules(units, kept, costs, design)
  forced <- length(rules$forced)
  if (!is.null(max_terms) && check_whole(max_terms) < forced) {
    refuse("{.arg max_terms} is {max_terms}, but {.arg keep} has {forced} term{?s}.")
  }
  space <- list(groups = groups, costs = costs, forced = forced, max_terms = max_terms)
  if (is.null(path)) {
    return(c(space, list(units = units, given = list(kept), rules = rules)))
  }
  steps <- read_path(path, unlist(units[rules$forced], use.names = FALSE), groups, design)
  steps <- utils::head(steps, min(max_terms + 1, length(steps)))
  c(space, list(units = as.list(unique(unlist(steps))), given = steps, steps = steps))
}

follow_search <- function(job, plan, space) {
  found <- search_and_score(job, plan, space$max_terms)
  validated <- plan$method %in% c("loo", "kfold")
  list(
    search = job$method,
    steps = c(list(integer()), accumulate_terms(space$units[found$order])),
    order = found$order,
    units = names(space$units),
    scores = found$scores,
    folds = if (validated) list(orders = found$fold_orders, votes = found$votes),
    failed = found$failed
  )
}

follow_path <- function(job, plan, space) {
  path <- path_entries(space$steps)
  paths <- rep(list(list(match(path$entries, unlist(space$units)))), length(plan$parts))
  c(list(search = "path", steps = space$steps), score_parts(job, plan, paths, path$ends))
}

summarize_plan <- function(plan, job, failed) {
  repeats <- plan$repeats %||% 1L
  folds <- if (plan$method == "kfold") ceiling(length(plan$parts) / repeats) else plan$fold_of
  list(
    method = plan$method,
    rows = if (plan$method == "test") length(plan$parts[[1]]$elpd) else nrow(job$sample$x),
    folds = max(folds, 0),
    repeats = repeats,
    high = plan$high %||% 0,
    refits = plan$refits %||% 0,
    failed = failed
  )
}

check_selection <- function(x, arg = rlang::caller_arg(x)) {
  if (!inherits(x, "bayesift_selection")) {
    refuse("{.arg {arg}} must be a result of {.fn select_terms}, not {describe_value(x)}.")
  }
  check_format(x)
  shape <- c(length(x$scores$weights), length(x$steps) + 1L)
  if (!identical(dim(x$scores$elpd), shape) || !identical(dim(x$scores$mean), shape)) {
    refuse_damaged("scores")
  }
  if (!all(unlist(x$steps) %in% seq_along(x$scope$design$terms))) {
    refuse_damaged("terms")
  }
  invisible(x)
}
