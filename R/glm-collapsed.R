# When the collapsed Gibbs sampler applies, and the regression in the form that it takes.

# A sweep costs the square of the design's smaller side for each column, so that side is capped.
suits_collapsing <- function(problem, priors) {
  blocks <- priors$coefficients
  intercept <- problem$design$intercept
  length(blocks) == 1 + intercept &&
    all(
      problem$family$name == "gaussian",
      has_prior(priors, shrinkage_kinds),
      !intercept || has_centred_intercept(priors) || blocks[[1]]$prior$kind == "flat",
      min(dim(problem$x)) %in% 2:400
    )
}

# The core's ReducedRegression; NULL if the noise is so small that rounding would swamp it.
reduced_regression <- function(problem, scales) {
  statistics <- row_statistics(problem$design, problem$rows, 1)
  constant <- statistics$root[, 1]
  skip <- as.integer(!problem$design$intercept)
  root <- freed_columns(statistics$root, scales$links, skip)[, -1, drop = FALSE]
  origin <- freed_columns(t(statistics$origin), scales$links, skip)[-1]
  if (problem$design$intercept) {
    centre <- origin + root[1, ] / constant[1]
    root <- root[-1, , drop = FALSE]
  } else {
    centre <- 0 * origin
    root <- root + outer(constant, origin)
  }
  last <- ncol(root)
  x_scale <- utils::tail(scales$x_scale, last - 1)
  design <- root[, -last, drop = FALSE] / rep(x_scale, each = nrow(root))
  spare <- statistics$weight - ncol(problem$x)
  unexplained <- sum(qr.resid(qr(design[, seq_len(min(last - 1, nrow(root)))]), root[, last])^2)
  if (spare > 5 && unexplained < 1e-7 * sum(root[, last]^2)) {
    return(NULL)
  }
  list(
    design = design,
    target = root[, last],
    x_centre = centre[-last],
    y_centre = centre[last],
    noise = if (spare > 5) sqrt(unexplained / spare) else scales$scale / 2
  )
}
