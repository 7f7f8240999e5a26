#' Bayesian additive regression trees
#'
#' Fits a sum of small trees, which finds curves and interactions by itself, by exact Markov chain
#' Monte Carlo. Every draw's trees are kept, so a saved fit predicts and can be pruned.
#'
#' Time grows in step with the rows, trees, chains and sweeps (`warmup + draws * thin`), and hardly
#' at all with the predictors. With hundreds of thousands of rows, start with fewer sweeps.
#'
#' @section Predictors:
#' The formula only lists the predictors: the trees find any interactions, and there is always an
#' intercept. A factor is one variable, split by subsets of its (at most 255) levels, or by their
#' order if it is ordered. A number is cut at up to `control$cuts` points, placed mostly by rank.
#'
#' Rows with missing predictors are used. Each split learns which side its missing values go to,
#' and may separate them from the rest. Where the training data had none, a missing value in new
#' data follows the majority of the rows.
#'
#' @section Weights and copies:
#' Weights are frequencies, so a weight of 3 is three copies of a row. But trees can fit every
#' distinct row, and would take exact copies as proof that there is no noise. So where `sigma` or
#' `shape` is estimated, and rows with the same predictors share their response far more often than
#' chance explains, each distinct row counts at most once, with a message. Cross-validation then
#' holds out a row with all its copies. Tables of counts, in which the same predictors meet several
#' responses, keep their weights. So does any fit whose `prior_aux` is a number.
#'
#' If the trees fit the rows outside a fold exactly, as when the response is constant there,
#' `sigma` would be zero. That fold takes it from the errors at all the rows instead.
#'
#' @section Priors:
#' A node at depth `d` splits with probability `base / (1 + d)^power`. Its rule is drawn without
#' regard to the splits above it, and a leaf may be empty.
#'
#' Leaves are normal, such that the sum of the trees is centred on the mean response and has a
#' standard deviation of `extent / (2 * k)`. The extent is the range of a Gaussian response, the
#' range of the logarithms of counts, 6 on the probit scale and 9.6 on the logit scale.
#'
#' @section Control:
#' | setting | default | meaning |
#' |---|---|---|
#' | `base`, `power` | 0.95, 2 | The prior on the depth of trees |
#' | `k` | 2 | Larger values shrink the leaves more |
#' | `cuts` | 254 | The most cut points of one number; no more than this |
#' | `split_weights` | 1 each | Relative prior chances of being split on, named by variable |
#'
#' @param family A string or a stats family: `"gaussian"`, `"binomial"` (logit link),
#'   `binomial("probit")`, `"poisson"` or `"negbin"`. The probit link needs whole-number weights,
#'   and its time grows with the number of trials.
#' @param prior_aux A [prior][priors] for `sigma` or `shape`, or a number to fix it at.
#' @param trees A whole number of trees in the sum.
#' @param chains,draws Whole numbers: the chains, and the draws kept from each.
#' @param warmup A whole number of sweeps over the trees to discard at the start of each chain.
#' @param thin A whole number of sweeps for each kept draw. Raise it, with `warmup`, when
#'   [summary()][summary.bayesift_bart] finds that the chains disagree.
#' @param sparse A flag: learn how often each variable is split on, under Linero's Dirichlet prior?
#'   It helps when few of many variables matter.
#' @param control A named list: see Control.
#' @inheritParams bayes_glm
#' @return A fit of class `bayesift_bart`.
#' @references Chipman, H. A., George, E. I. and McCulloch, R. E. (2010). BART: Bayesian additive
#'   regression trees. *The Annals of Applied Statistics* 4(1), 266-298.
#'
#'   Linero, A. R. (2018). Bayesian regression trees for high-dimensional prediction and variable
#'   selection. *Journal of the American Statistical Association* 113(522), 626-636.
#' @examples
#' fit <- bayes_bart(count ~ ., bikes, family = "negbin", trees = 50, draws = 100, warmup = 500)
#' fit
#' predict(fit, bikes[1:3, ], interval = "prediction")
#' @export
bayes_bart <- function(
  formula,
  data = NULL,
  family = "gaussian",
  prior_aux = NULL,
  trees = 200,
  chains = 4,
  draws = 1000,
  warmup = 1500,
  thin = 5,
  sparse = FALSE,
  ...,
  weights = NULL,
  offset = NULL,
  subset = NULL,
  na.action = getOption("na.action", "na.omit"), # nolint: object_name_linter.
  seed = NULL,
  cores = getOption("mc.cores", 2),
  control = list()
) {
  check_no_dots(...)
  family <- resolve_family(family, c("gaussian", "binomial", "poisson", "negbin"))
  if (family$link == "cloglog") {
    refuse("Trees take a binomial {.arg family} with the logit or probit link, not cloglog.")
  }
  settings <- bart_settings(trees, chains, draws, warmup, thin, sparse, control)
  check_whole(cores, min = 1)
  special <- rlang::enquos(weights = weights, offset = offset, subset = subset)
  prepared <- prepare_data(formula, data, family, special, na.action, allows_missing = TRUE)
  if (length(family$aux) > 0 && !is.numeric(unlist(prior_aux))) {
    prepared$rows <- mark_copies(prepared$rows, prepared$design)
  }
  priors <- bart_priors(prior_aux, counted_rows(prepared$rows), family, settings$k)
  seed <- resolve_seed(seed)
  run <- sample_bart(prepared$design, prepared$rows, family, priors, settings, seed, cores)
  new_model(
    c("bayesift_bart", "bayesift_fit"),
    match.call(),
    family,
    prepared,
    run$draws,
    settings$chains,
    priors = priors,
    settings = settings,
    forest = run$forest
  )
}

#' @export
model_title.bayesift_bart <- function(model) {
  fill_in("Bayesian additive regression trees: a sum of {model$settings$trees} tree{?s}")
}

#' @export
refit.bayesift_bart <- function(fit, rows, seed, cores) {
  settings <- fit$settings
  settings$chains <- min(settings$chains, 2L)
  settings$draws <- min(settings$draws, 250L)
  all_rows <- fit$rows
  rows <- without_held_out_copies(rows, all_rows)
  run <- sample_bart(fit$design, rows, fit$family, fit$priors, settings, seed, cores)
  fit[c("draws", "forest")] <- run
  fit[c("rows", "chains", "settings", "na.action")] <- list(rows, settings$chains, settings, NULL)
  if (lacks_noise(fit)) {
    errors <- all_rows$y - case_moments(fit, stored_cases(fit$design, all_rows), "mean")$estimate
    fit$draws <- sqrt(fit$draws^2 + stats::weighted.mean(errors^2, all_rows$weights))
  }
  fit
}

# Without its few odd rows a response may be constant, or an exact step. Then sigma falls to the
# rounding error, 1e-6 of the response's scale, and says nothing of how far off a new row may be.
lacks_noise <- function(fit) {
  fit$family$name == "gaussian" &&
    !is.numeric(fit$priors$aux$sigma) &&
    (diff(range(fit$rows$y - fit$rows$offset)) == 0 ||
      stats::median(fit$draws) < 1e-4 * fit$priors$scale)
}

check_bart <- function(x, arg = rlang::caller_arg(x)) {
  if (!inherits(x, "bayesift_bart")) {
    refuse("{.arg {arg}} must be a fit from {.fn bayes_bart}, not {describe_value(x)}.")
  }
  check_model(x, arg)
}
