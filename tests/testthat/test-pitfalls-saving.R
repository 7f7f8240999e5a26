test_each_kind("a saved fit is small, and gives the same answers in a new process", {
  skip_if_not_installed("callr")
  rows <- plain_rows()
  make <- function() {
    ballast <- runif(2e6)
    power <- 2
    raise <- function(x, times = power) if (times == 0) 1 else x * raise(x, times - 1)
    fit <- do.call(fit_with, list(y ~ raise(z) + x + g, rows))
    list(
      fit = fit,
      selection = quick_selection(fit, scope = ~ . + raise(x)),
      ballast = length(ballast)
    )
  }
  answers <- function(saved, rows) {
    if (is.character(saved)) {
      library(bayesift)
      saved <- readRDS(saved)
    }
    list(
      predict(saved$fit, rows, interval = "prediction"),
      predict(submodel(saved$selection, 4), rows),
      as.data.frame(suppressWarnings(select_terms(saved$fit, validate = "loo"))),
      if (inherits(saved$fit, "bayesift_bart")) as.data.frame(variable_importance(saved$fit))
    )
  }
  saved <- make()
  path <- withr::local_tempfile()
  saveRDS(saved, path, compress = FALSE)
  expect_lt(file.size(path), 1e6)
  expect_identical(callr::r(answers, list(path, rows)), answers(saved, rows))
})

test_each_kind("an object from a newer format is refused", {
  fit <- fit_with(y ~ x, plain_rows())
  for (object in c(with_submodels(fit), list(quick_selection(fit)))) {
    object$format <- current_format + 1L
    expect_refusal(print(object), "newer bayesift")
  }
})

# Damages one element, at any depth, of a list.
damage <- function(x) {
  if (is.list(x) && length(x) > 0 && runif(1) < 0.95) {
    sizes <- vapply(unclass(x), function(part) log(as.double(utils::object.size(part)) + 2), 0)
    part <- sample(length(x), 1, prob = sizes^3)
    class <- oldClass(x)
    x <- unclass(x)
    x[part] <- list(damage(x[[part]]))
    return(structure(x, class = class))
  }
  if (!is.atomic(x) || length(x) == 0) {
    return(NULL)
  }
  some <- sample(length(x), ceiling(length(x) / 50))
  wild <- if (is.raw(x)) as.raw(255) else as.vector(sample(c(-1, 0, 1e9, NA, Inf), 1), typeof(x))
  switch(sample(5, 1), NULL, x[-1], "text", c(x, x), replace(x, some, wild))
}

test_each_kind("a damaged object gives an error or an answer, never a crash", {
  rows <- transform(plain_rows(20), y = round(exp(y / 2)))
  fit <- if (kind == "lm") fit_with(y ~ ., rows) else fit_with(y ~ ., rows, "negbin")
  uses <- list(
    function(x) predict(x, rows[1:3, ], interval = "prediction"),
    function(x) summary(x),
    function(x) loo::loo(x),
    function(x) select_terms(x, validate = "loo"),
    function(x) partial_dependence(x, "x"),
    function(x) variable_importance(x),
    function(x) point_estimates(x),
    function(x) submodel(x, 1)
  )
  refusals <- 0
  for (object in c(with_submodels(fit), list(quick_selection(fit)))) {
    for (i in 1:12) {
      damaged <- suppressWarnings(damage(object))
      for (use in uses) {
        outcome <- try(suppressMessages(suppressWarnings(use(damaged))), silent = TRUE)
        refusals <- refusals + grepl("damaged", toString(attr(outcome, "condition")$message))
      }
    }
  }
  expect_gt(refusals, 0)
})
