# From a design, its rows and resolved priors to what the core's GLM takes.

glm_problem <- function(design, rows, family) {
  x <- design_matrix(design, stored_cases(design, rows))
  list(design = design, rows = rows, family = family, x = x)
}

# With no rows, the posterior is the prior.
empty_problem <- function(design, family) {
  names <- column_names(design)
  list(
    design = design,
    rows = list(y = numeric(), trials = numeric(), weights = numeric(), offset = numeric()),
    family = family,
    x = matrix(0, 0, length(names), dimnames = list(NULL, names))
  )
}

glm_input <- function(problem, priors) {
  family <- problem$family
  scales <- priors$scales
  rows <- problem$rows[c("y", "trials", "weights", "offset")]
  blocks <- priors$coefficients
  blocks <- blocks[order(vapply(blocks, function(block) min(block$columns), 0))]
  x_centre <- drop(freed_columns(t(scales$x_centre), scales$links))
  x_centre[seq_len(problem$design$intercept)] <- 0
  list(
    family = family,
    x = freed_columns(problem$x, scales$links),
    links = scales$links,
    offset = rows$offset,
    rows = rows,
    blocks = lapply(blocks, block_input),
    centred_intercept = has_centred_intercept(priors),
    aux = unname(lapply(priors$aux, scalar_priors)),
    fixed = fixed_parameters(priors, ncol(problem$x)),
    scales = list(
      intercept = problem$design$intercept,
      x_centre = x_centre,
      x_scale = scales$x_scale,
      location = scales$location,
      scale = scales$scale,
      noise = scales$noise,
      rows = sum(rows$weights * rows$trials),
      aux_start = unname(c(c(sigma = scales$scale, shape = 1, df = 10)[family$aux], 1, 1)[1:2])
    )
  )
}

has_centred_intercept <- function(priors) {
  any(vapply(priors$coefficients, function(block) !is.null(block$centre), TRUE))
}

block_input <- function(block) {
  prior <- block$prior
  size <- length(block$columns)
  input <- list(columns = as.integer(block$columns))
  if (is_shrinkage(prior)) {
    return(c(input, list(shrinkage = prior$kind, parameters = shrinkage_parameters(prior))))
  }
  joint <- prior$kind %in% c("multinormal", "conjugate")
  pooled <- !is.null(block$levels)
  input$scalar <- scalar_priors(if (joint || pooled) prior_flat() else prior, size)
  # A transformed intercept is badly conditioned, and seldom reaches its prior's tails.
  input$tails <- heavy_tails(prior, size) * (block$names != "(Intercept)")
  input$peaks <- rep_len(if (block$default) NA_real_ else prior_peak(prior), size)
  input$log_concave <- is_log_concave(prior)
  if (joint) {
    input$mean <- rep_len(prior$parameters$mean, size)
    input$precision <- if (is.null(prior$cov)) {
      diag(1 / prior$parameters$variance, size)
    } else {
      chol2inv(chol(prior$cov))
    }
    input$scales_with_noise <- prior$kind == "conjugate"
  }
  if (pooled) c(input, block$levels[c("widths", "pooled")], prior$parameters["sd"]) else input
}

# About where a prior is highest; NA if it has no opinion.
prior_peak <- function(prior) {
  given <- prior$parameters
  switch(
    prior$kind,
    flat = ,
    uniform = NA_real_,
    lognormal = exp(given$meanlog),
    gamma = given$shape / given$rate,
    given$location %||% given$mean %||% 0
  )
}

# A prior that is not can make a mode of its own. Shrinkage priors have their own moves for that.
is_log_concave <- function(prior) {
  !prior$kind %in% c("student_t", "cauchy", "lognormal", "custom") &&
    (prior$kind != "gamma" || all(prior$parameters$shape >= 1))
}

# The location and scale of each coefficient whose prior has no variance; else zeros.
heavy_tails <- function(prior, size) {
  given <- prior$parameters
  heavy <- prior$kind == "cauchy" | prior$kind == "student_t" & (given$df %||% Inf) <= 3
  if (!any(heavy)) {
    return(matrix(0, size, 2))
  }
  cbind(rep_len(given$location %||% given$mean, size), rep_len(heavy * 2 * given$scale, size))
}
