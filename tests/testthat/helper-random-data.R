# Random tables and formulas for property tests.

random_table <- function(size) {
  data.frame(
    a = rnorm(size),
    b = rexp(size) * 10^sample(-3:3, 1),
    count = rpois(size, 3),
    f = factor(sample(rep_len(c("low", "mid", "top"), size)), c("top", "low", "mid")),
    text = sample(rep_len(c("yes", "no"), size)),
    grade = ordered(sample(rep_len(1:4, size))),
    flag = sample(rep_len(c(TRUE, FALSE), size)),
    day = as.Date("2020-01-01") + sample(400, size, replace = TRUE)
  )
}

random_formula <- function(response = "y") {
  variables <- c(
    "a",
    "b",
    "f",
    "text",
    "grade",
    "flag",
    "day",
    "log(b)",
    "poly(a, 2)",
    "scale(b)",
    "splines::ns(a, 2)",
    "factor(count > 2)",
    "I(a^2)",
    "cbind(a, b)"
  )
  terms <- replicate(sample(4, 1), {
    paste(sample(variables, sample(3, 1, prob = 3:1)), collapse = sample(c(":", " * "), 1))
  })
  stats::reformulate(terms, response, intercept = runif(1) < 0.7)
}

prepared_of <- function(
  formula,
  data,
  family = "gaussian",
  weights = NULL,
  offset = NULL,
  subset = NULL,
  na_action = na.omit
) {
  special <- rlang::enquos(weights = weights, offset = offset, subset = subset)
  prepare_data(formula, data, resolve_family(family), special, na_action)
}

matrix_of <- function(prepared, newdata = NULL) {
  design <- prepared$design
  cases <- if (is.null(newdata)) {
    stored_cases(design, prepared$rows)
  } else {
    new_cases(design, resolve_family("gaussian"), newdata)
  }
  design_matrix(design, cases)
}
