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

test_that("the Gaussian variance gains the mean squared leave-one-out gap", {
  data <- selection_data()
  fit <- selection_fit(weights = w, draws = 60)
  small <- submodel(fit, terms = "b")
  leverages <- hatvalues(lm(y ~ b, data, weights = w)) / data$w
  gaps <- (predict_draws(fit) - predict_draws(small))^2 %*% (data$w / (1 - leverages)^2)
  expect_equal(as.matrix(small)[, "sigma"]^2, as.matrix(fit)[, "sigma"]^2 + c(gaps) / sum(data$w))
})

test_that("one outlying row, or a level seen once, does not set the dispersion", {
  data <- selection_data()
  data$g <- factor(replace(as.character(data$g), 1, "once"))
  fit <- short_glm(y ~ a + b + g, data, draws = 60)
  expect_equal(as.matrix(submodel(fit, terms = c("a", "b", "g"))), as.matrix(fit))
  data$b[2] <- 9999
  reference <- as_reference(rbind(data$a), y ~ b, data, "gaussian", 1)
  expect_near(as.matrix(submodel(reference, terms = "b"))[, "sigma"], sqrt(1 + var(data$a)), 0.05)
})

test_that("intervals of a searched submodel cover new rows", {
  simulate_rows <- function(rows) {
    data <- data.frame(matrix(rnorm(rows * 30), rows))
    transform(data, y = rnorm(rows, 0.5 * rowSums(data), 0.5))
  }
  withr::local_seed(1)
  fresh <- simulate_rows(500)
  coverage <- replicate(4, {
    fit <- bayes_lm(y ~ ., simulate_rows(120), draws = 400)
    selection <- suppressWarnings(select_terms(fit, validate = "loo", max_terms = 10))
    predicted <- predict(submodel(selection, 10), fresh, interval = "prediction", level = 0.95)
    mean(fresh$y > predicted$lower & fresh$y < predicted$upper)
  })
  expect_near(mean(coverage), 0.93, 0.035)
})

test_that("coefficients minimise the divergence, and the dispersion that of left-out rows", {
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
    expected <- function(eta, log_aux) {
      each <- function(grid, at) {
        sum(grid[[2]] * families[[kind]]$density(grid[[1]], at, exp(log_aux)))
      }
      sum(data$w * mapply(each, grids, eta))
    }
    line <- function(theta, rows = data) theta[1] + theta[2] * rows$a + log(rows$exposure)
    best <- function(from, value) optim(from, value, method = "BFGS", control = list(fnscale = -1))
    ours <- unname(as.matrix(submodel(fit, terms = "a"))[60, ])
    joint <- best(c(ours[1:2], log(ours[-(1:2)])), function(x) expected(line(x), x[-(1:2)]))$par
    expect_near(ours[1:2], joint[1:2], 1e-3)

    means <- predict_draws(fit)[60, , drop = FALSE]
    left_out <- vapply(
      1:30,
      function(row) {
        rest <- transform(data, w = w - (1:30 == row))
        formula <- y ~ a + offset(log(exposure))
        aux <- as.matrix(fit)[60, -(1:7), drop = FALSE]
        reference <- as_reference(means, formula, rest, kind, aux, weights = w)
        line(as.matrix(submodel(reference, terms = "a")), data[row, ])
      },
      0
    )
    truth <- best(joint[-(1:2)], function(log_aux) expected(left_out, log_aux))$par
    expect_near(log(ours[3]), truth[1], 0.2 * abs(truth[1] - joint[3]))
  }
})

test_that("a huge level in a Student-t response changes only the intercept", {
  data <- selection_data("student")
  means <- outer(c(0.8, 1, 1.2), data$a) + outer(c(1, 0.5, 0.7), data$b)
  project <- function(level) {
    shifted <- transform(data, y = y + level)
    aux <- cbind(sigma = c(1, 1.1, 0.9), df = 3:5)
    submodel(as_reference(means + level, y ~ a + b, shifted, "student", aux), terms = "a")
  }
  far <- expect_no_warning(project(1.7e9))
  expect_near(as.matrix(far) - rep(c(1.7e9, 0, 0, 0), each = 3), as.matrix(project(0)), 0.01)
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
