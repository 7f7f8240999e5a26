small_bart <- function(...) {
  bayes_bart(
    mpg ~ wt + hp,
    mtcars,
    trees = 10,
    chains = 2,
    draws = 100,
    warmup = 100,
    seed = 1,
    ...
  )
}
fits <- list(
  exact = bayes_lm(mpg ~ wt + hp, mtcars, seed = 1),
  sampled = bayes_glm(mpg ~ wt + hp, mtcars, seed = 1),
  trees = suppressWarnings(small_bart())
)
models <- c(fits, list(small = submodel(fits$sampled, terms = "wt")))

test_that("posterior reads every model in each of its formats", {
  for (model in models) {
    draws <- as.matrix(model)
    expect_equal(posterior::as_draws_df(model)$sigma, draws[, "sigma"])
    expect_equal(c(posterior::as_draws_matrix(model)), c(draws))
    expect_equal(c(as.array(model)), c(draws))
    expect_equal(as.data.frame(model)$sigma, draws[, "sigma"])
    expect_equal(posterior::variables(posterior::as_draws_rvars(model)), colnames(draws))
    expect_equal(posterior::nchains(posterior::as_draws_list(model)), model$chains)
    expect_equal(as.double(posterior::summarise_draws(model)$mean), unname(colMeans(draws)))
  }
})

test_that("loo compares the three kinds of fit", {
  scores <- suppressWarnings(lapply(fits, loo::loo))
  elpd <- vapply(scores, function(score) score$estimates["elpd_loo", 1], 0)
  comparison <- loo::loo_compare(scores)
  expect_equal(unname(comparison[, "elpd_diff"]), unname(sort(elpd - max(elpd), TRUE)))
  expect_near(elpd[["exact"]], elpd[["sampled"]], 0.5)
})

test_that("rstantools' generics give the package's own draws", {
  skip_if_not_installed("rstantools")
  new <- mtcars[1:3, ]
  for (model in models) {
    expect_identical(rstantools::posterior_epred(model, new), predict_draws(model, new))
    expect_identical(rstantools::log_lik(model), log_density(model))
    simulated <- rstantools::posterior_predict(model, newdata = new, seed = 1)
    expect_identical(simulated, predict_draws(model, new, "prediction", seed = 1))
    expect_equal(dim(rstantools::posterior_linpred(model, newdata = new, ndraws = 7)), c(7, 3))
  }
  counts <- bayes_glm(carb ~ wt, mtcars, family = "poisson")
  link <- rstantools::posterior_linpred(counts)
  expect_equal(exp(link), rstantools::posterior_linpred(counts, transform = TRUE))
  for (fit in fits) {
    expect_output(print(rstantools::prior_summary(fit)), "sigma")
  }
  expect_refusal(rstantools::posterior_epred(counts, new_data = new), "Unknown argument")
  expect_refusal(rstantools::posterior_epred(counts, dpar = "sigma"), "no use")
})

test_that("bayesplot checks and plots a model", {
  skip_if_not_installed("bayesplot")
  for (model in models) {
    expect_s3_class(bayesplot::pp_check(model), "ggplot")
    given <- bayesplot::pp_check(model, function(y, yrep) list(y, dim(yrep)), ndraws = 9)
    expect_equal(given, list(mtcars$mpg, c(9, 32)))
  }
  expect_s3_class(bayesplot::pp_check(fits$exact, "stat", stat = "max"), "ggplot")
  expect_s3_class(bayesplot::mcmc_trace(fits$sampled), "ggplot")
})

test_each_kind("pp_check() keeps every per-row argument with its row", {
  skip_if_not_installed("bayesplot")
  rows <- transform(plain_rows(40), gappy = replace(x, c(2, 7), NA))
  fits <- suppressWarnings(suppressMessages(list(
    fit_with(y ~ x, rows, weights = rep(c(0, 2, 1, 1), 10)),
    fit_with(y ~ x, rows, weights = rep(c(0.3, 1.7), 20)),
    fit_with(y ~ x, rows, weights = rep(1:2, 20), subset = 40:1),
    fit_with(y ~ gappy, rows[40:1, ], weights = rep(1:4, 10), subset = z > 1.5)
  )))
  fits[[5]] <- submodel(fits[[1]], "x")
  for (i in seq_along(fits)) {
    data <- if (i == 4) rows[40:1, ] else rows
    shown <- bayesplot::pp_check(fits[[i]], "intervals_grouped", x = data$z, group = data$g)$data
    row <- match(shown$y_obs, data$y)
    expect_equal(shown$x, data$z[row])
    expect_equal(as.character(shown$group), as.character(data$g[row]))
  }
  own <- function(y, yrep, label) label - y
  expect_near(bayesplot::pp_check(fits[[1]], own, label = model.frame(fits[[1]])$y), 0, 1e-12)
  expect_refusal(bayesplot::pp_check(fits[[1]], "intervals", x = 1:7), "7 values.*40 rows")
})

test_that("broom's verbs reach the package's methods", {
  skip_if_not_installed("broom")
  for (model in models) {
    expect_identical(broom::tidy(model), tidy(model))
    expect_equal(broom::glance(model)$nobs, 32)
    expect_equal(broom::augment(model)$.fitted, unname(fitted(model)))
  }
})

test_that("chains, folds and shards on a two-worker cluster equal a local run", {
  skip_on_cran()
  skip_if_not_installed("future")
  run <- function() {
    suppressWarnings(list(
      as.matrix(bayes_glm(carb ~ wt, mtcars, family = "negbin", seed = 1)),
      predict_draws(small_bart()),
      lapply(fits, function(fit) loo::kfold(fit, K = 4, seed = 1)$pointwise)
    ))
  }
  local <- run()
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  expect_identical(run(), local)

  first <- bayes_lm(price ~ ., houses[1:100, ], seed = 1)
  shards <- lapply(split(houses[-(1:100), ], 1:2), function(part) {
    future::future(bayesift::fit_shard(first, part))
  })
  merged <- merge_fits(first, future::value(shards))
  expect_same_exact_fit(merged, add_observations(first, houses[-(1:100), ]))
})

test_that("forking works after a threaded fit", {
  skip_on_os("windows")
  fit <- function(seed) as.matrix(bayes_glm(mpg ~ wt, mtcars, seed = seed, cores = 2))
  expected <- lapply(1:2, fit)
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = 2), expected)
})

test_that("a knitted document holds results and no progress or colour codes", {
  skip_if_not_installed("knitr")
  source <- c(
    "```{r}",
    "fit <- bayes_glm(count ~ ., bikes, family = 'negbin', seed = 1)",
    "summary(fit)",
    "select_terms(fit, seed = 1)",
    "```"
  )
  expect_silent(output <- knitr::knit(text = source, quiet = TRUE, envir = new.env()))
  expect_match(output, "## temperature")
  expect_false(grepl("[\r\033]|ETA|Warning", output))
})
