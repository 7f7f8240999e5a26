# Whole analyses of random formulas and tables. The sanitizers rely on these to reach odd shapes.

random_case <- function(kind) {
  size <- sample(c(9, 17, 64, 130), 1)
  names <- list(
    lm = "gaussian",
    glm = names(family_truths),
    bart = c("gaussian", "logit", "probit", "poisson", "negbin")
  )
  truth <- family_truths[[sample(names[[kind]], 1)]]
  rows <- random_table(size)
  rows$y <- truth$draw(truth$mean(0.5 + 0.7 * rows$a), truth$aux)
  rows$text[sample(size, rbinom(1, 1, 0.5))] <- NA
  c(
    list(random_formula(), rows),
    if (kind != "lm") list(family = truth$family),
    if (size > 20 && runif(1) < 0.3) list(weights = quote(1 + (count > 3))),
    if (runif(1) < 0.3) list(offset = quote(count / 10)),
    if (kind == "glm" && runif(1) < 0.3) list(prior = prior_horseshoe(0.5)),
    if (kind == "glm") list(control = list(retries = 0, max_depth = 6)),
    if (!is.null(truth$aux$sigma)) list(prior_aux = prior_lognormal(0, 0.5))
  )
}

test_each_kind("random models fit, predict and select consistently", {
  for (i in seq_len(as.integer(Sys.getenv("BAYESIFT_RANDOM_MODELS", "6")))) {
    case <- random_case(kind)
    fit <- suppressWarnings(suppressMessages(do.call(fit_with, case)))
    rows <- case[[2]][rownames(model.frame(fit)), ]
    search <- sample(c("forward", "l1"), 1)
    selection <- suppressMessages(quick_selection(fit, search, max_terms = 3))
    expect_finite(as.data.frame(selection)$elpd)
    for (model in list(fit, suppressMessages(submodel(selection)))) {
      own <- rows[rownames(model.frame(model)), ]
      summary <- predict(model, own, interval = "prediction")
      expect_equal(summary, predict(model, interval = "prediction"), tolerance = 1e-5)
      expect_true(all(summary$lower <= summary$upper))
      expect_equal(log_density(model, own), log_density(model), tolerance = 1e-6)
    }
  }
})
