#' How formulas and data are read
#'
#' The rules that [bayes_lm()], [bayes_glm()], [bayes_bart()] and their submodels share.
#'
#' @section A fit's own data:
#' A fit keeps a copy of the columns that it uses, so sorting or editing a data.table afterwards
#' does not change it.
#'
#' @section Transformations:
#' Whatever a term learns from the data is fixed when the model is fitted: the basis of `poly()`,
#' the centre in `scale(x)` or `I(x - mean(x))`, the limits of `cut(x, 3)`, and summaries inside
#' your own functions, such as `function(v) v > median(v)`. A new row then gets the same value
#' whichever rows come with it. Each term is tried for this, and one that still depends on the other
#' rows, such as `rank(x)`, `cumsum(x)` or a lag, is an error. Store it as a column instead.
#'
#' @section Factors:
#' Levels are matched by label. Spaces around a label, the encoding of an accent, and whether a code
#' is an integer or a double make no difference. An ordered factor with over 95 levels is coded as
#' an unordered one in a linear model, as R has no polynomial contrasts for so many. Text that looks
#' like numbers, dates or ids gets a message, which `factor(x)` in the formula silences.
#'
#' A level that the factor declares, but that no fitted row has, gets no coefficient. New rows with
#' it are predicted, with a warning:
#'
#' * Trees treat it as missing.
#' * In each draw of a linear model it takes the effects of one fitted level, interactions included,
#'   chosen in proportion to their rows. It also gets a normal shift with a standard deviation of
#'   `s / sqrt(levels)`, where `s` is that of the response under the identity link, and otherwise 1.
#'   Its rows share these effects, which are the same in every call. The linear predictor is thus
#'   centred on the average level, with a wider interval.
#'
#' [add_observations()] gives such a level its coefficients when its first rows arrive. A level that
#' was never declared is an error.
#'
#' @section Missing values:
#' A linear model drops rows with missing values, and says so. Trees keep a row if only predictors
#' are missing. A submodel keeps all its reference's rows: a variable that is missing in some of
#' them is set to its average there, and gets one more column, such as `age_missing`, which also
#' takes part in its interactions. The submodel then predicts new rows that lack that variable. Any
#' other missing value in new data gives a prediction of `NA`.
#'
#' @section Weights:
#' Weights are frequencies: a weight of 2 is the row twice, and one of 0.5 is half an observation.
#' Weights that sum to about 1 or less are an error, and those that average under 0.1 or look like
#' percentages get a warning. To use weights that only compare rows, scale them by `w / mean(w)`.
#'
#' @section Matrices and names:
#' A matrix of one column, as `scale()` makes, is a plain column. The columns of a wider one are
#' matched by name where they have names. Coefficients are named as in [glm()]. If level `2` of `q`
#' meets a variable `q2`, the variable keeps the name and the level becomes `q2.1`. If a predictor
#' is called `sigma`, the noise becomes `sigma.1`. A message says so.
#'
#' @examples
#' # The median is the training rows', even for one new row
#' is_high <- function(v) v > median(v)
#' fit <- bayes_lm(mpg ~ is_high(wt), mtcars)
#' predict(fit, data.frame(wt = 5))
#'
#' # No fitted row has a tension of "H"
#' fit <- bayes_lm(breaks ~ tension, warpbreaks, subset = tension != "H")
#' predict(fit, data.frame(tension = c("L", "M", "H")))
#' @name bayesift-data
NULL
