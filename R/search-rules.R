# What a search may do. It adds one unit at a time: a term, or a group of terms.

# A named list of term indices.
read_groups <- function(groups, design) {
  if (length(groups) == 0) {
    return(list())
  }
  if (!is.list(groups) || !rlang::is_named(groups) || anyDuplicated(names(groups)) > 0) {
    refuse("{.arg groups} must be a list with a different name for each group.")
  }
  members <- lapply(groups, find_terms, design, "groups")
  labels <- term_labels(design)
  all <- unlist(members, use.names = FALSE)
  if (any(lengths(members) == 0)) {
    refuse("{.arg groups} has no terms in {.val {names(members)[lengths(members) == 0]}}.")
  }
  if (anyDuplicated(all) > 0) {
    refuse(
      "{.arg groups} overlap: more than one has {.val {labels[unique(all[duplicated(all)])]}}."
    )
  }
  taken <- intersect(names(groups), labels[-all])
  if (length(taken) > 0) {
    refuse("{.arg groups} uses the name {.val {taken}}, which belongs to a term outside it.")
  }
  members
}

# The same, with a unit for each term outside the groups, in the order of the design.
new_units <- function(groups, design) {
  alone <- setdiff(seq_along(design$terms), unlist(groups))
  units <- c(groups, stats::setNames(as.list(alone), term_labels(design)[alone]))
  units[order(vapply(units, min, 0L))]
}

# A cost for each column of the data that a term needs, or NULL.
read_costs <- function(cost, design) {
  if (is.null(cost)) {
    return(NULL)
  }
  cost <- if (is.list(cost) && all(lengths(cost) == 1)) unlist(cost) else cost
  if (!is.numeric(cost) || !rlang::is_named(cost) || anyDuplicated(names(cost)) > 0) {
    refuse("{.arg cost} must be numbers, each named by a different variable.")
  }
  bad <- !is.finite(cost) | cost < 0
  if (any(bad)) {
    refuse(
      "{.arg cost} can't be negative, missing or infinite, as it is for {.var {names(cost)[bad]}}."
    )
  }
  columns <- raw_columns(design$variables)
  positions <- match_labels(names(cost), columns)
  if (anyNA(positions)) {
    refuse(
      "{.arg cost} names {.var {names(cost)[is.na(positions)]}}, which no term in scope uses.",
      i = "The variables are {.var {columns}}."
    )
  }
  stats::setNames(replace(rep(1, length(columns)), positions, cost), columns)
}

# The rules as the core takes them, less their size.
search_rules <- function(units, kept, costs, design) {
  unit_of <- integer(length(design$terms))
  unit_of[unlist(units)] <- rep(seq_along(units), lengths(units))
  lower <- lower_order_terms(design)
  lower[kept] <- lapply(lower[kept], intersect, kept)
  needs <- lapply(seq_along(units), function(i) setdiff(unit_of[unlist(lower[units[[i]]])], i))
  check_reachable(needs, names(units))
  forced <- unique(unit_of[kept])
  check_hierarchy(unlist(units[forced]), design, "keep", always = TRUE)
  columns <- if (!is.null(costs)) term_columns(design)
  list(
    forced = entry_order(needs, forced),
    needs = all_needs(needs),
    variables = lapply(units, function(terms) match(unique(unlist(columns[terms])), names(costs))),
    costs = as.double(costs),
    least_price = 1e-3 * if (any(costs > 0)) min(costs[costs > 0]) else 1
  )
}

# With the needs of each need, which a group can bring.
all_needs <- function(needs) {
  for (unit in intersect(entry_order(needs, seq_along(needs)), which(lengths(needs) > 0))) {
    needs[[unit]] <- sort(union(needs[[unit]], unlist(needs[needs[[unit]]])))
  }
  needs
}

# `units`, each moved after those it needs. Any that can never enter are left out.
entry_order <- function(needs, units) {
  entered <- integer()
  repeat {
    waiting <- setdiff(units, entered)
    ready <- waiting[vapply(needs[waiting], function(need) all(need %in% entered), TRUE)]
    if (length(ready) == 0) {
      return(entered)
    }
    entered <- c(entered, ready)
  }
}

check_reachable <- function(needs, labels) {
  stuck <- setdiff(seq_along(needs), entry_order(needs, seq_along(needs)))
  if (length(stuck) > 0) {
    refuse(
      "{.val {labels[stuck]}} can never enter: these {.arg groups} each wait for another's
       lower-order terms."
    )
  }
}
