# Installs what it needs, then finds the few variables that predict bike rentals.
#
#   Rscript tools/demo.R

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
setwd(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), ".."))
source("tools/setup.R")
set_up()

library(bayesift)
started <- Sys.time()
fit <- bayes_glm(count ~ ., bikes, family = "negbin", seed = 1)
selection <- select_terms(fit, seed = 1)
evening <- data.frame(
  hour = 17,
  temperature = c(0.3, 0.7),
  humidity = 0.5,
  month = 6,
  weekday = 3,
  windspeed = 0.2
)
rentals <- predict(submodel(selection), evening, interval = "prediction")
seconds <- as.double(Sys.time() - started, units = "secs")

print(fit)
cat("\n")
print(selection)
cat("\nRentals on a cool and a warm evening, from the small model:\n")
print(cbind(evening[selected_terms(selection)], round(rentals)))

picture <- file.path(getwd(), "bayesift-demo.png")
ggplot2::ggsave(picture, plot(selection), width = 7, height = 4, dpi = 150)
cat(sprintf("\nThe analysis took %.1f seconds. Its plot is in %s\n", seconds, picture))
