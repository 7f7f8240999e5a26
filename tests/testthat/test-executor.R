# An executor whose progress report runs `on_report`, on a job that would take minutes.
run_long_job <- function(on_report) {
  fit <- bayes_glm(count ~ ., bikes, "negbin", draws = 200, seed = 1)
  problem <- glm_problem(fit$design, fit$rows, fit$family)
  core <- first_run_settings(problem, fit$priors, fit$settings, 1)
  core[c("chains", "thin", "independence")] <- list(1:4, 1e6, FALSE)
  cpp_sample_glm(glm_input(problem, fit$priors), core, list(threads = 2L, report = on_report))
}

thread_count <- function() length(list.files("/proc/self/task"))

test_that("an interrupt or an error stops the work and leaves no thread", {
  skip_on_os(c("windows", "mac"))
  before <- thread_count()
  interrupt <- function(share) tools::pskill(Sys.getpid(), tools::SIGINT)
  expect_identical(tryCatch(run_long_job(interrupt), interrupt = function(e) "stopped"), "stopped")
  expect_error(run_long_job(function(share) stop("enough")), "enough")
  expect_lte(thread_count(), before)
})

test_that("progress shows only at an interactive prompt, and only for long calls", {
  withr::local_options(cli.dynamic = FALSE, cli.progress_show_after = 0)
  report_after <- function(seconds, interactive) {
    rlang::local_interactive(interactive)
    report <- new_executor(1, "Sampling")$report
    environment(report)$started <- Sys.time() - seconds
    report(0.5)
  }
  expect_match(capture_messages(report_after(5, TRUE)), "Sampling.*50%", all = FALSE)
  expect_silent(report_after(0, TRUE))
  expect_silent(report_after(5, FALSE))
})
