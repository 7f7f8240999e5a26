#' The scores of a selection
#'
#' Every statistic is computed from the held-out predictions of the selection's validation.
#'
#' * `"elpd"`: the expected log predictive density, summed over rows; `"mlpd"` is its mean.
#' * `"rmse"` and `"r2"`: the root mean squared error of the predicted mean, and the share of the
#'   response's variance that it explains. A binomial response counts as a proportion.
#' * `"accuracy"` and `"auc"`, for the binomial family: the share of trials on the right side of a
#'   probability of one half, and the area under the ROC curve. Leaving out a success lowers the
#'   intercept, which would bias the AUC down, so it ranks rows without their own fold's shift in
#'   the intercept.
#'
#' Standard errors treat the rows, or for the last two the trials, as independent. Those of a
#' difference are paired, and so are far smaller than either model's own.
#'
#' @param x A selection from [select_terms()].
#' @param row.names,optional,stringsAsFactors Ignored.
#' @param ... Must be empty.
#' @param statistics A character vector of statistics.
#' @return A data frame with a row for each `size` from 0, the `term` added, the total `cost` if
#'   costs were given, and four columns for each statistic, such as `elpd`, `elpd_se`, `elpd_diff`
#'   (submodel minus reference) and `elpd_diff_se`. Last is `share`: the part of the reference's
#'   gain in ELPD over size 0 that the size attains. If the reference gains nothing, it is 1 for
#'   the sizes that match it and 0 for the rest. Its attribute `"reference"` is a data frame of the
#'   reference's `statistic`, `estimate` and `se`.
#' @examples
#' sel <- select_terms(bayes_glm(Fertility ~ ., swiss))
#' as.data.frame(sel)
#' as.data.frame(sel, statistics = c("rmse", "r2"))
#' @export
as.data.frame.bayesift_selection <- function(
  x,
  row.names = NULL, # nolint: object_name_linter.
  optional = FALSE,
  ...,
  statistics = "elpd",
  stringsAsFactors = FALSE # nolint: object_name_linter.
) {
  check_no_dots(...)
  check_selection(x)
  statistics <- check_statistics(statistics, x$reference$family, "statistics")
  table <- data.frame(size = seq_along(x$steps) - 1L, term = own_copy(names(x$steps)))
  if (!is.null(x$costs)) {
    columns <- term_columns(x$scope$design)
    paid <- function(terms) sum(x$costs[unique(unlist(columns[terms]))])
    table$cost <- vapply(x$steps, paid, 0, USE.NAMES = FALSE)
  }
  reference <- data.frame(statistic = statistics, estimate = NA_real_, se = NA_real_)
  for (i in seq_along(statistics)) {
    scores <- if (statistics[i] == "auc") without_intercepts(x) else x$scores
    values <- estimate_statistic(statistic_table()[[statistics[i]]], scores)
    table[paste0(statistics[i], c("", "_se", "_diff", "_diff_se"))] <- values[-nrow(values), ]
    reference[i, 2:3] <- values[nrow(values), 1:2]
  }
  table$share <- compare_sizes(x$scores)$share
  structure(table, reference = reference)
}

# The scores with each mean on the link scale, less the intercept of that row's size-0 submodel.
without_intercepts <- function(selection) {
  scores <- selection$scores
  eta <- cpp_link(selection$reference$family, pmin(pmax(scores$mean, 1e-300), 1 - 1e-16))
  scores$mean <- eta - eta[, 1] + scores$offset
  scores
}

check_statistics <- function(statistics, family, arg) {
  known <- statistic_table()
  for (name in if (length(statistics) > 0) statistics else list(statistics)) {
    by_trial <- isTRUE(known[[check_choice(name, names(known), arg)]]$by_trial)
    if (by_trial && family$response != "trials") {
      refuse("{.val {name}} needs a binomial response, but this one is {family$label}.")
    }
  }
  unique(statistics)
}

# `influence(rows)` takes list(y, weights, elpd, mean), and gives the statistic's estimate and each
# row's influence: to first order, the estimate moves as the weighted mean of these does.
statistic_table <- function() {
  list(
    elpd = list(label = "ELPD", influence = function(rows) {
      lapply(mean_influence(rows$elpd, rows), `*`, sum(rows$weights))
    }),
    mlpd = list(label = "MLPD", influence = function(rows) mean_influence(rows$elpd, rows)),
    rmse = list(label = "RMSE", influence = rmse_influence),
    r2 = list(label = "R\u00b2", influence = r2_influence),
    accuracy = list(label = "Accuracy", by_trial = TRUE, influence = function(rows) {
      mean_influence(as.double((rows$mean > 0.5) == rows$y), rows)
    }),
    auc = list(label = "AUC", by_trial = TRUE, influence = auc_influence)
  )
}

mean_influence <- function(values, rows) {
  list(estimate = stats::weighted.mean(values, rows$weights), influence = values)
}

rmse_influence <- function(rows) {
  squared <- mean_influence((rows$y - rows$mean)^2, rows)
  rmse <- sqrt(squared$estimate)
  list(estimate = rmse, influence = squared$influence / (2 * rmse))
}

r2_influence <- function(rows) {
  left <- mean_influence((rows$y - rows$mean)^2, rows)
  total <- mean_influence((rows$y - stats::weighted.mean(rows$y, rows$weights))^2, rows)
  ratio <- left$estimate / total$estimate
  list(
    estimate = 1 - ratio,
    influence = (ratio * total$influence - left$influence) / total$estimate
  )
}

# DeLong's: each trial is placed among those of the other class, with a tie counting half.
auc_influence <- function(rows) {
  rank <- match(rows$mean, sort(unique(rows$mean)))
  share_below <- function(weights) {
    at <- rowsum(weights, rank)[, 1] / sum(weights)
    unname(cumsum(at) - at / 2)[rank]
  }
  successes <- rows$weights * rows$y
  failures <- rows$weights - successes
  placement <- ifelse(rows$y == 1, share_below(failures), 1 - share_below(successes))
  auc <- stats::weighted.mean(placement, successes)
  class_weight <- ifelse(rows$y == 1, sum(successes), sum(failures))
  list(estimate = auc, influence = (placement - auc) * sum(rows$weights) / class_weight)
}

# A data frame with a row for each submodel, then the reference: the estimate and its standard
# error, then the same for the difference from the reference.
estimate_statistic <- function(statistic, scores) {
  size <- length(scores$y)
  rows <- list(y = scores$y / scores$trials, weights = scores$weights)
  source <- seq_len(size)
  if (isTRUE(statistic$by_trial)) {
    counts <- c(scores$y, scores$trials - scores$y)
    rows <- list(y = rep(1:0, each = size), weights = counts * scores$weights)
    source <- c(source, source)
  }
  measure <- function(j) {
    statistic$influence(c(rows, list(elpd = scores$elpd[source, j], mean = scores$mean[source, j])))
  }
  reference <- measure(ncol(scores$elpd))
  values <- vapply(
    seq_len(ncol(scores$elpd)),
    function(j) {
      own <- measure(j)
      influences <- cbind(own$influence, own$influence - reference$influence)
      se <- elpd_estimates(influences, rows$weights)[, "SE"] / sum(rows$weights)
      c(own$estimate, se[1], own$estimate - reference$estimate, se[2])
    },
    numeric(4)
  )
  as.data.frame(t(values))
}
