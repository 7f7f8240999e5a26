# Which terms of a design are of lower order than which.

# For each term, the other terms that divide it: `a` and `b` for `a:b`. With `powers`, what is
# multiplied out inside I() counts too, so `x` is of lower order than `I(x^2)`.
lower_order_terms <- function(design, powers = TRUE) {
  sets <- lapply(design$terms, `[[`, "variables")
  if (powers) {
    sets <- multiplicand_sets(sets, design$variables)
  }
  having <- split(rep(seq_along(sets), lengths(sets)), unlist(sets))
  sizes <- lengths(sets)
  lapply(sets, function(set) {
    if (length(set) <= 1) {
      return(integer())
    }
    runs <- rle(sort(unlist(having[as.character(set)], use.names = FALSE)))
    runs$values[runs$lengths == sizes[runs$values] & runs$lengths < length(set)]
  })
}

# Each term as a set, in which the first, second and third `x` of `I(x^3)` are different members.
multiplicand_sets <- function(sets, variables) {
  parts <- lapply(variables, variable_multiplicands)
  if (all(lengths(parts) == 1) && !anyDuplicated(parts)) {
    return(sets)
  }
  lapply(sets, function(set) {
    own <- sort(unlist(parts[set]))
    paste(sequence(rle(own)$lengths), own)
  })
}

# No design could resolve a higher power than this.
highest_power <- 20

variable_multiplicands <- function(variable) {
  multiplicands(variable$expr, names(variable$prototypes))
}

# What an expression of the data's `columns` multiplies together, as text. Shifts and constant
# factors do not count.
multiplicands <- function(expr, columns) {
  if (!any(free_symbols(expr) %in% columns)) {
    return(character())
  }
  if (is.name(expr)) {
    return(as.character(expr))
  }
  operator <- if (is.name(expr[[1]])) as.character(expr[[1]]) else ""
  if (operator %in% c("I", "(", "*", "+", "-", "/", "^")) {
    parts <- lapply(as.list(expr)[-1], multiplicands, columns)
    varying <- lengths(parts) > 0
    is_power <- operator == "^" && is.numeric(expr[[3]]) && isTRUE(expr[[3]] %in% 1:highest_power)
    linear <- switch(operator, `*` = TRUE, `/` = !varying[2], `^` = is_power, sum(varying) == 1)
    if (linear) {
      return(rep(unlist(parts), if (is_power) expr[[3]] else 1))
    }
  }
  deparse1(expr)
}

# The position of a term whose columns sum to one in a model with no intercept, or none.
intercept_term <- function(design) {
  sums_to_one <- function(term) {
    all(term$dummies, lengths(lapply(design$variables[term$variables], `[[`, "levels")) > 0)
  }
  if (design$intercept) {
    return(integer())
  }
  utils::head(which(vapply(design$terms, sums_to_one, TRUE)), 1)
}

# Whether the model can shift its linear predictor: by an intercept, or by a factor in its place.
has_level <- function(design) design$intercept || length(intercept_term(design)) > 0
