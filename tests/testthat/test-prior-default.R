# Each of `terms` is within `errors` standard errors of the peer's estimate.
expect_near_likelihood <- function(fit, peer, terms = names(coef(peer)), errors = 0.3) {
  table <- coef(summary(peer))[terms, , drop = FALSE]
  expect_near(coef(fit)[terms], table[, 1], errors * table[, 2])
}

logistic <- function(formula, rows) suppressWarnings(glm(formula, binomial, rows))

trend_rows <- function(size = 500) {
  rows <- data.frame(yr = sample(2010:2020, size, TRUE), g = gl(2, 1, size, c("a", "b")))
  rows$y <- ifelse(rows$g == "a", 0.5, -0.5) * (rows$yr - 2015) + rnorm(size)
  rows
}

test_each_kind("a year or a date by group has lm()'s slopes", kinds = c("lm", "glm"), {
  rows <- transform(trend_rows(), date = as.Date("2020-01-01") + yr)
  for (formula in list(y ~ yr * g, y ~ date * g, y ~ g / yr, y ~ 0 + g + g:yr, y ~ 0 + g + yr)) {
    expect_near_likelihood(fit_with(formula, rows), lm(formula, rows))
  }
  expect_setequal(selected_terms(quick_selection(fit_with(y ~ yr * g, rows))), c("yr", "g", "yr:g"))
})

test_each_kind("powers and products of raw values are fitted as by lm()", kinds = c("lm", "glm"), {
  census <- data.frame(pop = as.double(uspop), yr = as.double(time(uspop)))
  census$square <- census$yr^2
  squares <- list(pop ~ yr + I(yr^2), pop ~ I(yr^2) + yr, pop ~ square + yr)
  for (formula in c(squares, pop ~ poly(yr, 2, raw = TRUE))) {
    fit <- fit_with(formula, census)
    expect_near_likelihood(fit, lm(formula, census))
    expect_near(sigma(fit), 3, 0.15) # the posterior mean for a residual sd of 2.78 on 16 df
  }
  # Neither factor alone is a near-copy of this product.
  places <- data.frame(lat = rnorm(200, 42, 0.02), long = rnorm(200, 42, 0.02))
  places <- transform(places, both = lat * long, y = 2500 * (lat - 42) * (long - 42) + rnorm(200))
  expect_near_likelihood(fit_with(y ~ ., places), lm(y ~ ., places))
})

test_that("a stored product may come before the year and the group that make it", {
  withr::local_seed(1)
  rows <- transform(trend_rows(), flag = as.double(g == "b"), high = y > 0)
  rows <- transform(rows, product = yr * flag, count = rpois(500, exp(y / 3)))
  for (terms in list(c("product", "yr", "flag"), c("product", "g", "yr"))) {
    for (case in list(c("high", "binomial"), c("count", "poisson"))) {
      formula <- reformulate(terms, case[1])
      fit <- bayes_glm(formula, rows, case[2], seed = 1)
      expect_near_likelihood(fit, glm(formula, case[2], rows))
    }
    formula <- reformulate(terms, "y")
    fit <- bayes_glm(formula, rows, "student", seed = 1)
    expect_near_likelihood(fit, lm(formula, rows), errors = 0.5)
  }
})

test_that("several stored powers or products are freed, even among few rows", {
  withr::local_seed(1)
  x <- seq(10, 20, length.out = 40)
  powers <- data.frame(outer(x, 1:7, `^`), y = rnorm(40, sin(x), 0.05))
  expect_near(sigma(bayes_lm(y ~ ., powers)), sigma(lm(y ~ ., powers)), 0.01)
  rows <- data.frame(yr = sample(2010:2020, 60, TRUE), g = gl(8, 1, 60))
  rows$y <- rnorm(60, (rows$yr - 2015) * rnorm(8)[rows$g])
  rows <- data.frame(rows, product = rows$yr * outer(as.integer(rows$g), 2:8, `==`))
  expect_near_likelihood(bayes_lm(y ~ ., rows), lm(y ~ ., rows))
})

test_that("a flag beside a code for no year leaves the slope of the real years", {
  withr::local_seed(1)
  for (share in c(0.5, 0.9, 0.99)) {
    rows <- data.frame(yr = sample(1990:2020, 600, TRUE), has = as.double(1:600 <= share * 600))
    rows$count <- rpois(600, exp(1 + 0.1 * rows$has * (rows$yr - 2005)))
    rows$yr[rows$has == 0] <- sample(c(0, 9999), 1)
    for (formula in list(count ~ yr + has, count ~ factor(has) + yr)) {
      fit <- bayes_glm(formula, rows, "poisson", seed = 1)
      expect_near_likelihood(fit, glm(formula, poisson, rows))
      expect_null(fit$priors$widened)
    }
  }
})

