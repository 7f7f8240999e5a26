tiny <- data.frame(
  x = c(1, 1, 2, 2, 3, 3, NA, NA),
  g = factor(c("a", "b", "c", "a", "b", "c", "a", "b")),
  y = c(0, 1, 0, 3, 2, 3, 1, 0),
  w = c(1, 2, 1, 1, 3, 1, 1, 2),
  o = c(0, 0.3, -0.2, 0, 0.1, 0, 0.5, 0)
)

# Every rule on `tiny`, with its prior probability. Codes are 0 for missing, then the values.
tiny_rules <- c(
  lapply(list(0:1, 0:2, 1, 1:2), function(codes) list(column = 1, codes = codes, prior = 1 / 12)),
  list(list(column = 1, codes = 0, prior = 1 / 6)),
  lapply(list(1, 2, 3, 1:2, c(1, 3), 2:3), function(codes) {
    list(column = 2, codes = codes, prior = 1 / 12)
  })
)

# The factor has no missing values, so where it would send them is not part of the state.
rule_key <- function(rule) {
  paste0(rule$column, ":", paste(setdiff(rule$codes, if (rule$column == 2) 0), collapse = ""))
}

tree_key <- function(node) {
  if (is.null(node$column)) {
    "."
  } else {
    paste(rule_key(node), tree_key(node$left), tree_key(node$right))
  }
}

# Prior times marginal likelihood of every tree with exactly `splits` splits, named by its key.
enumerate_trees <- function(marginal, splits, rows = rep(TRUE, 8), depth = 0) {
  chance <- 0.9 / (1 + depth)
  if (splits == 0) {
    return(c("." = (1 - chance) * marginal(rows)))
  }
  codes <- list(ifelse(is.na(tiny$x), 0, tiny$x), as.integer(tiny$g))
  unlist(lapply(tiny_rules, function(rule) {
    sent <- codes[[rule$column]] %in% rule$codes
    lapply(seq_len(splits) - 1, function(on_left) {
      left <- enumerate_trees(marginal, on_left, rows & sent, depth + 1)
      right <- enumerate_trees(marginal, splits - 1 - on_left, rows & !sent, depth + 1)
      keys <- paste(rule_key(rule), outer(names(left), names(right), paste))
      stats::setNames(chance * rule$prior * as.vector(outer(left, right)), keys)
    })
  }))
}

for (name in names(bart_families())) {
  test_that(paste("tree frequencies match the enumerated posterior:", name), {
    truth <- bart_families()[[name]]
    fit <- bayes_bart(
      family_formula(truth, quote(x + g + offset(o))),
      tiny,
      truth$family,
      truth$aux,
      weights = w,
      trees = 1,
      chains = 1,
      draws = 15000,
      thin = 120,
      seed = 1,
      control = list(base = 0.9, power = 1)
    )
    z <- seq(-7, 7, by = 0.05)
    eta <- outer(tiny$o, fit$priors$centre + fit$priors$spread * z, "+")
    log_density <- tiny$w * matrix(truth$density(tiny$y, eta, truth$aux), 8)
    normal <- 0.05 * dnorm(z)
    marginal <- function(rows) sum(exp(rows %*% log_density) * normal)
    exact <- unlist(lapply(0:3, enumerate_trees, marginal = marginal))

    trees <- fit$forest$trees
    small <- which(lengths(trees$counts) <= 3)
    text <- function(part) vapply(part[small], paste, "", collapse = "")
    state <- paste(text(trees$nodes), text(trees$rules))
    first <- !duplicated(state)
    keys <- vapply(small[first], function(draw) tree_key(read_trees(fit$forest, draw)[[1]]), "")
    seen <- table(factor(keys[match(state, state[first])], names(exact)))
    expect_equal(sum(seen), length(small))

    # By tree (pooling the rare ones), by shape, and by the rule at the root.
    expected <- sum(seen) * exact / sum(exact)
    groupings <- list(
      ifelse(expected > 5, names(exact), "rare"),
      gsub("[0-9:]+", "s", names(exact)),
      sub(" .*", "", names(exact))
    )
    for (groups in groupings) {
      gaps <- rowsum(as.vector(seen) - expected, groups)^2 / rowsum(expected, groups)
      expect_lt(sum(gaps), 1.3 * qchisq(0.999, length(gaps) - 1))
    }
  })
}

