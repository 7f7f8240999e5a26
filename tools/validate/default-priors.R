# Default priors against maximum likelihood, on real data as it comes: raw years, dates, powers,
# products with factors, long tails and rare levels.
#
#   Rscript tools/validate/default-priors.R
#
# Needs MASS and modeldata. Fails if an effect with |z| over 3 lies more than 0.6 standard errors
# from its maximum-likelihood estimate.

library(bayesift)
options(width = 140)

from <- function(package, name) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  as.data.frame(found[[name]])
}
series <- function(x) data.frame(y = as.double(x), year = as.double(time(x)))

census <- transform(series(uspop), year2 = year^2, year3 = year^3)
air <- transform(na.omit(airquality), date = as.Date(sprintf("1973-%d-%d", Month, Day)))
belts <- data.frame(Seatbelts, year = as.double(time(Seatbelts)), month = factor(cycle(Seatbelts)))
ames <- droplevels(from("modeldata", "ames"))
ames$lat_long <- ames$Latitude * ames$Longitude
credit <- droplevels(na.omit(from("modeldata", "credit_data")))
chicago <- from("modeldata", "Chicago")[seq(1, 5698, by = 5), c("ridership", "date", "temp")]
chicago$weekend <- format(chicago$date, "%u") > "5"
penguins <- na.omit(from("modeldata", "penguins"))
churn <- from("modeldata", "mlc_churn")
ships <- subset(MASS::ships, service > 0)
aids <- transform(MASS::Aids2, diagnosed = as.Date(diag, "1960-01-01"))

model <- function(family, formula, data) list(family = family, formula = formula, data = data)
models <- list(
  model("exact", y ~ year + I(year^2), census),
  model("exact", y ~ year + year2 + year3, census),
  model("exact", Employed ~ ., longley),
  model("exact", weight ~ poly(height, 3, raw = TRUE), women),
  model("exact", log(Sale_Price) ~ Latitude + Longitude + lat_long, ames),
  model("exact", Sale_Price ~ Year_Built * Neighborhood + Lot_Area, ames),
  model("exact", ridership ~ date * weekend + temp, chicago),
  model("gaussian", y ~ year + I(year^2) + I(year^3), series(co2)),
  model("gaussian", weight ~ Time * Diet, ChickWeight),
  model("gaussian", Ozone ~ date + Temp * Wind + I(Temp^2), air),
  model("gaussian", body_mass_g ~ 0 + species + species:flipper_length_mm + sex, penguins),
  model("gaussian", brain ~ body, MASS::mammals),
  model("student", y ~ year + I(year^2), series(LakeHuron)),
  model("student", medv ~ crim + rm + I(rm^2) + lstat * chas, MASS::Boston),
  model("student", ridership ~ date * weekend, chicago),
  model("student", Sale_Price ~ Year_Built * Central_Air + Lot_Area + Gr_Liv_Area, ames),
  model("binomial", Status ~ Income + Assets + Debt + Amount + Price + Home + Job, credit),
  model("binomial", Central_Air ~ Year_Built + I(Year_Built^2) + Lot_Area + Bldg_Type, ames),
  model("binomial", status ~ diagnosed * state + age + T.categ, aids),
  model("binomial", cbind(ncases, ncontrols) ~ agegp + alcgp + tobgp, esoph),
  model("binomial", type ~ glu + bmi + ped + age + I(age^2), rbind(MASS::Pima.tr, MASS::Pima.te)),
  model(
    "binomial",
    churn ~ total_day_minutes * voice_mail_plan + international_plan + state,
    churn
  ),
  model("binomial", sex ~ body_mass_g * species + bill_depth_mm, penguins),
  model("binomial", I(Species == "virginica") ~ Petal.Length, iris),
  model("binomial", sex ~ FL + RW + CL, MASS::crabs),
  model("probit", cbind(Menarche, Total - Menarche) ~ Age + I(Age^2), MASS::menarche),
  model("cloglog", I(medv > 25) ~ crim + rm + lstat + tax, MASS::Boston),
  model("poisson", incidents ~ type + year + period + offset(log(service)), ships),
  model("poisson", y ~ year + I(year^2), series(discoveries)),
  model("poisson", y ~ factor(subject) + period, subset(MASS::epil, subject != 58)),
  model("poisson", stations ~ mag + depth + lat * long, quakes),
  model("negbin", DriversKilled ~ year * law + month + PetrolPrice, belts),
  model("negbin", Days ~ Eth * Age + Sex + Lrn, MASS::quine),
  model("negbin", count ~ hour + I(hour^2) + I(hour^3) + temperature * factor(month), bikes),
  model("gamma", Sale_Price ~ Year_Built + I(Year_Built^2) + Lot_Area + Neighborhood, ames),
  model("gamma", perf ~ syct + mmin + mmax + cach + chmax, MASS::cpus),
  model("gamma", y ~ year + I(year^2), series(AirPassengers)),
  model("gamma", Ozone ~ date + Temp * Wind, air)
)