test_that("slopes within sites are kept, however far apart the sites lie", {
  withr::local_seed(1)
  rows <- data.frame(site = gl(3, 200), within = rnorm(600))
  rows$height <- c(0, 1500, 3000)[rows$site] + 5 * rows$within
  rows$y <- rbinom(600, 1, plogis(c(1, -1, 0)[rows$site] * rows$within))
  fit <- bayes_glm(y ~ height * site, rows, "binomial", seed = 1)
  expect_near_likelihood(fit, logistic(y ~ height * site, rows))
  expect_null(fit$priors$widened)
})

test_that("a logistic curve in an uncentred variable keeps its curvature", {
  set.seed(1)
  rows <- transform(data.frame(t = rnorm(1000, 37, 0.7)), square = t^2)
  rows$y <- rbinom(1000, 1, plogis(2 * (rows$t - 37)^2 - 1))
  for (formula in list(y ~ t + I(t^2), y ~ t + square)) {
    expect_near_likelihood(bayes_glm(formula, rows, "binomial"), logistic(formula, rows))
  }
})

test_that("a long tail or one wild value does not shrink a slope", {
  set.seed(2)
  rows <- data.frame(
    tail = rlnorm(1000, 0, 2),
    wild = c(9999, rnorm(999)),
    zeros = c(9999, rbinom(999, 1, 0.15) * rexp(999))
  )
  for (name in names(rows)) {
    own <- data.frame(x = rows[[name]], y = rbinom(1000, 1, plogis(rows[[name]] - 1)))
    expect_near_likelihood(bayes_glm(y ~ x, own, "binomial"), logistic(y ~ x, own))
  }
  rows$y <- rbinom(1000, 1, plogis(2 * rows$wild - rows$wild^2))
  formula <- y ~ wild + I(wild^2)
  expect_near_likelihood(bayes_glm(formula, rows, "binomial"), logistic(formula, rows[-1, ]))
})

test_that("levels seen once keep a count model's fitted values in range", {
  set.seed(3)
  level <- c(sample(c("a", "b"), 990, TRUE), letters[11:20])
  rows <- data.frame(level, y = rnbinom(1000, size = 1, mu = 3))
  means <- fitted(bayes_glm(y ~ level, rows, "negbin"))
  expect_near(mean(means), mean(rows$y), 0.3)
  expect_lt(max(means), 100)
})

test_that("the baseline level is not pinned to the others, however rare it is", {
  set.seed(4)
  rows <- data.frame(level = gl(30, 10))
  rows$y <- rpois(300, ifelse(rows$level == "1", 1.5, 12))
  expect_near_likelihood(bayes_glm(y ~ level, rows, "poisson"), glm(y ~ level, poisson, rows))
  rare <- data.frame(level = factor(c(1, rep(2:5, 1000))), y = c(60, numeric(4000)) + rnorm(4001))
  expect_near_likelihood(bayes_lm(y ~ level, rare), lm(y ~ level, rare))
})

test_that("every level has the same prior, whichever is the baseline", {
  fit <- bayes_glm(breaks ~ tension, warpbreaks, "poisson", prior_only = TRUE, seed = 1)
  contrasts <- as.matrix(fit)[, -1]
  spreads <- apply(cbind(contrasts, contrasts[, 1] - contrasts[, 2]), 2, sd)
  expect_near(spreads, rep(2.5 * sqrt(2), 3), 0.2)
  expect_output(print(summary(fit)), "each level of tension ~ normal")
})

test_that("the default gives way to a clear, huge effect, but not to separation", {
  formula <- I(Species == "virginica") ~ Petal.Length
  fit <- bayes_glm(formula, iris, "binomial", seed = 1)
  expect_near_likelihood(fit, logistic(formula, iris))
  expect_output(print(summary(fit)), "Petal.Length were widened")
  separated <- bayes_glm(I(Species == "setosa") ~ Petal.Length, iris, "binomial", seed = 1)
  slope_prior <- separated$priors$coefficients[[2]]$prior
  expect_equal(slope_prior$parameters$sd, 2.5 / 1.759, tolerance = 1e-3)
})

