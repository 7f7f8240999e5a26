# What rstanarm and brms fits share as references. The design is built again from the fit's formula
# and data, and must reproduce the fit's own numbers, so that no feature of the model is lost in
# silence.

# Neither package is a dependency: it is needed only by someone who has one of its fits. Returns a
# function that looks up its exports.
fitting_package <- function(name) {
  rlang::check_installed(name)
  function(export) getExportedValue(name, export)
}

refuse_unsupported <- function(feature) {
  refuse(
    "This fit can't be a reference, because it uses {feature}.",
    i = "Only generalised linear models are read directly. {.fn as_reference} also takes a matrix of
         draws of any model's mean."
  )
}

refuse_mismatch <- function(part) {
  refuse(
    "This fit can't be a reference: its formula and data do not give back its {.field {part}}.",
    i = "It may use its own contrasts, or variables that have changed since."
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

# `own` holds the fit's x, y, weights and offset, and its `coefficients` and `aux` as draws. The
# coefficients are in the order of the columns of x.
new_stan_reference <- function(formula, data, family, arguments, own, package, chains) {
  prepared <- suppressMessages(prepare_data(formula, data, family, arguments, stats::na.omit))
  rebuilt <- prepared$rows
  rebuilt$x <- design_matrix(prepared$design, stored_cases(prepared$design, rebuilt))
  counted <- is_reference_row(own)
  if (isTRUE(prepared$design$response$proportion)) {
    own$weights <- NULL
  }
  expected <- list(x = own$x, y = own$y, weights = own$weights %||% 1, offset = own$offset %||% 0)
  for (part in names(expected)) {
    theirs <- matrix(expected[[part]], length(counted), NCOL(expected[[part]]))[counted, ]
    if (!isTRUE(all.equal(as.double(rebuilt[[part]]), as.double(theirs), tolerance = 1e-8))) {
      refuse_mismatch(part)
    }
  }
  draws <- cbind(own$coefficients, own$aux)
  dimnames(draws) <- list(NULL, parameter_names(column_names(prepared$design), family))
  new_model(
    c("bayesift_external", "bayesift_fit"),
    quote(as_reference()),
    family,
    prepared,
    draws,
    chains,
    source = paste("Fit from", package),
    row_names = attr(prepared$rows$data, "row.names")
  )
}

# Which of the fit's rows the reference has: those with some weight and some trials.
is_reference_row <- function(own) {
  rep_len((own$weights %||% 1) * (own$trials %||% 1) > 0, nrow(own$x))
}

# Stan would wander without end along a coefficient that neither the rows nor the prior pin down.
check_determined <- function(x) {
  decomposition <- qr(x)
  loose <- colnames(x)[decomposition$pivot[seq_len(ncol(x)) > decomposition$rank]]
  if (length(loose) > 0) {
    refuse(
      "The remaining rows say nothing about {.var {loose}}, and the prior is flat.",
      i = "Give the coefficients a proper prior, or merge rare levels."
    )
  }
}
