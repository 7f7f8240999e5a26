# Refuses a GLM whose posterior is improper, and names the cause.

# For each coefficient, whether its prior is flat all the way `down` and all the way `up`.
flat_sides <- function(priors, count) {
  sides <- list(down = logical(count), up = logical(count))
  for (block in priors$coefficients) {
    if (block$prior$kind %in% c("flat", "uniform")) {
      sides$down[block$columns] <- block$prior$lower == -Inf
      sides$up[block$columns] <- block$prior$upper == Inf
    }
  }
  sides
}

is_improper <- function(prior) {
  is_prior(prior) && prior$kind %in% c("flat", "uniform") && any(prior$upper - prior$lower == Inf)
}

check_proper <- function(problem, priors, prior_only) {
  names <- colnames(problem$x)
  sides <- flat_sides(priors, length(names))
  flat_aux <- names(Filter(is_improper, priors$aux))
  if (length(names) + length(Filter(is_prior, priors$aux)) == 0) {
    refuse("The model has no parameter to estimate.")
  }
  if (prior_only) {
    flat <- c(names[sides$down | sides$up], flat_aux)
    if (length(flat) > 0) {
      refuse("{.arg prior_only} needs proper priors, but {.var {flat}} ha{?s/ve} a flat one.")
    }
    return()
  }
  check_flat_aux(flat_aux, problem, sum(sides$down | sides$up))
  check_flat_coefficients(problem, priors)
  if (problem$family$response == "real") {
    check_not_determined(problem$design, problem$rows, priors$aux$sigma)
  }
}

check_flat_coefficients <- function(problem, priors) {
  sides <- flat_sides(priors, ncol(problem$x))
  if (any(sides$down & sides$up)) {
    check_flat_rank(
      row_statistics(problem$design, problem$rows, 1),
      problem$design,
      priors$coefficients
    )
  }
  if (problem$family$response %in% c("count", "trials")) {
    check_not_separated(problem, sides)
  }
}

# The likelihood levels off as df, or a count's shape, grows; sigma needs rows to spare.
check_flat_aux <- function(flat_aux, problem, flat_coefficients) {
  spare <- sum(problem$rows$weights) - flat_coefficients
  levels_off <- flat_aux == "df" | problem$family$response == "count" | spare <= 1
  if (any(levels_off)) {
    refuse(
      "The posterior is improper: the data can't bound {.var {flat_aux[levels_off]}} under a flat
       prior.",
      i = "Give {.arg prior_aux} a proper prior, or leave it at its default."
    )
  }
}

# The chosen columns, scaled, and centred if the intercept is among them.
standardised_columns <- function(problem, chosen) {
  x <- problem$x[, chosen, drop = FALSE]
  moments <- cpp_column_moments(x, problem$rows$weights)
  centred <- problem$design$intercept && chosen[1]
  scale(x, moments$mean * centred * (seq_len(ncol(x)) > 1), spread_or_size(moments, centred))
}

# Looks for a direction in which no row's likelihood falls. Under separation, iterated reweighting
# runs off along one: either its estimate or its next step shows it.
check_not_separated <- function(problem, sides) {
  flat <- sides$down | sides$up
  rows <- problem$rows
  binary <- problem$family$response == "trials"
  at_top <- binary & rows$y == rows$trials
  if (!any(flat) || !any(at_top | rows$y == 0)) {
    return()
  }
  x <- standardised_columns(problem, flat)
  climb <- function(start, steps) {
    fit <- suppressWarnings(stats::glm.fit(
      x,
      if (binary) rows$y / rows$trials else as.double(rows$y > 0),
      start = start,
      family = if (binary) stats::quasibinomial() else stats::quasipoisson(),
      control = list(maxit = steps, epsilon = 1e-10)
    ))
    replace(fit$coefficients, is.na(fit$coefficients), 0)
  }
  estimate <- climb(NULL, 20)
  for (direction in list(climb(estimate, 1) - estimate, estimate)) {
    change <- drop(x %*% direction)
    slack <- 1e-4 * max(abs(change))
    moving <- abs(direction) > 1e-3 * max(abs(direction))
    open <- ifelse(direction > 0, sides$up[flat], sides$down[flat])
    if (slack > 1e-6 && all(open[moving], at_top | change < slack, rows$y == 0 | change > -slack)) {
      refuse(
        "The posterior is improper because of separation: under a flat prior,
         {.var {colnames(x)[moving]}} can grow without limit and only fit better.",
        i = "Use a proper prior, such as the default."
      )
    }
  }
}
