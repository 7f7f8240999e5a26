# Reads a brms fit, and refits it.

read_brmsfit <- function(x) {
  brms <- fitting_package("brms")
  check_plain_brms(x)
  family <- stan_family(stats::family(x))
  read <- read_brms_formula(x$formula$formula)
  given <- brms("standata")(x)
  check_posterior(x$algorithm, given$prior_only)
  columns <- colnames(given$X)[order(colnames(given$X) != "Intercept")]
  own <- list(
    x = given$X[, columns, drop = FALSE],
    y = given$Y,
    trials = given$trials,
    weights = given$weights,
    offset = given$offsets,
    coefficients = as.matrix(x)[, sprintf("b_%s", columns), drop = FALSE],
    aux = brms_aux(x, family)
  )
  chains <- brms("nchains")(x)
  reference <- new_stan_reference(read$formula, x$data, family, read$arguments, own, "brms", chains)
  counted <- which(is_reference_row(own))
  refit <- brms_refitter(x, own$x, counted, family)
  reference$refit <- mean_refitter(refit, family, length(counted))
  reference
}

# Priors and threads leave the likelihood as it is, so any will do.
check_plain_brms <- function(fit) {
  formula <- fit$formula
  if (!inherits(formula, "brmsformula")) {
    refuse_unsupported("several responses")
  }
  if (length(c(formula$pforms, formula$pfix)) > 0 || isTRUE(attr(formula$formula, "nl"))) {
    refuse_unsupported("non-linear or distributional formulas")
  }
  special <- c(
    re = "group-level terms",
    sm = "smooths",
    gp = "Gaussian processes",
    sp = "monotonic, noisy or missing predictors",
    cs = "category-specific effects",
    ac = "autocorrelation"
  )
  parts <- names(fitting_package("brms")("brmsterms")(formula)$dpars$mu)
  if (any(names(special) %in% parts)) {
    refuse_unsupported(special[names(special) %in% parts])
  }
  if ("likelihood" %in% unlist(lapply(fit$stanvars, `[[`, "block"))) {
    refuse_unsupported("Stan code of its own in the likelihood")
  }
}

# brms writes trials and weights beside the response: y | trials(n) + weights(w). It writes an
# intercept that is not centred as 0 + Intercept.
read_brms_formula <- function(formula) {
  arguments <- rlang::quos(weights = NULL, offset = NULL, subset = NULL)
  addends <- function(sum) {
    if (rlang::is_call(sum, "+")) c(addends(sum[[2]]), addends(sum[[3]])) else list(sum)
  }
  left <- formula[[2]]
  if (rlang::is_call(left, "|")) {
    formula[[2]] <- left[[2]]
    for (addition in addends(left[[3]])) {
      if (rlang::is_call(addition, "trials", n = 1)) {
        formula[[2]] <- call("cbind", left[[2]], call("-", addition[[2]], left[[2]]))
      } else if (rlang::is_call(addition, "weights", n = 1)) {
        arguments$weights <- rlang::new_quosure(addition[[2]], environment(formula))
      } else {
        refuse_unsupported(deparse1(addition))
      }
    }
  }
  if ("Intercept" %in% attr(stats::terms(formula), "term.labels")) {
    formula[[3]] <- call("+", call("-", formula[[3]], as.name("Intercept")), 1)
  }
  list(formula = formula, arguments = arguments)
}

brms_aux <- function(fit, family) as.matrix(fit)[, sub("df", "nu", family$aux), drop = FALSE]

# `x` is the fit's design matrix, and `counted` the positions of the reference's rows in it.
brms_refitter <- function(fit, x, counted, family) {
  force(list(fit, x, counted, family))
  function(positions) {
    brms <- fitting_package("brms")
    training <- counted[positions]
    if (has_flat_slopes(fit$prior)) {
      check_determined(x[training, , drop = FALSE])
    }
    # A level that the fold lacks keeps its coefficient, which is drawn from the prior.
    data <- fit$data
    data[] <- lapply(data, function(column) if (is.character(column)) factor(column) else column)
    refitted <- suppressMessages(stats::update(
      fit,
      newdata = data[training, , drop = FALSE],
      drop_unused_levels = FALSE,
      refresh = 0
    ))
    eta <- brms("posterior_linpred")(refitted, newdata = data[counted, , drop = FALSE])
    stan_means(eta, brms_aux(refitted, family), family)
  }
}

# A prior for the whole class of slopes covers those that have none of their own.
has_flat_slopes <- function(priors) {
  slopes <- priors[priors$class == "b", ]
  given <- nzchar(slopes$prior)
  !any(given & !nzchar(slopes$coef)) && !all(given[nzchar(slopes$coef)])
}

stan_means <- function(eta, aux, family) {
  list(mean = cpp_inverse_link(family, eta), dispersion = if (ncol(aux) > 0) unname(aux))
}
