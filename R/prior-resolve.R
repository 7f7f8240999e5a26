# From the user's prior arguments to one prior for every parameter.
#
# Priors are list(coefficients, aux). `coefficients` has blocks, each list(prior, columns, names,
# default). `aux` has a prior or a fixed number for each auxiliary parameter. Stated priors hold
# only what the user gave. Resolved priors cover every parameter once, and add `scales` (see
# prior-scales.R). The default block of the intercept also has `centre`: its prior is on
# sum(centre * coefficients), the linear predictor at the means.

state_priors <- function(prior, prior_intercept, prior_aux, design, family) {
  blocks <- given_blocks(prior, design)
  if (!is.null(prior_intercept)) {
    if (!design$intercept || 1 %in% covered_columns(blocks)) {
      refuse("{.arg prior_intercept} is given, but the model has no intercept that needs a prior.")
    }
    blocks <- c(
      list(new_block(prior_intercept, 1L, column_names(design), "prior_intercept")),
      blocks
    )
  }
  conjugate <- blocks[prior_kinds(blocks) == "conjugate"]
  if (length(conjugate) > 0) {
    if (any(length(conjugate) > 1, family$name != "gaussian", !is.null(prior_aux))) {
      refuse(
        "{.fn prior_conjugate} sets the prior of {.var sigma} too, so it can be used once, with the
         Gaussian family and no {.arg prior_aux}."
      )
    }
    prior_aux <- conjugate[[1]]$prior$noise
  }
  list(coefficients = blocks, aux = given_aux_priors(prior_aux, family))
}

# `shrinkage_reason` is NULL, or says why the slopes that have no prior get a horseshoe.
resolve_priors <- function(stated, design, family, scales, shrinkage_reason = NULL) {
  shrink <- !is.null(shrinkage_reason)
  blocks <- with_default_blocks(stated$coefficients, design, family, scales, shrink)
  horseshoe <- prior_kinds(blocks) == "horseshoe"
  blocks[horseshoe] <- lapply(blocks[horseshoe], complete_horseshoe, scales)
  adaptable <- Filter(function(block) block$default || is_shrinkage(block$prior), blocks)
  scales$links <- links_within(scales$links, covered_columns(adaptable))
  list(
    coefficients = blocks,
    aux = resolve_aux_priors(stated$aux, family, scales$scale),
    scales = scales,
    shrinkage_reason = shrinkage_reason
  )
}

covered_columns <- function(blocks) unlist(lapply(blocks, `[[`, "columns"))

prior_kinds <- function(blocks) vapply(blocks, function(block) block$prior$kind, "")

has_prior <- function(priors, kinds) {
  aux <- vapply(Filter(is_prior, priors$aux), `[[`, "", "kind")
  any(c(prior_kinds(priors$coefficients), aux) %in% kinds)
}

given_blocks <- function(prior, design) {
  if (is.null(prior) || identical(prior, list())) {
    return(list())
  }
  if (rlang::is_bare_list(prior) && rlang::is_named(prior)) {
    return(named_blocks(prior, design))
  }
  names <- column_names(design)
  whole <- is_prior(prior) && identical(nrow(prior$cov), length(names))
  block <- new_block(prior, which(whole | column_terms(design) > 0), names)
  if (length(block$columns) > 0) list(block) else list()
}

named_blocks <- function(prior, design) {
  names <- column_names(design)
  term_of <- column_terms(design)
  labels <- term_labels(design)
  locate <- function(name, among) {
    which(among == name | among == deparse1(as.name(name), backtick = TRUE))
  }
  targets <- lapply(names(prior), function(name) {
    columns <- which(term_of %in% locate(name, labels))
    columns <- if (length(columns) > 0) columns else locate(name, names)
    if (length(columns) == 0) {
      refuse(
        "{.arg prior} names {.var {name}}, which is not a term or coefficient.",
        i = "The choices are {.var {union(labels, names)}}."
      )
    }
    columns
  })
  twice <- unlist(targets)[duplicated(unlist(targets))]
  if (length(twice) > 0) {
    refuse("{.arg prior} gives {.var {names[unique(twice)]}} more than one prior.")
  }
  unname(Map(new_block, prior, targets, list(names), paste0("prior$", names(prior))))
}

