#' House prices in Ames, Iowa
#'
#' The 2,930 homes sold in Ames from 2006 to 2010.
#'
#' @format A data frame with five integer columns:
#' \describe{
#'   \item{price}{The sale price, in US dollars.}
#'   \item{bedrooms, kitchens}{How many there are above ground.}
#'   \item{living_area}{Above ground, in square feet.}
#'   \item{garden}{The area of the lot less that of the first floor, in square feet.}
#' }
#' @source De Cock, D. (2011). Ames, Iowa: alternative to the Boston housing data as an end of
#'   semester regression project. *Journal of Statistics Education* 19(3). As distributed in the
#'   modeldata package.
#' @examples
#' bayes_lm(price ~ ., houses)
"houses"