test_that("a dispersion can't explain away an effect that is far outside the default", {
  withr::local_seed(1)
  rows <- data.frame(g = gl(2, 4), y = rgamma(8, 5) * rep(c(1, 1e7), each = 4))
  fit <- bayes_glm(y ~ g, rows, "gamma", seed = 1)
  expect_near_likelihood(fit, glm(y ~ g, Gamma("log"), rows), "g2", errors = 0.6)
})

test_that("shifting or rescaling a predictor changes no prediction", {
  set.seed(5)
  formulas <- list(
    y ~ x * z * g,
    y ~ I(x^2) + x + I(x^3) + z + I(x * z),
    y ~ poly(x, 2, raw = TRUE) * g,
    y ~ 0 + g + x + g:x
  )
  for (formula in formulas) {
    rows <- data.frame(x = rexp(40), z = rnorm(40), g = gl(3, 1, 40))
    rows$y <- rpois(40, 1 + rows$x)
    moved <- transform(rows, x = -10^runif(1, -3, 3) * (x + runif(1, -300, 300)), z = z / 7 + 50)
    predicted <- function(fit, data) unname(predict(fit, data, "link"))
    expect_equal(
      predicted(bayes_lm(formula, moved), moved),
      predicted(bayes_lm(formula, rows), rows),
      tolerance = 1e-6
    )
    for (prior in list(NULL, prior_horseshoe(2))) {
      before <- predicted(bayes_glm(formula, rows, "poisson", prior), rows)
      after <- predicted(bayes_glm(formula, moved, "poisson", prior), moved)
      expect_near(after[[1]], before[[1]], 0.2 * before[[2]])
    }
  }
})

test_that("shifting a predictor changes no order of selection, even beside its square", {
  set.seed(6)
  rows <- data.frame(x = rnorm(150), z = rnorm(150), w = rnorm(150))
  rows$y <- with(rows, x^2 + 0.8 * z + 0.5 * z * w + rnorm(150))
  order_of <- function(data) {
    as.data.frame(quick_selection(bayes_lm(y ~ x + I(x^2) + z * w, data, seed = 1)))$term
  }
  expect_identical(order_of(transform(rows, x = 2000 + 3 * x, w = w / 9 - 40)), order_of(rows))
})

test_that("a prior that the user gives is on the printed coefficient", {
  set.seed(7)
  rows <- trend_rows()
  given <- list(g = prior_normal(5, 0.001))
  expect_near(coef(bayes_lm(y ~ yr * g, rows, given))[["gb"]], 5, 1e-4)
  draws <- as.matrix(bayes_glm(y ~ yr * g, rows, prior = given, prior_only = TRUE))[, "gb"]
  expect_near(c(mean(draws), sd(draws)), c(5, 0.001), 1e-4)
  for (vague in list(list(g = prior_normal(0, 1e6)), list(`yr:g` = prior_normal(0, 10)))) {
    expect_near_likelihood(bayes_lm(y ~ yr * g, rows, vague), lm(y ~ yr * g, rows))
    expect_near_likelihood(bayes_glm(y ~ yr * g, rows, prior = vague), lm(y ~ yr * g, rows))
  }
})

test_that("the Gaussian default is the stated normal on freed columns", {
  x <- model.matrix(~ wt * hp, mtcars)
  freed <- cbind(1, scale(x[, 2:3], scale = FALSE), lm.fit(x[, 1:3], x[, 4])$residuals)
  spread <- function(x) sqrt(mean((x - mean(x))^2))
  sd <- 2.5 * spread(mtcars$mpg) / c(1, apply(freed[, -1], 2, spread))
  to_printed <- qr.solve(x, freed)
  mean <- to_printed[, 1] * mean(mtcars$mpg)
  expected <- textbook_posterior(x, mtcars$mpg, mean, to_printed %*% (sd^2 * t(to_printed)), 20)
  fit <- bayes_lm(mpg ~ wt * hp, mtcars, sigma = 20)
  expect_equal(unname(coef(fit)), unname(expected$mean))
  expect_equal(log_marginal_likelihood(fit), expected$log_density)
  sampled <- bayes_glm(mpg ~ wt * hp, mtcars, prior_aux = 20, seed = 1)
  expect_near(coef(sampled), expected$mean, 0.07 * sqrt(diag(expected$cov)))
  expect_equal(point_estimates(sampled)$map, point_estimates(fit)$map, tolerance = 1e-5)
  expect_output(print(summary(fit)), "wt\\* ~ normal.*\\* An average effect.*wt:hp is freed")
})

