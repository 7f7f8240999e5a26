# Reads an rstanarm fit, and refits it. The variables in its call may have changed or gone since, so
# rows, priors and settings come from what the fit itself records.

read_stanreg <- function(x) {
  rstanarm <- fitting_package("rstanarm")
  if (!isTRUE(x$stan_function %in% c("stan_glm", "stan_glm.nb", "stan_lm", "stan_aov"))) {
    refuse_unsupported(paste0(x$stan_function %||% class(x)[2], "()"))
  }
  check_posterior(x$algorithm, x$algorithm == "sampling" && is_prior_only_stanreg(x))
  check_plain_stan_lm(x)
  family <- stan_family(stats::family(x))
  response <- rstanarm("get_y")(x)
  own <- list(
    x = stats::model.matrix(x$terms, stanreg_frame(x), x$contrasts),
    y = if (is.factor(response)) as.integer(response) - 1 else as.matrix(response)[, 1],
    trials = if (NCOL(response) == 2) rowSums(response),
    weights = if (length(x$weights) > 0) x$weights,
    offset = x$offset
  )
  own <- c(own, read_stanfit(x$stanfit, colnames(own$x), family))
  at_medians <- own$x %*% apply(own$coefficients, 2, stats::median) + (own$offset %||% 0)
  if (!isTRUE(all.equal(c(at_medians), as.vector(x$linear.predictors), tolerance = 1e-6))) {
    refuse_mismatch("linear predictor")
  }

  formula <- stats::as.formula(x$formula, environment(x$terms))
  data <- if (is.data.frame(x$data)) x$data
  arguments <- lapply(
    rlang::set_names(c("weights", "offset", "subset")),
    function(name) rlang::new_quosure(x$call[[name]], environment(formula))
  )
  fitted <- match(rownames(own$x), rownames(data))
  if (!anyNA(fitted)) {
    arguments$subset <- rlang::quo(!!fitted)
  }
  chains <- x$stanfit@sim$chains
  reference <- new_stan_reference(formula, data, family, arguments, own, "rstanarm", chains)
  reference["na.action"] <- list(x$na.action)
  reference$refit <- stanreg_refitter(stanreg_recipe(x, own, response), reference)
  reference
}

is_stan_lm <- function(fit) fit$stan_function %in% c("stan_lm", "stan_aov")

check_plain_stan_lm <- function(fit) {
  if (is_stan_lm(fit) && any(fit$weights != 1)) {
    refuse_unsupported("the weights of stan_lm(), which are not frequencies")
  }
  if (is_stan_lm(fit) && any(fit$offset != 0)) {
    refuse_unsupported("an offset, which stan_lm() ignores when it fits")
  }
}

# With `model = FALSE` the fit keeps no frame, but it still keeps its data.
stanreg_frame <- function(fit) {
  fit[["model"]] %||%
    droplevels(stats::model.frame(fit$terms, fit$data)[names(fit$fitted.values), , drop = FALSE])
}

# Draws from the prior lack one quantity, which stan_glm() can also be told to leave out.
is_prior_only_stanreg <- function(fit) {
  if (is_stan_lm(fit)) {
    return(!"log-fit_ratio" %in% names(fit$stanfit))
  }
  !"mean_PPD" %in% names(fit$stanfit) &&
    (is.null(fit$call$mean_PPD) || isTRUE(eval(fit$call$prior_PD, environment(fit$terms))))
}

# Returns list(coefficients, aux), by name. rstanarm drops empty and aliased `columns`, which is to
# fix their coefficients at zero.
read_stanfit <- function(stanfit, columns, family) {
  draws <- as.matrix(stanfit)
  aux <- if (family$name == "negbin") "reciprocal_dispersion" else family$aux
  # A predictor may be called sigma; the auxiliary parameter comes after it.
  aux_at <- ncol(draws) + 1 - match(aux, rev(colnames(draws)))
  slopes <- if (length(aux) > 0) colnames(draws)[seq_len(aux_at - 1)] else colnames(draws)
  at <- match(make.unique(columns), make.unique(slopes))
  coefficients <- matrix(0, nrow(draws), length(columns))
  coefficients[, !is.na(at)] <- draws[, at[!is.na(at)]]
  list(coefficients = coefficients, aux = draws[, aux_at, drop = FALSE])
}

# What rstanarm's fitting function needs to sample the model again, or NULL if that is not known.
# `first_draw` is there when the settings came from variables, and so must be checked.
stanreg_recipe <- function(fit, own, response) {
  given <- as.list(fit$call)
  given <- given[names(given) %in% c("prior", "prior_intercept", "prior_aux", "QR", "sparse")]
  # The fit does not record a horseshoe's scales, nor whether its columns were rotated or centred.
  recorded <- !any(fit$prior.info[["prior"]]$dist %in% c("hs", "hs_plus")) &&
    all(vapply(given[names(given) %in% c("QR", "sparse")], isFALSE, TRUE))
  settings <- if (recorded) recorded_priors(fit) else evaluate_settings(given, fit)
  if (is.null(settings)) {
    return(NULL)
  }
  run <- fit$stanfit@stan_args[[1]]
  list(
    fitter = if (is_stan_lm(fit)) "stan_lm.wfit" else "stan_glm.fit",
    x = own$x,
    y = response,
    offset = own$offset %||% numeric(nrow(own$x)),
    counted = which(is_reference_row(own)),
    settings = c(settings, if (is_stan_lm(fit)) list(w = NULL) else list(family = fit$family)),
    sampler = c(
      fit$stanfit@sim[c("chains", "iter", "warmup", "thin")],
      list(seed = run$seed, adapt_delta = run$control$adapt_delta, control = run$control)
    ),
    first_draw = if (!recorded && !all(vapply(given, is_literal, TRUE))) own$coefficients[1, ]
  )
}

