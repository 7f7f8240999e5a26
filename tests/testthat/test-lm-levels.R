late_rows <- function(size = 160) {
  rows <- data.frame(
    g = factor(sample(rep_len(letters[1:4], size))),
    h = factor(sample(rep_len(c("u", "v", "w"), size))),
    x = rnorm(size),
    year = sample(2010:2020, size, replace = TRUE),
    w = sample(3, size, replace = TRUE)
  )
  rows$o <- ordered(rows$g)
  rows$s <- `contrasts<-`(rows$g, value = contr.sum(4))
  rows$y <- rows$x + as.integer(rows$g) * (rows$year - 2012) / 5 + (rows$h == "v") + rnorm(size)
  rows
}

expect_same_fit <- function(fit, whole) {
  expect_equal(tidy(fit, auxiliary = TRUE), tidy(whole, auxiliary = TRUE), tolerance = 1e-6)
  expect_equal(log_marginal_likelihood(fit), log_marginal_likelihood(whole))
}

test_that("levels that arrive in later batches give the fit of all the rows", {
  set.seed(1)
  rows <- late_rows()
  formulas <- c(
    y ~ x + g,
    y ~ g * year + h,
    y ~ 0 + g + g:x,
    y ~ 0 + h + g,
    y ~ g * h + x,
    y ~ o * poly(x, 2, raw = TRUE),
    y ~ s + factor(h)
  )
  for (formula in formulas) {
    whole <- bayes_lm(formula, rows, weights = w, draws = 10)
    for (start in list("c", c("b", "d"))) {
      early <- rows$g %in% start & rows$h != "u"
      first <- suppressWarnings(
        bayes_lm(formula, rows[early, ], weights = w, keep_rows = FALSE, draws = 10)
      )
      batches <- split(rows[!early, ], rows$g[!early])
      expect_same_fit(expect_silent(Reduce(add_observations, batches, first)), whole)
      expect_same_fit(merge_fits(lapply(batches, fit_shard, fit = first), first), whole)
    }
  }
})

test_that("stated priors reach the new levels, and kept rows are coded afresh", {
  set.seed(2)
  rows <- late_rows()
  rows <- rows[order(rows$g, decreasing = TRUE), ]
  for (prior in list(prior_normal(0, 0.3), list(g = prior_normal(1, 0.1)), prior_flat())) {
    fit_of <- function(rows) bayes_lm(y ~ x + g, rows, prior, seed = 1)
    whole <- fit_of(rows)
    fits <- list(
      add_observations(fit_of(rows[1:70, ]), rows[-(1:70), ]),
      merge_fits(fit_of(rows[1:70, ]), fit_of(rows[-(1:70), ]))
    )
    for (fit in fits) {
      expect_equal(coef(fit), coef(whole))
      expect_equal(residuals(fit), residuals(whole))
    }
  }
})

test_that("a level that is still absent is predicted as from all the rows", {
  set.seed(3)
  rows <- late_rows()
  seen <- rows[rows$g != "b", ]
  early <- seen$g != "a" & seen$x < 0
  fit_of <- function(rows) bayes_lm(y ~ x + g, rows, draws = 50000, seed = 1)
  fit <- add_observations(fit_of(seen[early, ]), seen[!early, ])
  new <- rows[rows$g == "b", ][1, ]
  expect_warning(predicted <- predict(fit, new), "no fitted row")
  expected <- suppressWarnings(predict(fit_of(seen), new))
  expect_equal(predicted$estimate, expected$estimate)
  expect_near(unlist(predicted), unlist(expected), 0.05)
  expect_refusal(add_observations(fit, transform(new, g = "z")), "never seen")
})
