test_that("the user's functions keep what they learnt from the training rows", {
  set.seed(1)
  centre <- function(v) v - mean(v)
  # Each function, and what it should do to new values `v` given training values `x`.
  pairs <- list(
    c(function(v) v > median(v), function(v, x) v > median(x)),
    c(function(v) (v - mean(v)) / sd(v), function(v, x) (v - mean(x)) / sd(x)),
    c(function(v) centre(v) / sd(v), function(v, x) (v - mean(x)) / sd(x)),
    c(function(v) v / max(v), function(v, x) v / max(x)),
    c(function(v) v - min(v), function(v, x) v - min(x)),
    c(function(v, p = 0.99) pmin(v, quantile(v, p)), function(v, x) pmin(v, quantile(x, 0.99))),
    c(function(v) as.vector(scale(v)), function(v, x) (v - mean(x)) / sd(x)),
    c(function(v) ifelse(is.na(v), mean(v, na.rm = TRUE), v), function(v, x) {
      replace(v, is.na(v), mean(x))
    }),
    c(
      function(v) {
        if (anyNA(v)) {
          v[which(is.na(v))] <- median(v, na.rm = TRUE)
        }
        v
      },
      function(v, x) replace(v, is.na(v), median(x))
    ),
    c(
      function(v) {
        limit <- mean(v) + 3 * sd(v)
        if (limit > 0) v[v > limit] <- limit
        return(v)
      },
      function(v, x) pmin(v, mean(x) + 3 * sd(x))
    ),
    c(function(v) v + numeric(length(v)), function(v, x) v)
  )
  for (x in list(rnorm(200), rpois(200, 2), rlnorm(200))) {
    for (pair in pairs) {
      f <- pair[[1]]
      prepared <- prepared_of(y ~ f(x), data.frame(x, y = 1:200))
      for (size in c(1, 7, 300)) {
        new <- c(rnorm(size, 3, 10), if (size > 1) NA)
        expected <- as.double(pair[[2]](new, x))
        actual <- matrix_of(prepared, data.frame(x = new))[, 2]
        expect_equal(unname(actual), expected[!is.na(expected)])
      }
    }
  }
})

test_each_kind("gaps are filled with the training mean, in any new rows", {
  fill <- function(v) {
    v[is.na(v)] <- mean(v, na.rm = TRUE)
    v
  }
  rows <- within(plain_rows(), x[c(4, 30)] <- NA)
  new <- data.frame(x = c(NA, 5, 7, mean(rows$x, na.rm = TRUE)))
  for (model in with_submodels(fit_with(y ~ fill(x), rows))) {
    expect_equal(nobs(model), 60)
    estimates <- predict(model, new)$estimate
    expect_equal(estimates[1], estimates[4])
  }
})

test_each_kind("what can't be right for new rows is refused when fitting", {
  rows <- plain_rows()
  counted <- function(v) if (sum(is.na(v)) > 0) replace(v, is.na(v), mean(v, na.rm = TRUE)) else v
  terms <- c("rank(x)", "cumsum(x)", "ave(x, g)", "c(0, diff(x))", "ecdf(x)(x)", "counted(x)")
  for (term in terms) {
    expect_refusal(fit_with(reformulate(term, "y"), rows), "depends on the other rows")
  }
  expect_refusal(fit_with(rank(y) ~ x, rows), "depends on the other rows")
  expect_refusal(submodel(fit_with(y ~ x, rows), ~ rank(x)), "depends on the other rows")
})

test_that("transformations of a row alone are never refused", {
  set.seed(1)
  rows <- transform(random_table(150), y = rnorm(150), code = rep(c(100000L, 200000L), 75))
  positive <- function(v) {
    stopifnot(!is.na(v), v > 0)
    log(v)
  }
  formulas <- c(
    y ~ positive(b) + pmax(a, 0) + sapply(a, max, 1) + rowMeans(cbind(a, b, count)),
    y ~ weekdays(day) + as.numeric(day - min(day)) + format(day, "%m") + interaction(f, text),
    y ~ reorder(f, a) + as.integer(grade) + I(text %in% "yes") + paste(code) + ordered(count),
    y ~ c(low = 1, mid = 5, top = 9)[as.character(f)] + findInterval(a, -1:1) + cut(a, 4),
    y ~ I(a + rep(1, length(a))) + replace(a, which(a < 0), 0) + polym(a, b, degree = 2, raw = TRUE)
  )
  for (formula in formulas) {
    x <- matrix_of(prepared_of(formula, rows), rows[7:9, ])
    expect_equal(c(x), c(model.matrix(formula, rows)[7:9, ]))
  }
})
