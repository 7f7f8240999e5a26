# Builds data/bikes.rda and data/bikes_hourly.rda. Needs the mlr3data package.

columns <- c("month", "hour", "weekday", "temperature", "humidity", "windspeed", "count")
bikes_hourly <- as.data.frame(mlr3data::bike_sharing)[columns]
bikes <- bikes_hourly[seq(1, nrow(bikes_hourly), by = 20), ]
rownames(bikes) <- NULL

stopifnot(
  nrow(bikes_hourly) == 17379,
  sum(bikes_hourly$count) == 3292679,
  nrow(bikes) == 869,
  sum(bikes$count) == 162133
)
save(bikes_hourly, file = "data/bikes_hourly.rda", compress = "xz")
save(bikes, file = "data/bikes.rda", compress = "xz")
