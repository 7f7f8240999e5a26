# From the user's prior arguments to one prior for every parameter.
#
# Resolved priors are list(coefficients, aux, scales). `coefficients` has blocks, each
# list(prior, columns, names, default), which together cover every column once. The default block
# of the intercept also has `centre`: its prior is on sum(centre * coefficients), the linear
# predictor at the means. `aux` has a prior or a fixed number for each auxiliary parameter.
# `scales` is from data_scales().

# What default priors are scaled by. `moments` is list(mean, sd) of the design's columns. `noise` is
# a response's sd on the link scale at the null model, or 0 where sigma plays that part.
data_scales <- function(moments, rows, family, intercept) {
  about <- function(mean, sd) if (intercept) sd else sqrt(mean^2 + sd^2)
  # A constant has no spread, so its size stands in.
  nonzero <- function(scale, mean) ifelse(scale > 0, scale, ifelse(mean != 0, abs(mean), 1))
  weights <- rows$weights
  if (family$link == "identity") {
    response <- cpp_column_moments(cbind(rows$y - rows$offset), weights)
    location <- response$mean
    noise <- 0
    scale <- nonzero(about(response$mean, response$sd), response$mean)
  } else {
    # Half an observation each way keeps the link finite when every response is alike.
    nudge <- if (family$response == "positive") 0 else 0.5
    mean <- (sum(weights * rows$y) + nudge) / (sum(weights * rows$trials) + 2 * nudge)
    exposure <- if (family$link == "log") {
      top <- max(rows$offset)
      top + log(stats::weighted.mean(exp(rows$offset - top), weights))
    } else {
      stats::weighted.mean(rows$offset, weights)
    }
    level <- cpp_link(family, mean)
    location <- level - exposure
    noise <- cpp_link_noise(family, level)
    scale <- 1
  }
  list(
    x_centre = if (intercept) moments$mean else 0 * moments$mean,
    x_scale = nonzero(about(moments$mean, moments$sd), moments$mean),
    noise = noise,
    location = location,
    scale = scale,
    observations = sum(weights * rows$trials)
  )
}

resolve_priors <- function(prior, prior_intercept, prior_aux, design, family, scales) {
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
  horseshoe <- prior_kinds(blocks) == "horseshoe"
  blocks[horseshoe] <- lapply(blocks[horseshoe], complete_horseshoe, scales)
  list(
    coefficients = with_default_blocks(blocks, design, scales),
    aux = resolve_aux_priors(prior_aux, family, scales$scale),
    scales = scales
  )
}

covered_columns <- function(blocks) unlist(lapply(blocks, `[[`, "columns"))

with_default_blocks <- function(blocks, design, scales) {
  names <- column_names(design)
  rest <- setdiff(seq_along(names), covered_columns(blocks))
  slopes <- rest[rest > design$intercept]
  block <- function(columns, prior, ...) {
    list(list(prior = prior, ..., columns = columns, names = names[columns], default = TRUE))
  }
  intercept <- if ("conjugate" %in% prior_kinds(blocks)) {
    block(1L, prior_flat())
  } else {
    block(1L, prior_normal(scales$location, 2.5 * scales$scale), centre = scales$x_centre)
  }
  c(
    list(),
    if (length(slopes) < length(rest)) intercept,
    blocks,
    if (length(slopes) > 0) {
      block(slopes, prior_normal(0, 2.5 * scales$scale / scales$x_scale[slopes]))
    }
  )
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
  given <- prior_aux
  if (!is.null(given) && (is_prior(given) || is.null(names(given)))) {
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
  defaults <- family_table()[[family$name]]$aux
  lapply(stats::setNames(nm = family$aux), function(name) {
    if (!name %in% names(given) || is.null(given[[name]])) {
      return(`$<-`(defaults[[name]](scale), "default", TRUE))
    }
    positive_prior(given[[name]], name)
  })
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
