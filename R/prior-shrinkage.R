#' Shrinkage priors for many predictors
#'
#' Priors for [bayes_glm()] that expect most slopes to be near zero and a few to be large. They make
#' a good reference model for [select_terms()] when there are many predictors for the rows.
#'
#' Like the default [priors], these act on freed and standardised columns; estimates are still in
#' the data's units. Outside the Gaussian family, rows far out in a predictor count for less in its
#' standard deviation, and through a log or logit link a rare level's counts as 1/4.
#'
#' Both scale with the noise: `sigma` if the family has it, and otherwise the standard deviation of
#' one response at the null model, on the link scale, with any `shape` at 1.
#'
#' The regularised horseshoe has half-Cauchy local and global scales, and a Student-t slab that
#' tames the largest slopes. R2-D2 puts a beta prior on the share of variance explained, and splits
#' that variance among normal slopes by a Dirichlet.
#'
#' @param nonzero A positive number: how many of the `p` coefficients you expect to matter. The
#'   default is `p / 2`, but at most 5.
#' @param global_scale A positive number, in place of `nonzero`: the global scale over the noise.
#'   For `n` observations the default is `nonzero / (p - nonzero) / sqrt(n)`.
#' @param slab_scale A positive number: the scale of a large slope, for one standard deviation of
#'   its predictor. The default is 2.5, times the response's standard deviation under an identity
#'   link.
#' @param slab_df A positive number: the slab's degrees of freedom.
#' @param mean,precision Numbers: the mean of the prior on R2, and the sum of its beta parameters.
#' @param concentration A positive number; smaller values put the variance in fewer slopes.
#' @return An object of class `bayesift_prior`.
#' @references Piironen, J. and Vehtari, A. (2017). Sparsity information and regularization in the
#'   horseshoe and other shrinkage priors. *Electronic Journal of Statistics* 11(2), 5018-5051.
#'
#'   Zhang, Y. D., Naughton, B. P., Bondell, H. D. and Reich, B. J. (2022). Bayesian regression
#'   using a prior on the model fit: the R2-D2 shrinkage prior. *Journal of the American Statistical
#'   Association* 117(538), 862-874.
#' @examples
#' bayes_glm(mpg ~ ., mtcars, prior = prior_horseshoe(nonzero = 2))
#' @export
prior_horseshoe <- function(nonzero = NULL, global_scale = NULL, slab_scale = NULL, slab_df = 4) {
  if (!is.null(nonzero) && !is.null(global_scale)) {
    refuse("Give {.arg nonzero} or {.arg global_scale}, not both.")
  }
  given <- Filter(Negate(is.null), mget(c("nonzero", "global_scale", "slab_scale", "slab_df")))
  new_prior("horseshoe", Map(check_number, given, above = 0, arg = names(given)))
}

#' @rdname prior_horseshoe
#' @export
prior_r2d2 <- function(mean = 0.5, precision = 2, concentration = 0.5) {
  new_prior(
    "r2d2",
    list(
      mean = check_number(mean, above = 0, below = 1),
      precision = check_number(precision, above = 0),
      concentration = check_number(concentration, above = 0)
    )
  )
}

shrinkage_kinds <- c("horseshoe", "r2d2")

is_shrinkage <- function(prior) prior$kind %in% shrinkage_kinds

# Fills in what a horseshoe's block leaves to the data.
complete_horseshoe <- function(block, scales) {
  given <- block$prior$parameters
  size <- length(block$columns)
  if (is.null(given$global_scale)) {
    given$nonzero <- given$nonzero %||% min(5, size / 2)
    if (given$nonzero >= size) {
      refuse("{.arg nonzero} must be below the {size} coefficient{?s} that the horseshoe covers.")
    }
    given$global_scale <- given$nonzero / (size - given$nonzero) / sqrt(scales$observations)
  }
  given$slab_scale <- given$slab_scale %||% (2.5 * scales$scale)
  block$prior$parameters <- given[intersect(names(formals(prior_horseshoe)), names(given))]
  block
}

# The three numbers that the core's constructor takes.
shrinkage_parameters <- function(prior) {
  given <- prior$parameters
  if (prior$kind == "horseshoe") {
    return(c(given$global_scale, given$slab_scale, given$slab_df))
  }
  c(given$precision * c(given$mean, 1 - given$mean), given$concentration)
}