new_block <- function(prior, columns, names, arg = "prior") {
  check_prior(prior, arg)
  size <- length(columns)
  if (is_shrinkage(prior) && "(Intercept)" %in% names[columns]) {
    refuse("A shrinkage prior is for slopes, not for the intercept.")
  }
  if (!is.null(prior$cov) && nrow(prior$cov) != size) {
    refuse(
      "The {.arg cov} of {.arg {arg}} has {nrow(prior$cov)} row{?s}, but it covers {size}
       coefficient{?s}: {.var {names[columns]}}.",
      i = "With a row for each of the model's {length(names)}, it would cover any intercept too."
    )
  }
  for (name in names(prior$parameters)) {
    prior$parameters[[name]] <- align_values(prior$parameters[[name]], name, names[columns], arg)
  }
  if (prior$kind == "uniform") {
    prior[c("lower", "upper")] <- prior$parameters
  }
  if (setequal(rownames(prior$cov), names[columns]) && size > 0) {
    order <- match(names[columns], rownames(prior$cov))
    prior$cov <- prior$cov[order, order, drop = FALSE]
  }
  list(prior = prior, columns = columns, names = names[columns], default = FALSE)
}

# One value for all, or one for each coefficient: by name if the names are theirs, else in order.
align_values <- function(values, name, coefficients, arg) {
  size <- length(coefficients)
  if (length(values) != 1 && length(values) != size) {
    refuse(
      "The {.arg {name}} of {.arg {arg}} has {length(values)} values, but it covers {size}
       coefficient{?s}: {.var {coefficients}}."
    )
  }
  if (size > 1 && setequal(names(values), coefficients)) {
    values <- values[coefficients]
  }
  as.vector(values)
}

check_prior <- function(prior, arg) {
  if (!is_prior(prior)) {
    refuse(
      "{.arg {arg}} must be a prior such as {.fn prior_normal}, not {describe_value(prior)}."
    )
  }
}

# `scale` is the response's. A prior's `default` says whether the package chose it.
resolve_aux_priors <- function(prior_aux, family, scale) {
  given <- given_aux_priors(prior_aux, family)
  defaults <- family_table()[[family$name]]$aux
  lapply(stats::setNames(nm = family$aux), function(name) {
    given[[name]] %||% `$<-`(defaults[[name]](scale), "default", TRUE)
  })
}

# A list named by parameter, or NULL.
given_aux_priors <- function(given, family) {
  if (is.null(given)) {
    return(NULL)
  }
  if (is_prior(given) || is.null(names(given))) {
    given <- stats::setNames(list(given), c(family$aux, "")[1])
  }
  if (!all(names(given) %in% family$aux) || anyDuplicated(names(given))) {
    refuse(
      "{.arg prior_aux} does not suit the {family$label} family.",
      i = if (length(family$aux) == 0) {
        "It has no auxiliary parameter."
      } else {
        "Its auxiliary parameter{?s} {?is/are} {.var {family$aux}}."
      }
    )
  }
  given <- Filter(Negate(is.null), as.list(given))
  if (length(given) > 0) Map(positive_prior, given, names(given))
}

positive_prior <- function(prior, name) {
  if (is.numeric(prior)) {
    return(check_number(prior, above = 0, arg = "prior_aux"))
  }
  check_prior(prior, "prior_aux")
  joint <- prior$kind %in% c("multinormal", "conjugate", shrinkage_kinds)
  if (joint || any(lengths(prior$parameters) != 1) || prior$upper <= 0) {
    refuse("{.arg prior_aux} must be a prior for one positive number, {.var {name}}.")
  }
  bounded(prior, lower = 0)
}
