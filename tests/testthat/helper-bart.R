# Small fits, and plain R oracles for trees that share no code with the package.

quick_bart <- function(..., trees = 20, chains = 2, draws = 50, warmup = 200, thin = 1, seed = 1) {
  quietly <- function(message) {
    if (grepl("count each once", conditionMessage(message))) invokeRestart("muffleMessage")
  }
  withCallingHandlers(
    bayes_bart(
      ...,
      trees = trees,
      chains = chains,
      draws = draws,
      warmup = warmup,
      thin = thin,
      seed = seed
    ),
    message = quietly
  )
}

friedman <- function(n, p = 10) {
  x <- matrix(stats::runif(n * p), n, dimnames = list(NULL, paste0("x", seq_len(p))))
  f <- 10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
  structure(data.frame(x, y = f + stats::rnorm(n)), f = f)
}

# A number, a number with gaps, a factor of 12 levels with gaps, weights and an exposure.
mixed_rows <- function(n = 150) {
  withr::local_seed(4)
  data <- data.frame(
    a = stats::rnorm(n),
    b = stats::rexp(n),
    g = factor(sample(letters[1:12], n, TRUE)),
    w = sample(3, n, TRUE),
    t = stats::runif(n, 1, 2)
  )
  data$eta <- data$a * (data$b > 1) + (data$g %in% c("a", "d", "k"))
  data$y <- data$eta + stats::rnorm(n, 0, 0.3)
  data$count <- stats::rpois(n, data$t * exp(1 + data$eta))
  data$b[1:15] <- NA
  data$g[10:20] <- NA
  data
}

# One draw's trees as nested lists. A split has its `column` and the `codes` that go left.
read_trees <- function(forest, draw) {
  arrays <- lapply(forest$trees, `[[`, draw)
  pop <- function(name, count = 1) {
    values <- arrays[[name]][seq_len(count)]
    arrays[[name]] <<- arrays[[name]][-seq_len(count)]
    values
  }
  read <- function() {
    column <- pop("nodes")
    if (column == 0) {
      return(list(value = pop("leaves") * arrays$scale))
    }
    codes <- if (forest$columns$unordered[column]) {
      which(rawToBits(pop("rules", 32)) == 1) - 1
    } else {
      seq(as.integer(pop("rules")), as.integer(pop("rules")))
    }
    list(column = column, codes = codes, count = pop("counts"), left = read(), right = read())
  }
  trees <- list()
  while (length(arrays$nodes) > 0) {
    trees <- c(trees, list(read()))
  }
  trees
}

# For a fit whose variables are plain columns.
oracle_codes <- function(fit, data) {
  Map(
    function(variable, cuts) {
      x <- data[[variable$label]]
      codes <- if (is.factor(x)) match(x, variable$levels) else 1 + rowSums(outer(x, cuts, ">"))
      ifelse(is.na(codes), 0, codes)
    },
    fit$design$variables,
    fit$forest$columns$cuts
  )
}

# One draw's sum of trees at `data`. Splits outside `kept` are averaged by the training rows that
# reach each side, which are counted afresh.
oracle_link <- function(fit, draw, data, kept = seq_along(fit$design$variables)) {
  codes <- oracle_codes(fit, data)
  training <- oracle_codes(fit, fit$rows$data)
  walk <- function(node, weights) {
    if (is.null(node$column)) {
      return(rep(node$value, nrow(data)))
    }
    sent <- training[[node$column]] %in% node$codes
    share <- if (node$column %in% kept) {
      codes[[node$column]] %in% node$codes
    } else if (sum(weights) > 0) {
      sum(weights[sent]) / sum(weights)
    } else {
      0.5
    }
    share * walk(node$left, weights * sent) + (1 - share) * walk(node$right, weights * !sent)
  }
  trees <- lapply(read_trees(fit$forest, draw), walk, fit$rows$weights)
  fit$forest$trees$shift[draw] + Reduce(`+`, trees)
}

