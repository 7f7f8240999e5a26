labels <- c("a", "b", "c", "d", "exposure")
single_columns <- y ~ a + b + c + d + exposure + offset(log(exposure))

test_that("the search equals brute force, on the whole data and without each fold's row", {
  for (kind in names(quasi_families)) {
    data <- selection_data(kind, 40, seed = 2)
    fit <- short_glm(single_columns, data, selection_families[[kind]], weights = w)
    selection <- suppressWarnings(select_terms(fit, validate = "loo"))
    brute_force <- function(target, weights) {
      brute_force_order(labels, function(terms) {
        glm_projection(target, terms, data, quasi_families[[kind]], weights)$deviance
      })
    }
    means <- predict_draws(fit)
    expect_equal(as.data.frame(selection)$term[-1], brute_force(colMeans(means), data$w))
    orders <- fold_orders(selection)
    rows <- union(which(!duplicated(orders)), 1:4)
    targets <- crossprod(means, loo_weights(fit))
    truth <- lapply(rows, function(i) brute_force(targets[, i], data$w - (1:40 == i)))
    expect_equal(orders[rows], truth, label = kind)
  }
})

test_that("a fold's search is that of the data without its rows", {
  withr::local_seed(1)
  data <- data.frame(matrix(rt(30 * 8, 2), 30), y = 0)
  means <- rbind(rowSums(data) + data$X1 * data$X2 + rnorm(30))
  search_in <- function(rows, method, penalty, fold_of = NULL) {
    formula <- y ~ . + X1:X2
    reference <- as_reference(means[, rows, drop = FALSE], formula, data[rows, ], "gaussian", 1)
    job <- new_job(reference, new_scope(reference, NULL, NULL), as.list(1:9), penalty, 1)
    job$rules <- c(search_space(job$design, NULL, NULL, NULL, NULL, NULL)$rules, size = 9)
    job[c("method", "draws")] <- list(method, 1)
    search_once(job, reference, job$sample, matrix(1, 1, max(fold_of, 0) + 1), fold_of)$orders
  }
  fold_of <- c(1:10, rep(11:14, 5))
  for (method in c("forward", "l1")) {
    for (penalty in c(0, 0.2)) {
      orders <- search_in(1:30, method, penalty, fold_of)[-1]
      expect_gt(length(unique(orders)), 3)
      deleted <- lapply(1:14, function(fold) search_in(fold_of != fold, method, penalty)[[1]])
      expect_equal(orders, deleted, label = method)
    }
  }
})

test_that("the negative binomial search equals brute force", {
  data <- selection_data("negbin", 40)
  means <- colMeans(predict_draws(selection_fit("negbin", data = data)))
  reference <- as_reference(rbind(means), reformulate(labels, "y"), data, "negbin", 3)
  counts <- matrix(0:600, 40, 601, byrow = TRUE)
  masses <- dnbinom(counts, mu = means, size = 3)
  expected <- brute_force_order(labels, function(terms) {
    small <- submodel(reference, terms = terms)
    -sum(masses * dnbinom(counts, mu = fitted(small), size = glance(small)$shape, log = TRUE))
  })
  found <- suppressWarnings(select_terms(reference, validate = "none"))
  expect_equal(as.data.frame(found)$term[-1], expected)
})

# The row's log score and mean, from a projection without one copy of it.
deleted_scores <- function(fit, data, kind, row, terms) {
  left <- data$w - (seq_along(data$w) == row)
  aux <- if (length(fit$family$aux) > 0) aux_draws(fit)
  family <- selection_families[[kind]]
  reference <- as_reference(predict_draws(fit), formula(fit), data, family, aux, weights = left)
  small <- submodel(reference, terms = terms)
  weights <- loo_weights(fit)[, row]
  c(
    elpd = log(sum(weights * exp(log_density(small, data[row, ])))),
    mean = sum(weights * predict_draws(small, data[row, ]))
  )
}

test_that("each row is scored on its own fold's path, by a projection that it is left out of", {
  for (kind in names(selection_families)) {
    data <- selection_data(kind, 50, seed = 3)
    fit <- selection_fit(kind, data = data, weights = w, draws = 100)
    selection <- suppressWarnings(select_terms(fit, validate = "loo", max_terms = 3))
    orders <- fold_orders(selection)
    for (row in head(union(which(!duplicated(orders)), match(1:3, data$w)), 4)) {
      truth <- deleted_scores(fit, data, kind, row, orders[[row]])
      expect_near(selection$scores$elpd[row, 4], truth[["elpd"]], 0.01)
      tolerance <- if (kind == "gaussian") 1e-8 else 0.01
      expect_equal(selection$scores$mean[row, 4], truth[["mean"]], tolerance = tolerance)
    }
  }
})

