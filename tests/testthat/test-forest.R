test_that("predictions equal a walk of the stored trees", {
  data <- mixed_rows(300)
  fit <- quick_bart(y ~ a + b + g, data, weights = w, draws = 6)
  new <- transform(data, a = replace(rev(a), 1:5, NA))
  for (rows in list(1, 1:129, 1:300)) {
    expected <- do.call(rbind, lapply(1:12, oracle_link, fit = fit, data = new[rows, ]))
    expect_equal(predict_draws(fit, new[rows, ]), expected, tolerance = 1e-12)
  }
  expect_equal(nrow(predict(fit, new[0, ])), 0)
  expect_equal(predict_draws(bayesift:::take_draws(fit, c(7, 2))), predict_draws(fit)[c(7, 2), ])
})

test_that("the saved layout of format 1 keeps its meaning", {
  data <- data.frame(x = c(1, 2, NA, 3), g = factor(c("a", "b", "c", "c")), y = 1:4)
  fit <- quick_bart(y ~ x + g, data, chains = 1, draws = 1)
  # Two trees: (x < 2.5 or missing) ? (g is a or c ? 1 : 2) : 3, and a lone leaf of 10.
  fit$forest <- list(
    columns = list(
      variable = 1:2,
      part = c(1L, 1L),
      cuts = list(c(1.5, 2.5), c(1.5, 2.5)),
      unordered = c(FALSE, TRUE)
    ),
    trees = list(
      nodes = list(c(1L, 2L, 0L, 0L, 0L, 0L)),
      rules = list(as.raw(c(0, 2, 2 + 8, integer(31)))),
      counts = list(c(3, 2)),
      leaves = list(c(1L, 2L, 3L, 10L)),
      scale = 0.5,
      shift = 100
    ),
    total_count = 4
  )
  expect_equal(predict(fit, data)$estimate, 100 + 0.5 * (c(1, 2, 1, 3) + 10))
})

test_that("a factor may have 255 levels", {
  data <- data.frame(g = factor(rep(1:255, 4)), y = rep(1:255 %% 2, 4) + sin(1:1020) / 10)
  fit <- quick_bart(y ~ g, data, draws = 2)
  expect_equal(predict_draws(fit)[3, ], oracle_link(fit, 3, data))
  expect_gt(cor(fitted(fit), data$y), 0.9)
})

test_that("a missing value that training never saw follows most rows", {
  data <- data.frame(x = rep(1:2, c(80, 20)), y = rep(c(0, 5), c(80, 20)) + sin(1:100))
  expect_near(predict(quick_bart(y ~ x, data), data.frame(x = NA))$estimate, 0, 0.3)
})

test_that("cut points resolve both ends of a skewed column", {
  x <- qlnorm(ppoints(5000), 0, 2)
  cuts <- bayesift:::cut_points(x, rep(1, 5000), 100)
  expect_gt(sum(cuts < 1), 30)
  expect_gt(sum(cuts > quantile(x, 0.99)), 10)
  expect_equal(bayesift:::cut_points(c(3, 1, NA, 1, 7), rep(1, 5), 100), c(2, 5))
})

test_that("damaged trees are refused or harmless", {
  fit <- quick_bart(y ~ a + b + g, mixed_rows(), draws = 2)
  damage <- function(part, change) {
    fit$forest$trees[[part]][[2]] <- change(fit$forest$trees[[part]][[2]])
    fit
  }
  for (part in c("nodes", "rules", "counts", "leaves")) {
    expect_error(predict(damage(part, function(x) x[-1])), "damaged")
    expect_error(predict(damage(part, as.character)), "damaged")
  }
  expect_error(predict(damage("nodes", function(x) x * 9L)), "damaged")
  expect_error(predict(damage("counts", function(x) -x)), "damaged")
  expect_equal(nrow(predict(damage("rules", rev))), 150)

  deep <- list(nodes = rep(1:0, 100:101), rules = raw(200), counts = numeric(100), leaves = 0:100)
  for (part in names(deep)) {
    fit$forest$trees[[part]][[1]] <- deep[[part]]
  }
  expect_error(predict(fit), "damaged")
  fit$forest$columns$variable[1] <- 9L
  expect_refusal(predict(fit), "damaged")
})

test_that("spread positions are distinct and dodge a cycle", {
  for (size in c(101, 150, 2400)) {
    positions <- bayesift:::spread_positions(size, 100)
    expect_true(all(diff(c(0, positions, size + 1)) > 0))
  }
  expect_setequal(positions %% 24, 0:23)
})
