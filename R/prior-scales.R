# What default priors are scaled by. Scales are a list of:
#
#   location, scale   the rough centre and spread of the linear predictor
#   noise             a response's sd on the link scale at the null model; 0 where sigma is that
#   observations      the total weight of the trials
#   x_centre          the means of the design's columns; zeros if it has no intercept
#   x_scale           the sd of each freed column, which shrinkage priors standardise it by
#   x_unit            a step in each freed column whose effect is about `scale`
#   links             how columns are freed: see prior-freeing.R
#   confounded        the columns that the data can't tell apart
#   trimmed           did rows far out in a predictor count for less?

# The first four. Spreads are about zero unless `centred`.
response_scales <- function(rows, family, centred = TRUE) {
  weights <- rows$weights
  if (family$link == "identity") {
    moments <- cpp_column_moments(cbind(rows$y - rows$offset), weights)
    return(identity_scales(moments, sum(weights), centred))
  }
  observations <- sum(weights * rows$trials)
  # Half an observation each way keeps the link finite when every response is alike.
  nudge <- if (family$response == "positive") 0 else 0.5
  level <- cpp_link(family, (sum(weights * rows$y) + nudge) / (observations + 2 * nudge))
  exposure <- if (family$link == "log") {
    top <- max(rows$offset)
    top + log(stats::weighted.mean(exp(rows$offset - top), weights))
  } else {
    stats::weighted.mean(rows$offset, weights)
  }
  list(
    location = level - exposure,
    scale = 1,
    noise = cpp_link_noise(family, level),
    observations = observations
  )
}

identity_scales <- function(moments, observations, centred) {
  list(
    location = moments$mean,
    scale = spread_or_size(moments, centred),
    noise = 0,
    observations = observations
  )
}

# A constant has no spread, so its size stands in.
spread_or_size <- function(moments, centred) {
  spread <- if (centred) moments$sd else sqrt(moments$mean^2 + moments$sd^2)
  first_positive(spread, abs(moments$mean), 1)
}

first_positive <- function(...) {
  as.double(Reduce(function(x, other) ifelse(x > 0, x, other), list(...)))
}

data_scales <- function(design, rows, family, cores) {
  if (family$name == "gaussian") {
    return(gaussian_scales(design, row_statistics(design, rows, cores)))
  }
  response <- response_scales(rows, family, has_level(design))
  bulk <- variable_bulk(design, rows)
  free_with <- function(weights) {
    statistics <- row_statistics(design, replace(rows, "weights", list(weights)), cores)
    c(
      learn_freeing(design, statistics, response$observations, bulk$is_indicator),
      list(statistics = statistics)
    )
  }
  weights <- rows$weights * rows$trials
  freed <- free_with(weights)
  if (any(bulk$weights < weights)) {
    is_coded <- copies_indicators(design, freed, bulk$is_indicator)
    if (any(is_coded)) {
      bulk <- variable_bulk(design, rows, is_coded)
    }
    freed <- free_with(bulk$weights)
  }
  unit <- column_units(design, bulk_units(design, bulk, freed))
  sd <- first_positive(freed$sd, unit)
  c(
    response,
    column_scales(design, freed$statistics, freed),
    list(
      # A rare level's sd is tiny, and through a log or logit link a wide prior on it explodes.
      x_scale = if (family$link == "identity") sd else pmax(sd, unit / 4),
      x_unit = if (family$link == "identity") pmin(sd, unit) else unit,
      trimmed = any(bulk$weights < 0.5 * weights)
    )
  )
}

# For each variable, whether it is a number that nearly copies indicators. They then account for
# its far rows, as a flag does for a year that is 0 where it is unknown.
copies_indicators <- function(design, freed, is_indicator) {
  own <- main_columns(design)
  linked <- freed$links$column[freed$links$parent %in% unlist(own[is_indicator])]
  copies <- intersect(linked, which(freed$copy_share < 1))
  !is_indicator & vapply(own, function(columns) any(columns %in% copies), TRUE)
}

# A Gaussian coefficient is bounded by the sds of the response and its column, whatever their
# tails, so these need only the sufficient statistics.
gaussian_scales <- function(design, statistics) {
  moments <- column_moments(statistics, ncol(statistics$root))
  freed <- learn_freeing(design, statistics, statistics$weight)
  sd <- freed$sd
  empty <- sd == 0 & column_terms(design) > 0
  if (any(empty)) {
    sd[empty] <- empty_column_units(design, statistics, sd)[empty]
  }
  sd <- first_positive(sd, 1)
  c(
    identity_scales(moments, statistics$weight, has_level(design)),
    column_scales(design, statistics, freed),
    list(x_scale = sd, x_unit = sd)
  )
}

