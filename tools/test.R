# Installs what it needs, then runs the tests, or those whose file names match a pattern.
#
#   Rscript tools/test.R [--peers] [pattern]
#
# Tests of heavy optional packages, such as plotly, run only if those are installed. With --peers
# it runs the tests against rstanarm, brms and marginaleffects instead. Building those from source
# takes long, so install your system's builds first.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
setwd(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), ".."))
source("tools/setup.R")
set_up(suggested = c("testthat", "callr", "future"))
if ("--peers" %in% commandArgs(trailingOnly = TRUE)) {
  set_up_peers()
}
source("tools/run-tests.R")
