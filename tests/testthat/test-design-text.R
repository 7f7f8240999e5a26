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
  expect_refusal(fit_lines(sub("(\\d),([BC])", "\\1 sq ft,\\2", lines)), "`area`.*a unit.*sq ft")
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
  expect_refusal(prepared_of(y ~ code, rows), "factor\\(code\\)")
})
