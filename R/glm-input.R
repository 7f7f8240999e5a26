# From a design, its rows and resolved priors to what the core's GLM takes.

glm_problem <- function(design, rows, family) {
  x <- design_matrix(design, stored_cases(design, rows))
  scales <- data_scales(cpp_column_moments(x, rows$weights), rows, family, design$intercept)
  list(design = design, rows = rows, family = family, x = x, scales = scales)
}

glm_input <- function(problem, priors, prior_only = FALSE) {
  family <- problem$family
  scales <- problem$scales
  rows <- problem$rows[c("y", "trials", "weights", "offset")]
  if (prior_only) {
    rows <- lapply(rows, `[`, 0)
  }
  blocks <- priors$coefficients
  blocks <- blocks[order(vapply(blocks, function(block) min(block$columns), 0))]
  centre <- if (length(blocks) > 0) blocks[[1]]$centre
  x_centre <- centre %||% scales$x_centre
  x_centre[seq_len(problem$design$intercept)] <- 0
  list(
    family = family,
    x = if (prior_only) problem$x[0, , drop = FALSE] else problem$x,
    offset = rows$offset,
    rows = rows,
    blocks = lapply(blocks, block_input),
    centred_intercept = !is.null(centre),
    aux = unname(lapply(priors$aux, scalar_priors)),
    scales = list(
      intercept = problem$design$intercept,
      x_centre = x_centre,
      x_scale = priors$x_scale,
      location = scales$location,
      scale = scales$scale,
      noise = priors$noise,
      rows = sum(rows$weights * rows$trials),
      aux_start = unname(c(c(sigma = scales$scale, shape = 1, df = 10)[family$aux], 1, 1)[1:2])
    )
  )
}

block_input <- function(block) {
  prior <- block$prior
  size <- length(block$columns)
  input <- list(columns = as.integer(block$columns))
  if (is_shrinkage(prior)) {
    return(c(input, list(shrinkage = prior$kind, parameters = shrinkage_parameters(prior))))
  }
  joint <- prior$kind %in% c("multinormal", "conjugate")
  input$scalar <- scalar_priors(if (joint) prior_flat() else prior, size)
  # A transformed intercept is badly conditioned, and seldom reaches its prior's tails.
  input$tails <- heavy_tails(prior, size) * (block$names != "(Intercept)")
  if (joint) {
    input$mean <- rep_len(prior$parameters$mean, size)
    input$precision <- if (is.null(prior$cov)) {
      diag(1 / prior$parameters$variance, size)
    } else {
      chol2inv(chol(prior$cov))
    }
    input$scales_with_noise <- prior$kind == "conjugate"
  }
  input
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
