# Checks what readr, readxl, haven and data.table hand over: each table gives the clean result, or a
# message that names the column and the cause.
#
#   Rscript tools/validate/readers.R

library(bayesift)
library(testthat)
local_edition(3)

clean <- transform(iris, Sepal.Width = replace(Sepal.Width, 3, NA))
names(clean) <- tolower(sub(".", "_", names(clean), fixed = TRUE))
estimates <- function(data, formula = sepal_length ~ .) unname(coef(bayes_lm(formula, data)))
expected <- suppressMessages(estimates(clean))
through <- function(write, read, data = clean) {
  path <- tempfile(fileext = ".dta")
  write(data, path)
  suppressMessages(read(path))
}

test_that("round trips give the clean result", {
  tables <- list(
    through(readr::write_csv, readr::read_csv),
    through(readr::write_excel_csv2, readr::read_csv2),
    through(data.table::fwrite, data.table::fread),
    through(haven::write_sav, function(path) haven::as_factor(haven::read_sav(path))),
    through(haven::write_dta, function(path) haven::as_factor(haven::read_dta(path)))
  )
  for (table in tables) {
    expect_message(expect_equal(estimates(table), expected), "Dropped 1 row")
  }
  sheet <- readxl::read_excel(readxl::readxl_example("datasets.xlsx"), "mtcars")
  expect_equal(estimates(sheet, mpg ~ .), estimates(mtcars, mpg ~ .))
})

test_that("SPSS codes for missing values are missing, and value labels are pointed out", {
  coded <- clean
  coded$sepal_width <- haven::labelled_spss(
    replace(clean$sepal_width, 3, 99),
    c(refused = 99),
    na_values = 99
  )
  table <- through(haven::write_sav, function(path) haven::read_sav(path, user_na = TRUE), coded)
  expect_match(capture_messages(estimates(table)), "`species`.*value labels", all = FALSE)
  table$species <- haven::as_factor(table$species)
  expect_equal(suppressMessages(estimates(table)), expected)
})

test_that("spreadsheets with notes and stray text name the cause", {
  path <- readxl::readxl_example("deaths.xlsx")
  expect_error(estimates(suppressMessages(readxl::read_excel(path)), Age ~ .), "above its header")
  expect_error(estimates(readxl::read_excel(path, skip = 4), Age ~ `Has kids`), "`Age`.*as text")
  table <- readxl::read_excel(path, range = "A5:F15")
  expect_match(capture_messages(estimates(table, Age ~ .)), "`Name`.*like an id", all = FALSE)
  expect_length(estimates(table, Age ~ `Has kids` + `Date of birth`), 3)
})

test_that("large integers and times of day are numbers", {
  table <- data.table::fread(
    text = c("y,big", paste(1:20 + sin(1:20), 2^40 + 1e6 * 1:20, sep = ","))
  )
  expect_equal(estimates(table, y ~ big), estimates(lapply(table, as.double), y ~ big))
  table <- readr::read_csv(
    I(c("y,at", sprintf("%f,%02d:30:00", sqrt(1:20), 1:20))),
    col_types = "dt"
  )
  expect_equal(estimates(table, y ~ at), estimates(lapply(table, as.double), y ~ at))
})