test_that("with next to no data the draws are from the prior", {
  # The chance that a subtree at this depth has 1, 2, 3 and 4 leaves.
  sizes <- function(depth) {
    below <- if (depth < 4) sizes(depth + 1) else numeric(4)
    chance <- 0.95 / (1 + depth)^2
    c(1 - chance, chance * vapply(1:3, function(k) sum(below[1:k] * below[k:1]), 0))
  }
  for (family in c("gaussian", "negbin")) {
    fit <- quick_bart(
      y ~ x + g,
      tiny,
      family,
      prior_lognormal(1, 0.5),
      trees = 1,
      control = list(split_weights = c(x = 3))
    )
    fit$rows$weights[] <- 1e-12
    fit$settings[c("draws", "thin")] <- list(5000L, 30L)
    run <- sample_bart(fit$design, fit$rows, fit$family, fit$priors, fit$settings, 1, 1)
    fit[names(run)] <- run
    expect_near(tabulate(lengths(fit$forest$trees$leaves), 4) / 10000, sizes(0), 0.015)
    nodes <- unlist(fit$forest$trees$nodes)
    expect_near(mean(nodes[nodes > 0] == 1), 0.75, 0.015)
    z <- (predict_draws(fit, tiny[1, ], "link") - fit$priors$centre) / fit$priors$spread
    expect_near(c(mean(z), sd(z)), c(0, 1), 0.04)
    expect_near(c(mean(log(fit$draws)), sd(log(fit$draws))), c(1, 0.5), 0.02)
  }
})

test_that("the sparsity prior is sampled exactly", {
  data <- withr::with_seed(1, friedman(20, 5))
  fit <- quick_bart(y ~ ., data, prior_aux = 1e9, trees = 2, draws = 8000, thin = 20, sparse = TRUE)
  columns <- vapply(fit$forest$trees$nodes, function(nodes) nodes[nodes > 0][1:2], 1:2)
  same <- function(u) (u / (1 - u) + 1) / (5 * u / (1 - u) + 1) * dbeta(u, 0.5, 1)
  expect_near(mean(columns[1, ] == columns[2, ], na.rm = TRUE), integrate(same, 0, 1)$value, 0.025)
})

test_that("simulation-based calibration passes for every family", {
  withr::local_seed(1)
  for (truth in bart_families()) {
    expect_gt(min(rank_p_values(bart_ranks(truth, 100))), 0.001)
  }
})

test_that("weights are frequencies", {
  data <- mixed_rows(40)
  copies <- data[rep(1:40, data$w), ]
  for (family in c("gaussian", "negbin")) {
    weighted <- quick_bart(count ~ a + g, data, family, weights = w, draws = 1000, thin = 10)
    expanded <- quick_bart(count ~ a + g, copies, family, draws = 1000, thin = 10)
    expect_equal(weighted$priors, expanded$priors)
    reference <- predict(expanded, data, "link")
    expect_near(predict(weighted, data, "link")$estimate, reference$estimate, 0.4 * reference$sd)
  }
})

test_that("settings are checked", {
  fit <- function(...) quick_bart(y ~ x + g, tiny, ...)
  expect_refusal(fit(trees = 0), "trees")
  expect_refusal(fit(control = list(depth = 2)), "no setting")
  expect_refusal(fit(control = list(power = 0)), "stop growing")
  expect_refusal(fit(control = list(cuts = 255)), "254")
  expect_refusal(fit(control = list(split_weights = c(z = 1))), "choices are `x` and `g`")
  expect_refusal(fit(control = list(split_weights = c(x = 0, g = 0))), "positive weight")
  expect_refusal(fit(draws = 1e8), "past the limit")
  expect_refusal(quick_bart(y > 1 ~ x, tiny, binomial("probit"), weights = w / 2), "whole-number")
  expect_refusal(quick_bart(y > 1 ~ x, tiny, binomial("probit"), weights = w * 1e7), "too many")
})
