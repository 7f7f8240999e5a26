test_that("a draw projected onto all its terms is unchanged", {
  for (kind in names(selection_families)) {
    fit <- selection_fit(kind, data = selection_data(kind, 200), weights = w, draws = 60)
    small <- submodel(fit, terms = c("g", "d", "c", "b", "a"))
    expect_equal(as.matrix(small), as.matrix(fit), tolerance = 1e-4, label = kind)
  }
})

test_that("coefficients are those of glm.fit() on the reference's means", {
  for (kind in names(quasi_families)) {
    data <- selection_data(kind)
    fit <- selection_fit(kind, weights = w, draws = 60)
    means <- predict_draws(fit)
    projected <- as.matrix(submodel(fit, terms = c("b", "g")))
    for (draw in c(1, 17, 60)) {
      truth <- glm_projection(means[draw, ], c("b", "g"), data, quasi_families[[kind]], data$w)
      expect_equal(projected[draw, 1:4], truth$coefficients, tolerance = 1e-6, label = kind)
    }
  }
})

test_that("the Gaussian variance gains the mean squared gap", {
  data <- selection_data()
  fit <- selection_fit(weights = w, draws = 60)
  small <- submodel(fit, terms = "b")
  gaps <- (predict_draws(fit) - predict_draws(small))^2 %*% data$w / sum(data$w)
  expect_equal(as.matrix(small)[, "sigma"]^2, as.matrix(fit)[, "sigma"]^2 + drop(gaps))
})

test_that("coefficients and dispersion together minimise the divergence", {
  # Each gives a grid of responses with their masses under one reference mean, and a log density.
  u <- seq(-7, 7, by = 0.05)
  families <- list(
    negbin = list(
      grid = function(mean, aux) list(0:900, dnbinom(0:900, mu = mean, size = aux)),
      density = function(y, eta, aux) dnbinom(y, mu = exp(eta), size = aux, log = TRUE)
    ),
    gamma = list(
      grid = function(mean, aux) list(mean * exp(u), dgamma(exp(u), aux, aux) * exp(u) * 0.05),
      density = function(y, eta, aux) dgamma(y, aux, aux / exp(eta), log = TRUE)
    ),
    student = list(
      grid = function(mean, aux) {
        list(mean + aux[1] * sinh(u), dt(sinh(u), aux[2]) * cosh(u) * 0.05)
      },
      density = function(y, eta, aux) dt((y - eta) / aux[1], aux[2], log = TRUE) - log(aux[1])
    )
  )
  for (kind in names(families)) {
    data <- selection_data(kind, 30)
    fit <- selection_fit(kind, data = data, weights = w, draws = 60)
    grids <- lapply(predict_draws(fit)[60, ], families[[kind]]$grid, as.matrix(fit)[60, -(1:7)])
    expected <- function(theta) {
      eta <- theta[1] + theta[2] * data$a + log(data$exposure)
      each <- function(grid, at) {
        sum(grid[[2]] * families[[kind]]$density(grid[[1]], at, exp(theta[-(1:2)])))
      }
      sum(data$w * mapply(each, grids, eta))
    }
    ours <- unname(as.matrix(submodel(fit, terms = "a"))[60, ])
    ours[-(1:2)] <- log(ours[-(1:2)])
    for (j in seq_along(ours)) {
      nudge <- replace(0 * ours, j, 1e-3)
      around <- c(expected(ours - nudge), expected(ours + nudge)) - expected(ours)
      expect_true(all(around < 0), label = kind)
      expect_lt(abs(diff(around) / sum(around)), 0.3, label = kind)
    }
  }
})

test_that("degrees of freedom that the reference fixes stay fixed", {
  data <- selection_data("student")
  means <- rbind(data$a + data$b, data$a - data$b)
  reference <- as_reference(means, y ~ a + b, data, "student", cbind(sigma = 1:2, df = 4))
  projected <- as.matrix(submodel(reference, terms = "a"))
  expect_equal(projected[, "df"], c(4, 4))
  expect_true(all(projected[, "sigma"] > 1:2))
})

