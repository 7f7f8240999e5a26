labels <- c("a", "b", "c", "d", "g")

test_that("the search equals brute force, on the whole data and in every fold", {
  for (kind in names(quasi_families)) {
    data <- selection_data(kind, 40, seed = 2)
    fit <- selection_fit(kind, data = data)
    selection <- suppressWarnings(select_terms(fit, validate = "loo"))
    brute_force <- function(target) {
      brute_force_order(labels, function(terms) {
        glm_projection(target, terms, data, quasi_families[[kind]])$deviance
      })
    }
    means <- predict_draws(fit)
    expect_equal(as.data.frame(selection)$term[-1], brute_force(colMeans(means)))
    orders <- fold_orders(selection)
    rows <- union(which(!duplicated(orders)), 1:4)
    targets <- crossprod(means, loo_weights(fit))
    expect_equal(orders[rows], lapply(rows, function(i) brute_force(targets[, i])), label = kind)
  }
})

test_that("the negative binomial search equals brute force", {
  data <- selection_data("negbin", 40)
  means <- colMeans(predict_draws(selection_fit("negbin", data = data)))
  reference <- as_reference(rbind(means), y ~ a + b + c + d + g, data, "negbin", 3)
  counts <- matrix(0:600, 40, 601, byrow = TRUE)
  masses <- dnbinom(counts, mu = means, size = 3)
  expected <- brute_force_order(labels, function(terms) {
    small <- submodel(reference, terms = terms)
    -sum(masses * dnbinom(counts, mu = fitted(small), size = glance(small)$shape, log = TRUE))
  })
  found <- suppressWarnings(select_terms(reference, validate = "none"))
  expect_equal(as.data.frame(found)$term[-1], expected)
})

test_that("each row is scored on its own fold's path, with the reference's weights", {
  data <- selection_data("poisson", 30, seed = 3)
  fit <- selection_fit("poisson", data = data)
  selection <- suppressWarnings(select_terms(fit, validate = "loo"))
  weights <- loo_weights(fit)
  expect_gt(length(unique(fold_orders(selection))), 1)
  for (row in which(!duplicated(fold_orders(selection)))) {
    for (size in c(0, 2, 4)) {
      small <- submodel(fit, terms = fold_orders(selection)[[row]][seq_len(size)])
      truth <- log(sum(weights[, row] * exp(log_density(small)[, row])))
      expect_near(selection$scores$elpd[row, size + 1], truth, 0.002)
    }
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
