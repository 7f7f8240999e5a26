selection <- select_terms(selection_fit(), cost = c(b = 3), seed = 1)

test_that("the plot shows the table's scores and the reference", {
  table <- as.data.frame(selection)
  layers <- ggplot2::ggplot_build(plot(selection, against = "size"))$data
  expect_equal(layers[[2]]$yintercept, attr(table, "reference")$estimate)
  expect_equal(layers[[4]]$ymax, table$elpd + table$elpd_se)
  expect_equal(layers[[5]]$x, length(selected_terms(selection)))

  table <- as.data.frame(selection, statistics = "rmse")[-(1:2), ]
  points <- ggplot2::layer_data(plot(selection, "rmse", relative = TRUE, min_size = 2), 4)
  expect_equal(points[c("x", "y")], table[c("cost", "rmse_diff")], ignore_attr = TRUE)
  expect_refusal(plot(selection, min_size = 9), "min_size")
})

test_that("the stability plot has a tile for each term and size", {
  expect_equal(nrow(ggplot2::layer_data(plot(term_stability(selection)))), 25)
})