test_that("the penalty is ridge regression on standardised columns", {
  data <- selection_data()
  fit <- short_glm(y ~ a + b + c, data, draws = 60)
  x <- scale(data[c("a", "b")]) * sqrt(80 / 79)
  slopes <- solve(crossprod(x) + diag(0.5 * 80, 2), crossprod(x, t(predict_draws(fit))))
  expect_equal(
    as.matrix(submodel(fit, terms = c("a", "b"), penalty = 0.5))[, 2:3],
    t(slopes / attr(x, "scaled:scale") * sqrt(80 / 79))
  )
})

test_that("huge counts and extreme units project exactly", {
  data <- selection_data(size = 300)
  data$far <- 1e9 + data$a
  data$tiny <- 1e-9 * data$b
  data$y <- 1e9
  eta <- log(1e9) + outer(c(0.3, 0.5), data$a) + outer(c(1, -1), data$b)
  for (family in c("poisson", "negbin")) {
    shape <- if (family == "negbin") c(2, 500)
    reference <- as_reference(exp(eta), y ~ far + tiny, transform(data, y = y + w), family, shape)
    small <- submodel(reference, terms = c("far", "tiny"))
    expect_near(predict_draws(small, type = "link"), eta, 1e-5)
    expect_equal(c(as.matrix(small)[, -(1:3)]), as.double(shape), tolerance = 1e-4)
    expect_true(all(is.finite(as.matrix(submodel(reference, terms = "far")))))
  }
})

test_that("separated and collinear projections are finite, and the divergence never rises", {
  data <- transform(selection_data(), y = as.integer(a > 0), twice = 2 * a, same = 1)
  data$close <- data$b + 0.03 * data$c
  fit <- short_glm(y ~ ., data, "binomial", prior = prior_normal(0, 100), draws = 60)
  target <- predict_draws(fit)
  labels <- c("b", "close", "a", "twice", "same", "g", "c", "d", "exposure", "w")
  entropies <- vapply(
    0:10,
    function(size) {
      small <- submodel(fit, terms = labels[seq_len(size)])
      expect_true(all(is.finite(as.matrix(small))))
      eta <- predict_draws(small, type = "link")
      -rowSums(target * plogis(eta, log.p = TRUE) + (1 - target) * plogis(-eta, log.p = TRUE))
    },
    numeric(60)
  )
  expect_lt(max(diff(t(entropies))), 1e-4)
})

test_that("a submodel needs only its own columns, and may have none", {
  fit <- selection_fit("poisson")
  selection <- select_terms(fit, seed = 1)
  new <- data.frame(a = 0:1, exposure = 1)
  expect_equal(formula(submodel(selection, 1)), y ~ a + offset(log(exposure)), ignore_attr = TRUE)
  expect_equal(
    2 * predict(submodel(selection, 1), new)$estimate,
    predict(submodel(selection, terms = "a"), transform(new, exposure = 2))$estimate
  )
  expect_named(coef(submodel(selection, 0)), "(Intercept)")
  expect_output(print(summary(submodel(selection))), "Submodel projected")

  bare <- submodel(select_terms(short_glm(y ~ 0 + a, selection_data())), 0)
  expect_equal(predict(bare, new)$estimate, c(0, 0))
})

test_that("a formula makes new terms, and draws can be thinned", {
  data <- selection_data()
  fit <- short_glm(y ~ a + b, data, draws = 60)
  small <- submodel(fit, terms = ~ poly(a, 2), draws = 2)
  truth <- lm(t(predict_draws(fit)[c(1, 60), ]) ~ poly(a, 2), data)
  expect_equal(predict_draws(small, data[5:6, ]), t(fitted(truth))[, 5:6], ignore_attr = TRUE)
})

test_that("bad requests are refused", {
  fit <- short_glm(y ~ a * g, selection_data())
  selection <- suppressWarnings(select_terms(fit, validate = "none"))
  expect_refusal(submodel(fit), "terms")
  expect_refusal(submodel(fit, terms = "z"), "The choices are")
  expect_refusal(submodel(fit, terms = c("a", "a:g")), "lower-order term \"g\"")
  expect_refusal(submodel(selection, 4), "from 0 to 3")
  expect_refusal(submodel(selection, 1, terms = "a"), "not both")
  expect_refusal(submodel(lm(mpg ~ wt, mtcars), terms = "wt"), "A reference must be")
  expect_refusal(loo::loo(submodel(selection)), "through its reference")
  selection$steps[[2]] <- 99L
  expect_refusal(submodel(selection, 1), "damaged")
})
