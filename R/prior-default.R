# The priors of the coefficients that the user gave none.

# A default prior's sd, in units of the linear predictor's spread for each unit of a column.
default_width <- 2.5

# `blocks` with a default block for every other column. With `shrink`, the slopes share a horseshoe.
with_default_blocks <- function(blocks, design, family, scales, shrink) {
  names <- column_names(design)
  rest <- setdiff(seq_along(names), covered_columns(blocks))
  block <- function(columns, prior, ...) {
    if (length(columns) > 0) {
      list(list(prior = prior, ..., columns = columns, names = names[columns], default = TRUE))
    }
  }
  sd <- default_width * scales$scale / scales$x_unit
  normal <- function(columns, mean = 0, ...) block(columns, prior_normal(mean, sd[columns]), ...)
  intercept <- intersect(rest, seq_len(design$intercept))
  levels <- intersect(rest, unlist(columns_by_term(design)[intercept_term(design)]))
  slopes <- setdiff(rest, c(intercept, levels))
  # Under an identity link an indicator's small sd already gives the baseline room.
  pooled <- if (!shrink && family$link != "identity") pooled_terms(design, slopes)
  c(
    list(),
    if ("conjugate" %in% prior_kinds(blocks)) {
      block(intercept, prior_flat())
    } else {
      normal(intercept, scales$location, centre = scales$x_centre)
    },
    normal(levels, scales$location),
    blocks,
    if (shrink) {
      block(slopes, prior_horseshoe())
    } else {
      normal(setdiff(slopes, covered_columns(pooled)))
    },
    lapply(pooled, function(term) normal(term$columns, levels = term$levels)[[1]])
  )
}

# Independent priors on many contrasts would pin the baseline to the mean of the other levels. So
# in these terms each level has its own effect. Returns list(columns, levels) for each.
pooled_terms <- function(design, slopes) {
  many_levels <- lengths(lapply(design$variables, `[[`, "levels")) > 2
  is_coded <- many_levels & !has_field(design$variables, "contrasts")
  terms <- Map(
    function(term, columns) {
      pooled <- is_coded[term$variables] & !term$dummies
      if (any(pooled) && all(columns %in% slopes)) {
        widths <- variable_widths(term, design)
        list(columns = columns, levels = list(term = term$label, widths = widths, pooled = pooled))
      }
    },
    design$terms,
    columns_by_term(design)
  )
  Filter(Negate(is.null), terms)
}

# Why wide, independent priors would have this model fit its rows all but perfectly; else NULL.
shrinkage_reason <- function(design, rows, family) {
  observations <- sum(rows$weights * rows$trials)
  columns <- length(column_terms(design))
  if (columns >= observations) {
    count <- round(observations, 1)
    return(fill_in("there are {columns} coefficients for {count} row{?s}"))
  }
  terms <- length(design$terms)
  successes <- sum(rows$weights * rows$y)
  rarer <- min(successes, observations - successes)
  if (family$response == "trials" && terms > 20 && rarer < 5 * terms) {
    fill_in("there are {terms} terms for {with_commas(rarer)} of the rarer outcome")
  }
}

default_horseshoe <- function(priors) {
  Find(function(block) isTRUE(block$default) && is_shrinkage(block$prior), priors$coefficients)
}

# NULL unless the package chose a horseshoe.
describe_default_shrinkage <- function(priors) {
  block <- default_horseshoe(priors)
  if (!is.null(block)) {
    example <- deparse1(as.name(gsub("^`|`$", "", block$names[1])), backtick = TRUE)
    fill_in(c(
      "The slopes have a horseshoe prior by default, as {priors$shrinkage_reason}. It pulls single
       effects toward zero.",
      i = "To exempt a term, give it its own prior, as in
           {.code prior = list({example} = prior_normal(0, sd))}."
    ))
  }
}

note_default_shrinkage <- function(priors) {
  lines <- describe_default_shrinkage(priors)
  if (!is.null(lines)) {
    note("{lines[1]}", i = "{lines[2]}")
  }
}
