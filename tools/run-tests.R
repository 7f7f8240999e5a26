# Tests the installed package, from the project's root. An argument filters the files by name.
# With --peers it runs tests/peers, where a skipped test counts as failed.

Sys.setenv(NOT_CRAN = "true")
if (!nzchar(Sys.getenv("BAYESIFT_TEST_DATA")) && dir.exists("../shared/data")) {
  Sys.setenv(BAYESIFT_TEST_DATA = normalizePath("../shared/data"))
}
peers <- "--peers" %in% commandArgs(trailingOnly = TRUE)
pattern <- setdiff(commandArgs(trailingOnly = TRUE), "--peers")
results <- testthat::test_dir(
  if (peers) "tests/peers" else "tests/testthat",
  filter = if (length(pattern) > 0) pattern[1],
  reporter = testthat::SummaryReporter$new(show_praise = FALSE, omit_dots = TRUE),
  package = "bayesift",
  load_package = "installed",
  stop_on_failure = FALSE
)
outcomes <- unlist(lapply(results, function(test) lapply(test$results, function(x) class(x)[1])))
count <- function(...) sum(outcomes %in% paste0("expectation_", c(...)))
# An error outside any test may leave no result of its own.
failed <- max(count("failure", "error"), sum(as.data.frame(results)$error))
cat(sprintf("%d passed, %d failed, %d skipped\n", count("success"), failed, count("skip")))
quit(status = as.integer(failed > 0 || count("success") == 0 || peers && count("skip") > 0))
