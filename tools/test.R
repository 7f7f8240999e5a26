# Installs what it needs, then runs the tests, or those whose file names match a pattern.
#
#   Rscript tools/test.R [pattern]
#
# Tests of heavy optional packages, such as plotly, run only if those are installed.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
setwd(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), ".."))
source("tools/setup.R")
set_up(suggested = c("testthat", "callr", "future"))
source("tools/run-tests.R")
