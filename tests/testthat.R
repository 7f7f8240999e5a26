library(testthat)
library(bayesift)

test_check("bayesift")
