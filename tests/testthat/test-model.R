released_formats <- 1

test_that("objects saved in every released format give their original answers", {
  paths <- test_path("fixtures", sprintf("format-%d.rds", released_formats))
  for (saved in lapply(paths, readRDS)) {
    answers <- lapply(saved$objects, saved_answers, saved$rows)
    # A reference is selected from afresh, and only its full submodel's score outlasts the method.
    smaller <- seq_len(nrow(answers$reference[[1]]) - 1)
    answers$reference[[1]]$elpd[smaller] <- saved$answers$reference[[1]]$elpd[smaller] <- NA
    expect_equal(answers, saved$answers, tolerance = 1e-5)
    for (object in saved$objects) {
      expect_output(print(object))
    }
    fits <- saved$objects[c("exact", "updated", "sampled", "trees")]
    for (fit in fits) {
      expect_output(print(summary(fit)))
      expect_finite(as.data.frame(select_terms(fit, folds = 2, seed = 1))$elpd)
    }
    expect_equal(nobs(add_observations(saved$objects$streamed, saved$rows)), 35)
    expect_finite(partial_dependence(saved$objects$trees, "wt")$estimate)
  }
})