# For each family: its argument, a simulator and a log density, given eta and the auxiliary value.
bart_families <- function() {
  binary <- function(link) {
    mean <- stats::binomial(link)$linkinv
    list(
      family = stats::binomial(link),
      simulate = function(eta, aux) stats::rbinom(length(eta), 3, mean(eta)),
      density = function(y, eta, aux) stats::dbinom(y, 3, mean(eta), log = TRUE),
      response = quote(cbind(y, 3 - y))
    )
  }
  list(
    gaussian = list(
      family = "gaussian",
      simulate = function(eta, aux) stats::rnorm(length(eta), eta, aux),
      density = function(y, eta, aux) stats::dnorm(y, eta, aux, log = TRUE),
      aux = 1.5
    ),
    logit = binary("logit"),
    probit = binary("probit"),
    poisson = list(
      family = "poisson",
      simulate = function(eta, aux) stats::rpois(length(eta), exp(eta)),
      density = function(y, eta, aux) stats::dpois(y, exp(eta), log = TRUE)
    ),
    negbin = list(
      family = "negbin",
      simulate = function(eta, aux) stats::rnbinom(length(eta), aux, mu = exp(eta)),
      density = function(y, eta, aux) stats::dnbinom(y, aux, mu = exp(eta), log = TRUE),
      aux = 1.5
    )
  )
}

family_formula <- function(truth, right) {
  stats::as.formula(call("~", if (is.null(truth$response)) quote(y) else truth$response, right))
}

# One tree from the default prior, at a numeric `x` of whole numbers from 1 and a factor `g`.
prior_tree <- function(x, g, leaf_sd, depth = 0) {
  if (stats::runif(1) > 0.95 / (1 + depth)^2) {
    return(rep(stats::rnorm(1, 0, leaf_sd), length(x)))
  }
  left <- if (stats::runif(1) < 0.5) {
    x <= sample.int(max(x) - 1, 1)
  } else {
    bitwAnd(sample.int(2^nlevels(g) - 2, 1), 2^(as.integer(g) - 1)) > 0
  }
  ifelse(left, prior_tree(x, g, leaf_sd, depth + 1), prior_tree(x, g, leaf_sd, depth + 1))
}

# Simulation-based calibration: the ranks among `draws` draws of the true linear predictor at one
# row, the log-likelihood and any auxiliary parameter. Quantities by replicates.
bart_ranks <- function(truth, replicates, rows = 20, trees = 4, draws = 19, thin = 20) {
  data <- data.frame(x = rep_len(1:5, rows), g = factor(rep_len(letters[1:3], rows)), y = 0)
  family <- bayesift:::resolve_family(truth$family)
  special <- rlang::quos(weights = NULL, offset = NULL, subset = NULL)
  formula <- family_formula(truth, quote(x + g))
  prepared <- bayesift:::prepare_data(formula, data, family, special, "na.omit", TRUE)
  settings <- bayesift:::bart_settings(trees, 1, draws, 10 * thin, thin, FALSE, list())
  aux_priors <- rep(list(bayesift:::bounded(prior_lognormal(0.5, 0.5), 0)), length(family$aux))
  priors <- list(centre = 0.5, spread = 1, scale = 1, aux = aux_priors)
  replicate(replicates, {
    eta <- 0.5 + rowSums(replicate(trees, prior_tree(data$x, data$g, 1 / sqrt(trees))))
    aux <- stats::rlnorm(1, 0.5, 0.5)
    y <- prepared$rows$y <- as.double(truth$simulate(eta, aux))
    seed <- sample.int(1e9, 1)
    run <- bayesift:::sample_bart(prepared$design, prepared$rows, family, priors, settings, seed, 1)
    class <- "bayesift_bart"
    fit <- bayesift:::new_model(
      class,
      quote(f()),
      family,
      prepared,
      run$draws,
      1,
      forest = run$forest
    )
    link <- predict_draws(fit, type = "link", cores = 1)
    likelihood <- rowSums(matrix(truth$density(rep(y, each = draws), link, c(run$draws)), draws))
    c(
      eta = sum(link[, 1] < eta[1]),
      likelihood = sum(likelihood < sum(truth$density(y, eta, aux))),
      aux = if (length(family$aux) > 0) sum(run$draws < aux)
    )
  })
}

# For each quantity, the p-value of a test that its ranks from 0 to 19 are uniform.
rank_p_values <- function(ranks, bins = 5) {
  apply(ranks, 1, function(x) stats::chisq.test(tabulate(x %/% (20 / bins) + 1, bins))$p.value)
}