test_that("the many near-copies of a spectrum stay whole, and so predict well", {
  skip_if_not_installed("modeldata")
  meats <- as.data.frame(modeldata::meats)[c(1:100, 102)]
  meats <- meats[!duplicated(meats[1:100]), ]
  training <- seq(1, nrow(meats), by = 3)
  error <- function(...) {
    fit <- bayes_lm(fat ~ ., meats[training, ], ...)
    sqrt(mean((predict(fit, meats[-training, ])$estimate - meats$fat[-training])^2))
  }
  ridge <- prior_normal(0, 2.5 * sd(meats$fat[training]) / vapply(meats[training, 1:100], sd, 0))
  expect_equal(error(), error(ridge), tolerance = 0.01)
})

test_that("shrinkage priors act on the freed columns, by either sampler", {
  set.seed(8)
  rows <- cbind(trend_rows(200), matrix(rnorm(200 * 4), 200, dimnames = list(NULL, 1:4)))
  for (method in c("auto", "nuts")) {
    fit <- bayes_glm(y ~ . + yr:g, rows, prior = prior_horseshoe(), control = list(method = method))
    expect_near_likelihood(fit, lm(y ~ . + yr:g, rows), "yr:gb", 0.5)
  }
})

test_that("only many terms for the rarer outcome, or as many columns as rows, bring a horseshoe", {
  set.seed(9)
  rows <- data.frame(matrix(rnorm(120 * 26), 120), y = rep(0:1, 60))
  shrinks <- function(data, family, ...) {
    fit <- suppressMessages(suppressWarnings(bayes_glm(y ~ ., data, family, ..., draws = 10)))
    has_prior(fit$priors, "horseshoe")
  }
  expect_true(shrinks(rows, "binomial"))
  expect_false(shrinks(rows[-(1:6)], "binomial"))
  expect_false(shrinks(rows, "binomial", weights = rep(3, 120)))
  expect_false(shrinks(rows, "binomial", prior_normal()))
  expect_false(shrinks(rows, "gaussian"))
  expect_false(shrinks(rows[1:28, ], "poisson"))
  expect_true(shrinks(rows[1:27, ], "poisson"))

  rows$y <- rbinom(120, 1, plogis(0.5 * rows$X1))
  expect_message(
    fit <- bayes_glm(y ~ ., rows, "binomial", list(X1 = prior_normal(0, 5)), chains = 2),
    "horseshoe prior by default.*toward zero.*exempt a term"
  )
  expect_output(print(fit), "horseshoe by default")
  expect_near_likelihood(fit, logistic(y ~ X1, rows), "X1", 0.6)
})

test_each_kind("a paired design and a null treatment agree with lm()", kinds = c("lm", "glm"), {
  pairs <- data.frame(id = gl(40, 2), treatment = 0:1)
  pairs$y <- 0.8 * pairs$treatment + rnorm(40, 0, 2)[pairs$id] + rnorm(80)
  paired <- y ~ treatment + id
  expect_near_likelihood(fit_with(paired, pairs), lm(paired, pairs), "treatment")
  x <- matrix(rnorm(120 * 25), 120)
  rows <- data.frame(x, treatment = as.double(rowSums(x) + rnorm(120, 0, 3) > 0))
  rows$y <- 0.3 * rowSums(x) + rnorm(120)
  fit <- fit_with(y ~ ., rows)
  expect_near_likelihood(fit, lm(y ~ ., rows), "treatment")
  expect_equal(vcov(fit)[27, 27], vcov(lm(y ~ ., rows))[27, 27], tolerance = 0.25)
})

test_each_kind("columns that only the prior separates are named", kinds = c("lm", "glm"), {
  rows <- data.frame(subject = gl(4, 10), treated = rep(0:1, each = 20), x = rnorm(40))
  rows$y <- rnorm(40)
  expect_warning(
    fit <- fit_with(y ~ subject + x + treated, rows),
    "separates the effects of `treated`, `subject3`, and `subject4`\\."
  )
  expect_output(print(summary(fit)), "Only the prior separates")
  expect_no_warning(fit_with(y ~ subject + x, rows), message = "separates")
})

test_that("a fit saved by 0.1.0 keeps its prior when it is refitted or updated", {
  saved <- readRDS(test_path("fixtures", "format-1.rds"))$objects
  rows <- transform(mtcars, kind = ifelse(am == 1, "manual", "automatic"))
  updated <- add_observations(saved$exact, rows[21:32, ])
  expect_equal(coef(updated), coef(saved$updated))
  for (fit in saved[c("exact", "sampled")]) {
    refitted <- refit(fit, take_rows(model_rows(fit), 1:15), 1, 1)
    expect_identical(summary(refitted)$sections$Priors, summary(fit)$sections$Priors)
  }
})
