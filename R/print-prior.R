#' @export
format.bayesift_prior <- function(x, ...) {
  values <- vapply(
    x$parameters,
    function(values) {
      shown <- paste(format_number(utils::head(values, 6)), collapse = ", ")
      if (length(values) == 1) shown else paste0("[", shown, if (length(values) > 6) ", ...", "]")
    },
    ""
  )
  if (!is.null(x$cov)) {
    values["cov"] <- sprintf("<%d x %d>", nrow(x$cov), ncol(x$cov))
  }
  kind <- if (x$kind == "multinormal") "normal" else x$kind
  if (length(values) == 0) {
    kind
  } else {
    paste0(kind, "(", toString(paste(names(values), "=", values)), ")")
  }
}

#' @export
print.bayesift_prior <- function(x, ...) {
  writeLines(paste("Prior:", format(x)))
  invisible(x)
}

# One line for each prior in force. `priors` is resolved, and either part may be absent.
describe_priors <- function(priors, design) {
  lines <- c(
    lapply(priors$coefficients, describe_block, priors$scales$links$parent),
    Map(describe_aux_prior, names(priors$aux), priors$aux),
    describe_default_shrinkage(priors),
    describe_scaling(priors, design)
  )
  as.character(unlist(lines, use.names = FALSE))
}

# How the data set the priors above, in sentences.
describe_scaling <- function(priors, design) {
  scales <- priors$scales
  is_scaled <- function(block) {
    isTRUE(block$default) && block$prior$kind == "normal" && any(block$columns > design$intercept)
  }
  terms <- c("", term_labels(design))[column_terms(design) + 1]
  freed <- unique(terms[scales$links$column])
  confounded <- confounded_names(design, scales)
  fill_in(as.character(c(
    if (!is.null(scales$x_unit) && any(vapply(priors$coefficients, is_scaled, TRUE))) {
      "A default sd is {format_number(default_width * scales$scale)} over the spread of its
       column."
    },
    if (length(freed) > 0) {
      "* An average effect: the coefficient once {freed} {?is/are} freed, by least squares, of
       lower-order terms and near-copies."
    },
    if (isTRUE(scales$trimmed)) "Means and spreads discount rows that lie far out in a predictor.",
    if (length(priors$widened) > 0) {
      "The default{?s} for {priors$widened} {?was/were} widened to the size of the
       maximum-likelihood estimate, which is clear and lay far outside."
    },
    if (length(confounded) > 0) "Only the prior separates the effect{?s} of {confounded}."
  )))
}

default_mark <- function(x) if (isTRUE(x$default)) " [default]" else ""

# The `averaged` columns get a star.
describe_block <- function(block, averaged) {
  stars <- ifelse(block$columns %in% averaged, "*", "")
  block$names <- paste0(block$names, stars)
  prior <- block$prior
  size <- length(block$columns)
  if (!is.null(block$levels)) {
    sd <- unique(format_number(prior$parameters$sd))
    return(sprintf(
      "each level of %s ~ normal(a common mean, sd = %s)%s",
      paste0(block$levels$term, max(stars)),
      toString(sd, width = 60),
      default_mark(block)
    ))
  }
  if (is.null(prior$cov) && size <= 20 && any(lengths(prior$parameters) > 1)) {
    one <- function(i) {
      new_prior(prior$kind, lapply(prior$parameters, function(x) rep_len(x, size)[i]))
    }
    each <- vapply(lapply(seq_len(size), one), format, "")
    return(paste0(block$names, " ~ ", each, default_mark(block)))
  }
  subject <- if (size <= 6) toString(block$names) else paste0(size, " coefficients", max(stars))
  centred <- if (length(block$centre) > 1) " at the means"
  paste0(subject, centred, " ~ ", format(prior), default_mark(block))
}

describe_aux_prior <- function(name, prior) {
  if (is.numeric(prior)) {
    return(paste(name, "fixed at", format_number(prior)))
  }
  above <- if (prior$lower > 0 && prior$kind != "uniform") paste(", above", prior$lower)
  paste0(name, " ~ ", format(prior), above, default_mark(prior))
}
