#' Summarise and check a BART fit
#'
#' Trees have no coefficients to check, so convergence is judged on what the fit is for: `sigma` or
#' `shape`, and the predictions at up to 200 of the training rows.
#'
#' The chains of BART agree more slowly than those of a linear model, above all with many rows and
#' little noise. Pooled chains that still differ usually predict well; the ends of their intervals
#' are less certain. `summary()` states the Monte Carlo error, and the `thin` that would reduce it.
#'
#' @param object,x A fit from [bayes_bart()].
#' @param type A string: `"inclusion"` (the default) for [variable_inclusion()], `"trace"` for the
#'   chains at three rows, or another type of [plot()][plot.bayesift_model] for models.
#' @param ... Must be empty for `summary()`; `plot()` passes it on.
#' @inheritParams summary.bayesift_model
#' @return `summary()` gives a list. Its `parameters` are as for [other
#'   models][summary.bayesift_model], and its `predictions` are a data frame of `row`, `rhat`,
#'   `ess_bulk` and `ess_tail`. `plot()` gives a ggplot, whose `data` is what it draws.
#' @examples
#' fit <- bayes_bart(mpg ~ ., mtcars, trees = 50, draws = 250)
#' summary(fit)
#' plot(fit, type = "trace")
#' @export
summary.bayesift_bart <- function(object, level = 0.95, ...) {
  result <- NextMethod()
  checks <- convergence(object$draws, object$chains)
  result$parameters[names(checks)] <- checks
  eta <- sampled_link_draws(object, 200)
  result$predictions <- cbind(row = colnames(eta), convergence(eta, object$chains, default_cores()))
  result$sections$Priors <- c(describe_tree_priors(object), result$sections$Priors)
  result$sections$Sampler <- describe_mixing(result$predictions, checks, object$settings)
  result
}

# Draws of the linear predictor at `count` training rows, which name the columns.
sampled_link_draws <- function(fit, count) {
  cases <- sampled_cases(fit, count)
  eta <- cpp_draw_rows(predictive_input(fit, cases), "link", 0, new_executor(default_cores()))
  `colnames<-`(eta, cases$names)
}

describe_tree_priors <- function(fit) {
  settings <- fit$settings
  c(
    paste("sum of trees ~", format(prior_normal(fit$priors$centre, fit$priors$spread))),
    sprintf("P(split at depth d) = %s / (1 + d)^%s", settings$base, settings$power),
    if (settings$sparse) "variables' chances of a split ~ sparse Dirichlet"
  )
}

describe_mixing <- function(predictions, aux_checks, settings) {
  schedule <- fill_in(
    "{settings$chains} chain{?s} of {with_commas(settings$draws)} draws, thinned by {settings$thin},
     after {with_commas(settings$warmup)} warm-up sweeps."
  )
  if (anyNA(predictions)) {
    return(c(schedule, "There are too few draws to judge convergence."))
  }
  ess <- stats::median(predictions$ess_bulk)
  rhat <- stats::median(predictions$rhat)
  least <- min(ess, aux_checks$ess_bulk, na.rm = TRUE)
  settled <- least >= 100 && max(rhat, aux_checks$rhat, na.rm = TRUE) <= 1.05
  longer <- max(2, ceiling(200 / least))
  c(
    schedule,
    sprintf(
      "Predictions at %d rows: median R-hat %.2f (worst %.2f), median ESS %.0f (lowest %.0f). The
       Monte Carlo error of a typical prediction is %.0f%% of its posterior sd.",
      nrow(predictions),
      rhat,
      max(predictions$rhat),
      ess,
      min(predictions$ess_bulk),
      100 / sqrt(ess)
    ),
    if (settled) {
      "The chains agree well enough for estimates and intervals."
    } else {
      sprintf(
        "The chains still differ, so intervals are rough. For firmer ones, refit with thin = %.0f
         and warmup = %.0f, which takes %.0f times as long.",
        longer * settings$thin,
        longer * settings$warmup,
        longer
      )
    }
  )
}

#' @rdname summary.bayesift_bart
#' @export
plot.bayesift_bart <- function(x, type = NULL, ...) {
  if (identical(type, "trace")) {
    eta <- sampled_link_draws(check_model(x), 3)
    x$draws <- cbind(`colnames<-`(eta, paste("Linear predictor, row", colnames(eta))), x$draws)
  } else if (identical(type, "inclusion") || is.null(type) && ...length() == 0) {
    return(plot(variable_inclusion(x), ...))
  }
  plot.bayesift_model(x, type, ...)
}
