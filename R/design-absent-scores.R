# The core scores a submodel's test rows by their columns alone, which puts an absent level at the
# average and takes that for certain. This scores such rows again, as the submodels predict them.

# `found` has the `steps` and their `scores`. A test plan has its `cases` in the job's design.
rescore_absent_levels <- function(found, job, scope, plan) {
  scores <- found$scores
  rows <- if (plan$method == "test") absent_cases(job$design, plan$cases)
  if (length(rows) == 0) {
    return(scores)
  }
  cases <- take_cases(plan$cases, rows)
  labels <- variable_labels(job$design)
  affected <- labels[with_absent_codes(job$design, cases$frame)]
  executor <- new_executor(job$cores, "Scoring")
  project <- function(...) project_onto(job$reference, scope, ..., call = quote(submodel()))
  for (size in seq_along(found$steps)) {
    terms <- found$steps[[size]]
    used <- variable_labels(subset_design(scope$design, terms))
    if (any(used %in% affected)) {
      model <- suppressMessages(project(terms, job$layout$penalty, job$draws, job$cores))
      input <- predictive_input(model, `$<-`(cases, "frame", cases$frame[match(used, labels)]))
      scores$elpd[rows, size] <- cpp_log_predictive_rows(input, executor)
      scores$mean[rows, size] <- cpp_summarize_rows(input, "mean", 0, executor)$estimate
    }
  }
  scores
}
