test_that("stability is the share of folds that have a term in by each size", {
  selection <- select_terms(selection_fit(), folds = 8, seed = 1)
  stability <- term_stability(selection)
  orders <- fold_orders(selection)
  counted <- function(term, size) mean(vapply(orders, function(x) term %in% x[1:size], TRUE))
  expect_named(stability, c("term", "size", "proportion"))
  expect_gt(length(unique(orders)), 1)
  expect_equal(stability$proportion, unname(mapply(counted, stability$term, stability$size)))
  expect_equal(unique(stability$term), as.data.frame(selection)$term[-1])
})

test_that("it needs a repeated search, and may be empty", {
  fit <- selection_fit()
  expect_refusal(term_stability(select_terms(fit, path = "a", seed = 1)), "did not repeat")
  expect_refusal(term_stability(fit), "select_terms")
  expect_equal(dim(term_stability(select_terms(fit, max_terms = 0, seed = 1))), c(0, 3))
})
