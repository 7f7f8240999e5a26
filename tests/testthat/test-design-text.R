saved_lines <- function() {
  set.seed(1)
  area <- round(runif(30, 800, 2500), 1)
  town <- sample(c("Bern", "Basel", "Chur"), 30, replace = TRUE)
  c("price,area,town", paste(round(3 * area + rnorm(30, 0, 99), 2), area, town, sep = ","))
}

fit_lines <- function(lines, read = read.csv, ...) {
  coef(bayes_lm(price ~ ., read(text = lines, ...)))
}

test_that("files saved in ordinary ways give the clean result", {
  lines <- saved_lines()
  clean <- fit_lines(lines)
  expect_equal(fit_lines(chartr(",.", ";,", lines), read.csv2), clean)
  expect_equal(fit_lines(replace(lines, 2:9, paste0(lines[2:9], " "))), clean)
  expect_message(expect_equal(fit_lines(paste0(lines, ",")), clean), "empty column `X`")
  expect_message(expect_equal(fit_lines(c(lines, ",,", "1,2,")), clean), "Dropped 2 rows")
})

test_that("misread files get a message that names the cause", {
  lines <- saved_lines()
  expect_refusal(fit_lines(chartr(",", ";", lines)), "wrong separator")
  expect_refusal(fit_lines(c("Sales report,,", lines)), "above its header")
  expect_refusal(
    fit_lines(chartr(",", ";", lines), read.csv2),
    "`price` holds numbers stored as text"
  )
  expect_message(fit_lines(sub("(\\d),([BC])", "\\1 sq ft,\\2", lines)), "`area`.*a unit.*sq ft")
  expect_message(fit_lines(sub("Chur", "n/a", lines)), "`town`.*n/a.*make it NA")
  expect_message(fit_lines(paste0(c("X", 1:30), ",", lines)), "`X`.*id")
})

test_that("text in another encoding is refused", {
  skip_if_not(l10n_info()$`UTF-8`)
  rows <- data.frame(y = 1:4, town = c(rawToChar(as.raw(c(0x5a, 0xfc))), "Bern"))
  expect_refusal(prepared_of(y ~ town, rows), "`town`.*encoding")
})

test_that("deliberate categories that look like numbers pass in silence", {
  expect_silent(prepared_of(len ~ dose, transform(ToothGrowth, dose = factor(dose))))
  rows <- data.frame(y = 1:60, code = sprintf("%03d", 1:30))
  expect_silent(prepared_of(y ~ factor(code), rows))
  expect_message(prepared_of(y ~ code, rows), "factor\\(code\\)")
})

test_each_kind("real factors are accepted in silence", {
  rows <- plain_rows(200)
  factors <- list(
    cut(as.Date("2020-01-01") + 4 * 1:200, "month"),
    factor(rep_len(c(0:24, "25+"), 200), c(0:24, "25+")),
    ordered(rep(1:100, 2)),
    ordered(paste0(rep(1:100, 2), "%"), paste0(1:100, "%"))
  )
  for (levels in factors) {
    rows$f <- levels
    expect_silent(prepared_of(y ~ x + f, rows))
    fit <- suppressWarnings(fit_with(y ~ x + f, rows))
    expect_length(coef(submodel(fit, "f", draws = 10)), nlevels(levels))
  }
  rows$f <- rep_len(c(0:24, "25+"), 200)
  expect_message(fit <- fit_with(y ~ x + f, rows), "25\\+.*26 categories")
  expect_equal(nobs(fit), 200)
})

test_that("the one cell that made a response text is named", {
  rows <- data.frame(x = 1:40, y = replace(rep(0:1, 20), 17, "n/a"))
  for (family in c("gaussian", "poisson", "binomial")) {
    expect_refusal(prepared_of(y ~ x, rows, family), "n/a.*row 17")
    expect_refusal(prepared_of(y ~ x, transform(rows, y = factor(y)), family), "n/a.*row 17")
  }
  rows$y <- replace(sqrt(1:40), 23, "4.7 (approx)")
  expect_refusal(prepared_of(y ~ x, rows, subset = x > 10), "approx.*row 23")
})

test_each_kind("an accent is one label, composed or not", {
  spellings <- c("caf\u00e9", "cafe\u0301")
  rows <- plain_rows()
  spelt <- function(labels) transform(rows, g = replace(as.character(g), g == "c", labels))
  expected <- predict(fit_with(y ~ x + g, spelt(spellings[1])))
  for (labels in list(spellings, spellings[2])) {
    fit <- fit_with(y ~ x + g, spelt(labels))
    for (new in list(spellings[1], spellings[2], spellings)) {
      expect_equal(predict(fit, spelt(new)), expected)
    }
  }
})
