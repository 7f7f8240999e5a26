selection <- select_terms(selection_fit(), cost = c(b = 3), seed = 1)

test_that("the plot shows the table's scores and the reference", {
  table <- as.data.frame(selection)
  layers <- ggplot2::ggplot_build(plot(selection, against = "size"))$data
  expect_equal(layers[[2]]$yintercept, attr(table, "reference")$estimate)
  expect_equal(layers[[4]]$ymax, table$elpd + table$elpd_diff_se)
  expect_equal(layers[[1]]$ymax - layers[[1]]$ymin, 4)
  expect_equal(layers[[4]]$x[layers[[4]]$fill != "white"][1], length(selected_terms(selection)))
  expect_equal(layers[[5]]$x, length(selected_terms(selection)))

  table <- as.data.frame(selection, statistics = "rmse")[-(1:2), ]
  points <- ggplot2::layer_data(plot(selection, "rmse", relative = TRUE, min_size = 2), 4)
  expect_equal(points[c("x", "y")], table[c("cost", "rmse_diff")], ignore_attr = TRUE)
  expect_refusal(plot(selection, min_size = 9), "min_size")
})

test_that("the stability plot has a tile for each term and size", {
  expect_equal(nrow(ggplot2::layer_data(plot(term_stability(selection)))), 25)
})

test_that("with many terms, the first and the chosen keep their labels", {
  withr::local_seed(1)
  data <- data.frame(matrix(rnorm(300 * 70), 300))
  data$y <- drop(as.matrix(data[1:7]) %*% (7:1)) + rnorm(300)
  wide <- select_terms(bayes_lm(y ~ ., data, seed = 1), max_terms = 70, folds = 2, seed = 1)
  labels <- function(...) ggplot2::layer_scales(plot(wide, ...))$x$get_labels()
  expect_setequal(labels()[2:8], paste("+", paste0("X", 1:7)))
  expect_true(all(paste("+", selected_terms(wide)[c(1, 7)]) %in% labels(max_size = 70)))
  expect_lte(length(labels(max_size = 70)), 61)
  expect_equal(nrow(plot(term_stability(wide))$data), 25^2)
})
