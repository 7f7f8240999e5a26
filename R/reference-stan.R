# rstanarm and brms fits as references. The design is built again from the fit's formula and data,
# and must reproduce the fit's own numbers, so that no feature of the model is lost in silence.

# Neither package is a dependency: it is needed only by someone who has one of its fits. Returns a
# function that looks up its exports.
fitting_package <- function(name) {
  rlang::check_installed(name)
  function(export) getExportedValue(name, export)
}

read_stanreg <- function(x) {
  rstanarm <- fitting_package("rstanarm")
  if (!isTRUE(x$stan_function %in% c("stan_glm", "stan_glm.nb", "stan_lm", "stan_aov"))) {
    refuse_unsupported(paste0(x$stan_function %||% class(x)[2], "()"))
  }
  formula <- stats::formula(x)
  arguments <- lapply(
    rlang::set_names(c("weights", "offset", "subset", "prior_PD")),
    function(name) rlang::new_quosure(x$call[[name]], environment(formula))
  )
  check_posterior(x$algorithm, rlang::eval_tidy(arguments$prior_PD))
  y <- rstanarm("get_y")(x)
  own <- list(
    x = rstanarm("get_x")(x),
    y = if (is.factor(y)) as.integer(y) - 1 else as.matrix(y)[, 1],
    weights = x$weights,
    offset = x$offset
  )
  family <- stan_family(stats::family(x))
  columns <- seq_len(ncol(own$x) + length(family$aux))
  data <- if (is.data.frame(x$data)) x$data
  reference <- new_stan_reference(formula, data, family, arguments, own, "rstanarm")
  reference[c("draws", "chains")] <- stan_draws(reference, as.matrix(x)[, columns], x$stanfit)
  if (!is.null(data) && is.null(x$call$offset)) {
    reference$refit <- mean_refitter(stanreg_refitter(x, family), family, nrow(data))
  }
  reference
}

stanreg_refitter <- function(fit, family) {
  force(list(fit, family))
  function(positions) {
    rstanarm <- fitting_package("rstanarm")
    call <- fit$call
    call[[1]] <- rstanarm(fit$stan_function)
    call[c("formula", "refresh")] <- list(stats::formula(fit), 0)
    call$data <- fit$data[positions, , drop = FALSE]
    call$subset <- NULL
    refitted <- eval(call, environment(call$formula))
    offset <- stats::model.offset(stats::model.frame(call$formula, fit$data))
    eta <- rstanarm("posterior_linpred")(refitted, newdata = fit$data, offset = offset)
    aux <- ncol(rstanarm("get_x")(refitted)) + seq_along(family$aux)
    stan_means(eta, as.matrix(refitted)[, aux, drop = FALSE], family)
  }
}

read_brmsfit <- function(x) {
  brms <- fitting_package("brms")
  check_plain_brms(x$formula)
  own <- brms("standata")(x)
  check_posterior(x$algorithm, own$prior_only)
  known <- grepl("^(N|Y|K|Kc|X|trials|weights|offsets|prior_only)$|^(hs|R2D2|lasso)_", names(own))
  if (!all(known)) {
    refuse_unsupported("group-level, smooth, autocorrelation or other special terms")
  }
  family <- stan_family(stats::family(x))
  read <- read_brms_formula(x$formula$formula)
  own <- list(x = own$X, y = own$Y, weights = own$weights, offset = own$offsets)
  reference <- new_stan_reference(read$formula, x$data, family, read$arguments, own, "brms")
  coefficients <- if (ncol(own$x) > 0) brms("fixef")(x, summary = FALSE)
  draws <- cbind(coefficients, brms_aux(x, family))
  reference[c("draws", "chains")] <- stan_draws(reference, draws, x$fit)
  reference$refit <- mean_refitter(brms_refitter(x, family), family, nrow(x$data))
  reference
}

check_plain_brms <- function(formula) {
  if (!inherits(formula, "brmsformula")) {
    refuse_unsupported("several responses")
  }
  if (length(c(formula$pforms, formula$pfix)) > 0 || isTRUE(attr(formula$formula, "nl"))) {
    refuse_unsupported("non-linear or distributional formulas")
  }
}

# brms writes trials and weights beside the response: y | trials(n) + weights(w).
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
  list(formula = formula, arguments = arguments)
}

brms_aux <- function(fit, family) as.matrix(fit)[, sub("df", "nu", family$aux), drop = FALSE]

brms_refitter <- function(fit, family) {
  force(list(fit, family))
  function(positions) {
    brms <- fitting_package("brms")
    training <- fit$data[positions, , drop = FALSE]
    refitted <- suppressMessages(stats::update(fit, newdata = training, refresh = 0))
    eta <- brms("posterior_linpred")(refitted, newdata = fit$data)
    stan_means(eta, brms_aux(refitted, family), family)
  }
}

stan_means <- function(eta, aux, family) {
  list(mean = cpp_inverse_link(family, eta), dispersion = if (ncol(aux) > 0) unname(aux))
}

refuse_unsupported <- function(feature) {
  refuse(
    "This fit can't be a reference, because it uses {feature}.",
    i = "Only generalised linear models are read directly. {.fn as_reference} also takes a matrix of
         draws of any model's mean."
  )
}

check_posterior <- function(algorithm, prior_only) {
  if (!identical(algorithm, "sampling")) {
    refuse_unsupported(paste("the", algorithm, "algorithm, not MCMC"))
  }
  if (isTRUE(as.logical(prior_only))) {
    refuse_prior_only()
  }
}

stan_family <- function(family) {
  renamed <- c(neg_binomial_2 = "negbin", negbinomial = "negbin", bernoulli = "binomial")
  name <- tolower(family$family)
  name <- if (name %in% names(renamed)) renamed[[name]] else name
  if (!family$link %in% family_table()[[name]]$links) {
    refuse_unsupported(sprintf("the %s family with the %s link", family$family, family$link))
  }
  resolve_family(structure(list(family = name, link = family$link), class = "family"))
}

# `own` holds the fit's x, y, weights and offset. The result has no draws yet.
new_stan_reference <- function(formula, data, family, arguments, own, package) {
  prepared <- suppressMessages(prepare_data(formula, data, family, arguments, stats::na.omit))
  rebuilt <- prepared$rows
  rebuilt$x <- design_matrix(prepared$design, stored_cases(prepared$design, rebuilt))
  if (isTRUE(prepared$design$response$proportion)) {
    own$weights <- NULL
  }
  counted <- if (length(own$weights) > 0) own$weights > 0 else TRUE
  for (part in names(Filter(length, own))) {
    theirs <- as.double(as.matrix(own[[part]])[counted, ])
    if (!isTRUE(all.equal(as.double(rebuilt[[part]]), theirs, tolerance = 1e-8))) {
      refuse(
        "This fit can't be a reference: its formula and data do not give back its {.field {part}}.",
        i = "It may use its own contrasts, or variables that have changed since."
      )
    }
  }
  new_model(
    c("bayesift_external", "bayesift_fit"),
    quote(as_reference()),
    family,
    prepared,
    NULL,
    1L,
    source = paste("Fit from", package),
    row_names = attr(data, "row.names")
  )
}

# Returns list(draws, chains).
stan_draws <- function(reference, draws, stanfit) {
  names <- parameter_names(column_names(reference$design), reference$family)
  list(matrix(draws, ncol = length(names), dimnames = list(NULL, names)), dim(stanfit)[2])
}