families <- list(
  exact = gaussian(),
  gaussian = gaussian(),
  binomial = binomial(),
  probit = binomial("probit"),
  cloglog = binomial("cloglog"),
  poisson = poisson(),
  gamma = Gamma("log")
)

# Student-t regression by iterated reweighting, with the degrees of freedom profiled out.
student_estimates <- function(formula, data) {
  start <- lm(formula, data)
  x <- model.matrix(start)
  y <- model.response(model.frame(start))
  climb <- function(df) {
    fit <- start
    sigma <- sigma(start)
    for (step in 1:200) {
      weights <- (df + 1) / (df + (fit$residuals / sigma)^2)
      fit <- lm.wfit(x, y, weights)
      sigma <- sqrt(mean(weights * fit$residuals^2))
    }
    height <- sum(dt(fit$residuals / sigma, df, log = TRUE) - log(sigma))
    se <- sigma * sqrt((df + 3) / (df + 1) * diag(summary(start)$cov.unscaled))
    list(height = height, table = cbind(fit$coefficients, se))
  }
  best <- optimize(function(df) climb(exp(df))$height, log(c(2, 200)), maximum = TRUE, tol = 0.01)
  climb(exp(best$maximum))$table
}

# Estimates and standard errors, by coefficient.
likelihood_estimates <- function(family, formula, data) {
  switch(
    family,
    student = student_estimates(formula, data),
    negbin = coef(summary(MASS::glm.nb(formula, data))),
    coef(summary(glm(formula, families[[family]], data, control = list(maxit = 200))))
  )
}

compare <- function(family, formula, data) {
  fit <- if (family == "exact") {
    bayes_lm(formula, data, seed = 1)
  } else {
    known <- family %in% names(families)
    bayes_glm(formula, data, if (known) families[[family]] else family, seed = 1)
  }
  peer <- suppressWarnings(likelihood_estimates(family, formula, data))
  z <- peer[, 1] / peer[, 2]
  gap <- abs(coef(fit)[rownames(peer)] - peer[, 1]) / peer[, 2]
  clear <- which(abs(z) > 3 & rownames(peer) != "(Intercept)")
  worst <- clear[which.max(gap[clear])]
  data.frame(
    family = family,
    model = strtrim(deparse1(formula), 60),
    clear = length(clear),
    worst = strtrim(names(z)[worst][1], 24),
    z = round(z[worst][1], 1),
    gap = round(gap[worst][1], 2),
    row.names = NULL
  )
}

results <- do.call(rbind, lapply(models, do.call, what = compare, quote = TRUE))
print(results[order(-results$gap), ], row.names = FALSE, right = FALSE)
cat(sprintf("%d models, %d clear effects\n", nrow(results), sum(results$clear)))
stopifnot(max(results$gap, na.rm = TRUE) <= 0.6)
