released_formats <- 1

test_that("objects saved in every released format give their original answers", {
  paths <- test_path("fixtures", sprintf("format-%d.rds", released_formats))
  for (saved in lapply(paths, readRDS)) {
    expect_equal(lapply(saved$objects, saved_answers, saved$rows), saved$answers, tolerance = 1e-5)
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
