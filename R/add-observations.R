#' Update a linear model with more rows
#'
#' `add_observations()` gives the posterior after some more rows, at the cost of those rows alone.
#' For data in separate places, `fit_shard()` reduces each part to a shard, and `merge_fits()` joins
#' the shards. Either way, the result is the fit of all the rows at once, in whatever order they
#' came.
#'
#' Default priors, `sigma = "mle"` and `evidence` are chosen again from all the rows. Bases such as
#' `poly()` stay as they were first fitted. A level may first appear in any batch, if the first
#' batch's factor declares it, as in `factor(x, levels = )`. A fit saved by version 0.1.0 keeps the
#' priors and levels that it had. [update()] keeps its usual meaning: it repeats the first call.
#'
#' `merge_fits()` also joins separate [bayes_lm()] fits, if their designs are the same, and so are
#' any priors that they were given.
#'
#' For data of any length in constant memory, start with `bayes_lm(keep_rows = FALSE)`. A merged fit
#' keeps its rows only if every part does.
#'
#' @param fit A fit from [bayes_lm()]. A shard borrows its design and prior, but not its rows.
#' @param newdata A data frame with the response and every other column that the fit uses, those of
#'   any weights and offset included.
#' @param ... Fits and shards, or lists of them. No row should be in more than one.
#' @inheritParams predict.bayesift_model
#' @return A new fit. `fit_shard()` gives a `bayesift_shard`, which has no posterior of its own and
#'   so may hold too few rows for one.
#' @examples
#' first <- bayes_lm(price ~ living_area, houses[1:100, ])
#' add_observations(first, houses[-(1:100), ])
#'
#' parts <- split(houses[-(1:100), ], 1:2)
#' shards <- lapply(parts, fit_shard, fit = first)
#' merge_fits(first, shards)
#' @export
add_observations <- function(fit, newdata, cores = getOption("mc.cores", 2)) {
  shard <- fit_shard(fit, newdata, cores)
  solve_fit(Reduce(join_parts, with_common_levels(list(fit, shard))), cores)
}

#' @rdname add_observations
#' @export
fit_shard <- function(fit, newdata, cores = getOption("mc.cores", 2)) {
  check_lm(fit)
  if (missing(newdata)) {
    refuse("{.arg newdata} is missing.")
  }
  added <- replay_rows(fit$design, fit$family, newdata, fit$settings$na_action)
  shard <- with_rows(with_levels_of(fit, added$rows), added$rows, added$na_action, cores)
  shard[c("draws", "posterior", "priors")] <- list(NULL)
  structure(if (keeps_rows(fit)) shard else without_rows(shard), class = "bayesift_shard")
}

#' @rdname add_observations
#' @export
merge_fits <- function(..., cores = getOption("mc.cores", 2)) {
  is_plain_list <- function(x) is.list(x) && !is.object(x)
  parts <- unlist(lapply(list(...), function(x) if (is_plain_list(x)) x else list(x)), FALSE)
  if (length(parts) == 0) {
    refuse("There is nothing to merge.")
  }
  for (i in seq_along(parts)) {
    if (!inherits(parts[[i]], c("bayesift_lm", "bayesift_shard"))) {
      refuse(
        "Part {i} must come from {.fn bayes_lm} or {.fn fit_shard}, not be
         {describe_value(parts[[i]])}."
      )
    }
    check_format(parts[[i]])
  }
  parts <- with_common_levels(parts)
  for (i in seq_along(parts)) {
    check_alike(parts[[1]], parts[[i]], i)
  }
  merged <- Reduce(join_parts, parts)
  if (merged$statistics$count == 0) {
    refuse("There are no rows to fit.")
  }
  solve_fit(structure(merged, class = c("bayesift_lm", "bayesift_fit", "bayesift_model")), cores)
}

#' @export
print.bayesift_shard <- function(x, ...) {
  check_format(x)
  count <- x$statistics$count
  writeLines(paste("A shard of", with_commas(count), if (count == 1) "row" else "rows"))
  invisible(x)
}

check_lm <- function(x, arg = rlang::caller_arg(x)) {
  if (!inherits(x, "bayesift_lm")) {
    refuse("{.arg {arg}} must be a fit from {.fn bayes_lm}, not {describe_value(x)}.")
  }
  check_model(x)
}

# The first part, holding the rows of both. Its posterior is out of date.
join_parts <- function(first, second) {
  joined <- join_rows(first, second)
  joined$design <- join_level_counts(first$design, second$design)
  if (first$statistics$count == 0) {
    joined$statistics <- second$statistics
  } else if (second$statistics$count > 0) {
    count <- as.double(first$statistics$count) + second$statistics$count
    joined$statistics <- c(
      cpp_lm_merge(first$statistics, second$statistics),
      list(count = if (count > .Machine$integer.max) count else as.integer(count))
    )
  }
  joined
}

check_alike <- function(first, other, position) {
  mine <- defining_parts(first)
  theirs <- defining_parts(other)
  for (i in seq_along(mine)) {
    if (i > length(theirs) || !isTRUE(all.equal(mine[i], theirs[i], tolerance = 0))) {
      refuse(
        "Can't merge part {position} with part 1: they differ in {names(mine)[i]}.",
        i = "Factor levels and bases depend on the data. {.fn fit_shard} borrows them, and the
             priors, from a first fit."
      )
    }
  }
}

# All that two parts must share, each named as it would end the sentence "they differ in".
defining_parts <- function(part) {
  design <- part$design
  coding <- function(variable) {
    list(
      variable[intersect(c("expr", "levels", "contrasts"), names(variable))],
      lapply(variable$prototypes, attr, "units"),
      if (!is.null(variable$env) && !isNamespace(variable$env)) as.list(variable$env, sorted = TRUE)
    )
  }
  named <- function(values, template, subjects) stats::setNames(values, sprintf(template, subjects))
  blocks <- part$stated_priors$coefficients
  subjects <- vapply(blocks, function(block) toString(block$names, width = 60), "")
  c(
    list(
      `the response` = coding(design$response),
      `the terms` = list(design$intercept, term_labels(design)),
      `the offset` = unname(lapply(design$offsets, coding))
    ),
    named(
      lapply(design$variables, coding),
      "the levels or basis of `%s`",
      vapply(design$variables, `[[`, "", "label")
    ),
    list(`the columns` = column_names(design)),
    list(`which coefficients have priors of their own` = lapply(blocks, `[[`, "columns")),
    named(lapply(blocks, `[`, c("prior", "centre")), "the prior of `%s`", subjects),
    list(
      `the treatment of sigma` = part$settings$plug_in,
      `the prior or value of sigma` = part$stated_priors$aux$sigma,
      `the use of evidence` = part$settings$evidence
    )
  )
}