# Does `expr` use nothing of the user's, which might have changed?
is_literal <- function(expr) {
  fixed <- c("rstanarm", getNamespaceExports("rstanarm"), names(baseenv()))
  length(all.vars(expr)) == 0 && all(all.names(expr) %in% fixed)
}

# The priors as they were in force, after any scaling to the data.
recorded_priors <- function(fit) {
  rstanarm <- fitting_package("rstanarm")
  # rstanarm widens the scales that it is given for a probit model.
  widening <- if (fit$family$link == "probit") stats::dnorm(0) / stats::dlogis(0) else 1
  lapply(Filter(length, fit$prior.info), function(record) {
    if (is.na(record$dist)) {
      return(NULL)
    }
    record$scale <- record$adjusted_scale %||% record$scale %||% (1 / record$rate)
    record$rate <- 1 / record$scale
    # stan_lm() records a scale of zero where it chooses its own.
    record$scale <- if (any(record$scale > 0)) record$scale / widening
    constructor <- rstanarm(record$dist)
    do.call(constructor, record[names(record) %in% names(formals(constructor))])
  })
}

# NULL if a variable has gone. rstanarm need not be attached.
evaluate_settings <- function(given, fit) {
  functions <- intersect(unlist(lapply(given, all.names)), getNamespaceExports("rstanarm"))
  functions <- setdiff(functions, unlist(lapply(given, all.vars)))
  mask <- lapply(rlang::set_names(functions), fitting_package("rstanarm"))
  tryCatch(lapply(given, eval, mask, environment(fit$terms)), error = function(error) NULL)
}

stanreg_refitter <- function(recipe, reference) {
  if (is.null(recipe)) {
    return(NULL)
  }
  family <- reference$family
  parameters <- colnames(reference$draws)
  # The function goes to workers, and has no use for the draws.
  rm(reference)
  function(positions, seed) {
    if (!is.null(recipe$first_draw)) {
      check_first_draw(recipe, family)
      recipe$first_draw <<- NULL
    }
    sampled <- sample_stanreg(recipe, recipe$counted[positions], family, list(seed = seed))
    draws <- cbind(sampled$coefficients, sampled$aux)
    list(draws = `dimnames<-`(draws, list(NULL, parameters)), eta = NULL)
  }
}

# The same rows, settings and seed give the same first draw, and other settings do not.
check_first_draw <- function(recipe, family) {
  one_draw <- list(chains = 1, iter = recipe$sampler$warmup + 1, thin = 1)
  again <- suppressWarnings(sample_stanreg(recipe, seq_len(nrow(recipe$x)), family, one_draw))
  if (!isTRUE(all.equal(again$coefficients[1, ], recipe$first_draw, tolerance = 1e-6))) {
    refuse(
      "The rstanarm fit's call no longer gives its draws, so its prior is not known.",
      i = "A variable in the call may have changed. Restore it, or fit the model again."
    )
  }
}

# Returns list(coefficients, aux) from the fit's rows at `positions`. `changes` are to the sampler.
sample_stanreg <- function(recipe, positions, family, changes) {
  x <- recipe$x[positions, , drop = FALSE]
  settings <- recipe$settings
  # rstanarm drops constant columns but not their priors, so both go here.
  is_slope <- colnames(x) != "(Intercept)"
  varies <- function(x) apply(x, 2, function(column) any(column != column[1]))
  usable <- function(x) if (all(is_slope)) varies(x) | x[1, ] == 1 else varies(x) | !is_slope
  kept <- usable(x)
  if (!is.null(settings[["prior"]])) {
    still_there <- kept[is_slope & usable(recipe$x)]
    settings$prior[] <- lapply(settings$prior, function(values) {
      if (length(values) > 1) values[still_there] else values
    })
  } else if ("prior" %in% names(settings) && recipe$fitter == "stan_glm.fit") {
    check_determined(x[, kept, drop = FALSE])
  }
  rows <- list(
    x = x[, kept, drop = FALSE],
    y = take(recipe$y, positions),
    offset = recipe$offset[positions]
  )
  sampler <- c(utils::modifyList(recipe$sampler, changes), refresh = 0)
  stanfit <- do.call(fitting_package("rstanarm")(recipe$fitter), c(rows, settings, sampler))
  read_stanfit(stanfit, colnames(x), family)
}
