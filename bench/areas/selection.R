# select_terms() with its search repeated for every row, against projpred's single search. Each side
# starts from its own fit of 4,000 draws, which is not timed.

peer_seconds <- function(formula, data, family, size, nonzero = NULL) {
  arguments <- list(formula, family, data, refresh = 0, seed = 1)
  if (!is.null(nonzero)) {
    scale <- nonzero / (ncol(data) - 1 - nonzero) / sqrt(nrow(data))
    arguments$prior <- rstanarm::hs(global_scale = scale)
    arguments$adapt_delta <- 0.9
  }
  fit <- suppressWarnings(do.call(rstanarm::stan_glm, arguments))
  timed(function() {
    projpred::cv_varsel(
      fit,
      method = "forward",
      nterms_max = size,
      validate_search = FALSE,
      verbose = FALSE
    )
  })$seconds
}

race <- function(workload, peer, floor, aim, formula, data, family, size, nonzero = NULL) {
  fit <- bayes_glm(formula, data, family, if (!is.null(nonzero)) prior_horseshoe(nonzero), seed = 1)
  ours <- timed(function() select_terms(fit, validate = "loo", max_terms = size), 3)
  first <- toString(as.data.frame(ours$value)$term[2:4])
  report(paste0(workload, ", LOO-validated search"), "s", ours$seconds, peer, floor, aim, first)
}

body_fat <- outside_data("body_fat.csv")
if (!is.null(body_fat)) {
  body_fat[names(body_fat) != "siri"] <- scale(body_fat[names(body_fat) != "siri"])
  peer <- peer_result(peer_seconds(siri ~ ., body_fat, "gaussian", 13, 5))
  race("Body fat", peer, 20, 100, siri ~ ., body_fat, "gaussian", 13, 5)
}

# projpred has no negative binomial, so its Poisson run stands for both.
peer <- peer_result(peer_seconds(count ~ ., bikes, "poisson", 6))
race("bikes, Poisson", peer, 5, 20, count ~ ., bikes, "poisson", 6)
race("bikes, negative binomial", peer, 3, 10, count ~ ., bikes, "negbin", 6)

utils::data("Sonar", package = "mlbench", envir = environment())
sonar <- data.frame(scale(Sonar[1:60]), Class = as.integer(Sonar$Class) - 1)
peer <- peer_result(peer_seconds(Class ~ ., sonar, "binomial", 10, 5))
race("Sonar, 10 terms", peer, 3, 15, Class ~ ., sonar, "binomial", 10, 5)

# The rest have no peer: each row says what stands in its place.
simulated_fit <- function(rows, columns, prior = NULL) {
  set.seed(1)
  data <- data.frame(matrix(stats::rnorm(rows * columns), rows))
  data$y <- stats::rnorm(rows, data$X1 + data$X2 / 2 + data$X3 / 4)
  timed(function() bayes_glm(y ~ ., data, prior = prior, seed = 1))
}
selection_seconds <- function(fit, ...) {
  timed(function() select_terms(fit$value, max_terms = 10, seed = 1, ...))$seconds
}

if (nzchar(Sys.getenv("BAYESIFT_BENCH_WIDE"))) {
  wide <- simulated_fit(100, 2000, prior_horseshoe(5))
  ours <- selection_seconds(wide, validate = "loo")
  report("n = 100, p = 2,000, 10 terms, against the fit", "s", ours, wide$seconds, 1, 2)
}

seconds <- vapply(c(1e4, 1e5), function(rows) selection_seconds(simulated_fit(rows, 20)), 0)
report("100,000 rows, against 12 times 10,000", "s", seconds[2], 12 * seconds[1], 1, 1.2)
