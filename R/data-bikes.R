#' Hourly bike rentals in Washington, D.C.
#'
#' Rentals from the Capital Bikeshare system in 2011 and 2012. `bikes_hourly` has all 17,379
#' recorded hours, and `bikes` every twentieth of them (869 rows).
#'
#' @format Data frames with seven numeric columns:
#' \describe{
#'   \item{month}{1 to 12.}
#'   \item{hour}{0 to 23.}
#'   \item{weekday}{0 (Sunday) to 6.}
#'   \item{temperature, humidity, windspeed}{Weather, each scaled to lie between 0 and 1.}
#'   \item{count}{Bikes rented in the hour.}
#' }
#' @source Fanaee-T, H. and Gama, J. (2014). Event labeling combining ensemble detectors and
#'   background knowledge. *Progress in Artificial Intelligence* 2, 113-127. The UCI Bike Sharing
#'   data set (CC BY 4.0), as distributed in the mlr3data package.
#' @examples
#' aggregate(count ~ hour, bikes, mean)
"bikes"

#' @rdname bikes
#' @format NULL
"bikes_hourly"