test_that("a path's rows are left out too, even an outlier or the only one with a flag", {
  data <- transform(selection_data(size = 40), w = 1)
  data$d <- as.double(1:40 == 1)
  data$c[2] <- 30
  fit <- selection_fit(data = data, weights = w, draws = 100)
  selection <- suppressWarnings(select_terms(fit, path = list(c("c", "d")), validate = "loo"))
  x <- columns_of(c("c", "d"), data)
  targets <- crossprod(predict_draws(fit), loo_weights(fit)) - log(data$exposure)
  for (row in 1:3) {
    slopes <- lm.fit(x[-row, ], targets[-row, row])$coefficients
    truth <- sum(x[row, ] * slopes, log(data$exposure[row]), na.rm = TRUE)
    expect_equal(selection$scores$mean[row, 2], truth, tolerance = 1e-6)
  }
})

test_that("the full model scores as loo() does, though few of its draws are projected", {
  fit <- selection_fit("negbin", data = selection_data("negbin", 300), draws = 1000)
  table <- as.data.frame(select_terms(fit, control = list(draws = 100), seed = 1))
  expect_near(table$elpd[6], loo::loo(fit)$estimates["elpd_loo", 1], 0.01)
  expect_near(table$elpd_diff[6], 0, 0.01)
})

test_that("the L1 order is that of least angle regression", {
  least_angle <- function(x, y) {
    x <- scale(x)
    pulls <- drop(crossprod(x, y))
    active <- which.max(abs(pulls))
    while (length(active) < ncol(x)) {
      level <- abs(pulls[active[1]])
      chosen <- x[, active, drop = FALSE]
      rates <- drop(crossprod(x, chosen %*% solve(crossprod(chosen), pulls[active])))
      shares <- cbind((level - pulls) / (level - rates), (level + pulls) / (level + rates))
      shares <- apply(replace(shares, is.na(shares) | shares <= 0, Inf), 1, min)
      shares[active] <- Inf
      pulls <- pulls - min(shares) * rates
      active <- c(active, which.min(shares))
    }
    colnames(x)[active]
  }
  for (seed in 1:5) {
    data <- selection_data(seed = seed)[c("y", "a", "b", "c", "d", "exposure", "w")]
    fit <- short_glm(y ~ ., data)
    found <- suppressWarnings(select_terms(fit, "l1", "none"))
    expect_equal(as.data.frame(found)$term[-1], least_angle(data[-1], fitted(fit)))
  }
})

test_that("the L1 search takes a factor whole, however it is coded", {
  for (kind in names(selection_families)) {
    data <- selection_data(kind, 200)
    fit <- selection_fit(kind, data = data, draws = 100)
    order <- function(scope) {
      selection <- select_terms(fit, "l1", "none", scope = scope, control = list(draws = 10))
      as.data.frame(selection)$term[-1]
    }
    plain <- suppressWarnings(order(NULL))
    recoded <- suppressWarnings(order(~ a + b + c + d + ordered(g)))
    expect_equal(plain[1], "a", label = kind)
    expect_equal(sub("ordered(g)", "g", recoded, fixed = TRUE), plain, label = kind)
  }
})

test_that("lower-order terms enter first, in every search and fold", {
  data <- transform(selection_data(), y = 3 * a * b * c + y / 10)
  fit <- short_glm(y ~ a * b * c, data)
  for (search in c("forward", "l1")) {
    for (order in unique(fold_orders(suppressWarnings(select_terms(fit, search, "loo"))))) {
      expect_equal(order[7], "a:b:c")
      for (pair in c("a:b", "a:c", "b:c")) {
        expect_true(all(match(strsplit(pair, ":")[[1]], order) < match(pair, order)))
      }
    }
  }
})

test_that("the search stops after a run of useless terms, but not before the useful ones", {
  withr::local_seed(1)
  data <- data.frame(matrix(rnorm(300 * 40), 300))
  data$y <- rowSums(data[1:12]) + rnorm(300)
  fit <- short_glm(y ~ ., data, draws = 2000)
  selection <- select_terms(fit, seed = 1)
  table <- as.data.frame(selection)
  expect_setequal(selected_terms(selection), paste0("X", 1:12))
  expect_true(max(table$size) %in% 17:39)
  expect_equal(as.data.frame(select_terms(fit, max_terms = max(table$size), seed = 1)), table)
})

test_that("one and two cores give identical results", {
  for (kind in c("gaussian", "negbin", "logit")) {
    fit <- selection_fit(kind)
    for (search in c("forward", "l1")) {
      one <- select_terms(fit, search, seed = 1, cores = 1)
      expect_identical(select_terms(fit, search, seed = 1, cores = 2), one)
    }
    expect_identical(as.matrix(submodel(one, cores = 1)), as.matrix(submodel(one, cores = 2)))
  }
})

test_that("a power that is given without its variable is projected as it stands", {
  data <- transform(selection_data(), a = a + 3)
  fit <- bayes_lm(y ~ a + I(a^2) + b, data, draws = 100, seed = 1)
  truth <- unname(fitted(lm(colMeans(predict_draws(fit)) ~ I(a^2), data)))
  first_means <- function(...) select_terms(fit, ..., test = data)$scores$mean[, 2]
  expect_equal(first_means(keep = "I(a^2)"), truth)
  expect_equal(first_means(path = c("I(a^2)", "a")), truth)
})