column_scales <- function(design, statistics, freed) {
  list(
    x_centre = column_moments(statistics, root_columns(design))$mean * design$intercept,
    links = freed$links,
    confounded = which(freed$confounded)
  )
}

# Nothing remains of a constant, or of a slope within a level seen once. Its variables scale it.
empty_column_units <- function(design, statistics, sd) {
  sizes <- spread_or_size(column_moments(statistics, root_columns(design)), TRUE)
  own <- main_columns(design)
  units <- column_units(design, lapply(own, function(j) first_positive(sd[j], sizes[j])))
  first_positive(units, sizes)
}

# For each variable, the columns of its main effect; none if it is only in interactions.
main_columns <- function(design) {
  sets <- lapply(design$terms, `[[`, "variables")
  main <- lengths(sets) == 1
  own <- rep(list(integer()), length(design$variables))
  own[unlist(sets[main])] <- columns_by_term(design)[main]
  own
}

# A product's unit is the product of its variables', since its own spread fails when a level is
# rare. `units` has a vector for each number; where that is empty, the result is 0.
column_units <- function(design, units) {
  unit_of <- function(variable, unit, dummies) {
    width <- length(column_suffixes(variable, dummies))
    if (is.null(variable$levels)) {
      return(if (length(unit) > 0) unit else numeric(width))
    }
    if (dummies || is.null(variable$contrasts)) {
      return(rep(1, width))
    }
    pmin(apply(variable$contrasts, 2, function(codes) diff(range(codes))), 1)
  }
  each <- lapply(design$terms, function(term) {
    used <- term$variables
    Reduce(outer, Map(unit_of, design$variables[used], units[used], term$dummies))
  })
  c(if (design$intercept) 1, as.double(unlist(each)))
}

# Returns the `frame`, the rows' `weights` with outliers cut down, and for each variable whether it
# `is_indicator`, its columns' `scale` and whether they are `two_valued`. Powers and bases have
# neither: whether a row is far out in them is judged from the data's columns. Nor has a number that
# `is_coded`, as copies_indicators() finds, and it makes no row far.
variable_bulk <- function(design, rows, is_coded = FALSE) {
  frame <- stored_cases(design, rows)$frame
  is_number <- !has_field(design$variables, "levels")
  is_compound <- function(variable) {
    is.call(variable$expr) &&
      (length(variable$suffixes) > 1 || length(variable_multiplicands(variable)) > 1)
  }
  is_derived <- is_number & vapply(design$variables, is_compound, TRUE)
  plain <- which(is_number & !is_derived & !is_coded)
  coded <- raw_columns(design$variables[is_coded & !is_derived])
  sources <- .subset(rows$data, setdiff(raw_columns(design$variables[is_derived]), coded))
  sources <- Filter(function(x) is_measured(x) && all(is.finite(x)), sources)
  bulk <- cpp_find_bulk(
    c(frame[plain], lapply(sources, as.double)),
    rows$weights * rows$trials,
    !has_level(design)
  )
  owner <- factor(rep(plain, vapply(frame[plain], NCOL, 1L)), seq_along(frame))
  two_valued <- split(bulk$two_valued[seq_along(owner)], owner)
  list(
    frame = frame,
    weights = bulk$weights,
    is_indicator = !is_number | lengths(two_valued) > 0 & vapply(two_valued, all, TRUE),
    scale = split(bulk$scale[seq_along(owner)], owner),
    two_valued = two_valued
  )
}

# For each variable, the units of its freed columns; NULL for a factor.
bulk_units <- function(design, bulk, freed) {
  unit_of <- function(variable, entry, scale, two_valued, own) {
    if (!is.null(variable$levels)) {
      return(NULL)
    }
    unit <- if (length(scale) == 0) {
      freed$sd[own]
    } else if (length(own) == 0) {
      scale
    } else {
      scale * ifelse(two_valued, 1, freed$copy_share[own])
    }
    if (length(unit) > 0 && all(unit > 0)) {
      return(unit)
    }
    sizes <- spread_or_size(cpp_column_moments(as.matrix(entry), bulk$weights), has_level(design))
    if (length(unit) > 0) first_positive(unit, sizes) else sizes
  }
  Map(unit_of, design$variables, bulk$frame, bulk$scale, bulk$two_valued, main_columns(design))
}
