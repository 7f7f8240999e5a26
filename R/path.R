# A path given by the user. Steps are a list of submodels as term indices, from size 0.

read_path <- function(path, kept, groups, design) {
  steps <- if (inherits(path, "bayesift_importance")) {
    importance_steps(path$variable, groups, design)
  } else if (is.list(path) && !is.data.frame(path)) {
    submodels <- lapply(path, find_terms, design, "path", groups)
    submodels[order(lengths(submodels))]
  } else {
    find_terms(path, design, "path", groups)
    if (anyDuplicated(path) > 0) {
      refuse("{.arg path} names {.val {unique(path[duplicated(path)])}} more than once.")
    }
    accumulate_terms(lapply(path, find_terms, design, "path", groups))
  }
  if (length(steps) == 0) {
    refuse("{.arg path} is empty.")
  }
  steps <- c(accumulate_terms(as.list(kept)), lapply(steps, union, x = kept))
  steps <- c(list(integer()), lapply(unname(steps), with_whole_groups, groups))
  steps <- steps[!duplicated(lapply(steps, sort))]
  for (terms in steps) {
    check_hierarchy(terms, design, "path")
  }
  steps
}

accumulate_terms <- function(additions) {
  lapply(seq_along(additions), function(size) unique(unlist(additions[seq_len(size)])))
}

with_whole_groups <- function(terms, groups) {
  union(terms, unlist(Filter(function(group) any(group %in% terms), groups), use.names = FALSE))
}

# A variable brings the term or group of its name, and every term that it completes: `hour` brings
# `poly(hour, 3)`, and later `weekday` brings `hour:weekday`.
importance_steps <- function(variables, groups, design) {
  columns <- term_columns(design)
  named <- !is.na(match_labels(variables, c(names(groups), term_labels(design))))
  known <- named | !is.na(match_labels(variables, unlist(columns)))
  find_terms(variables[!known], design, "path", groups)
  lapply(seq_along(variables), function(size) {
    so_far <- seq_len(size)
    terms <- find_terms(variables[so_far][named[so_far]], design, "path", groups)
    measured <- c(unlist(columns[terms]), variables[so_far], gsub("`", "", variables[so_far]))
    union(terms, which(vapply(columns, function(needed) all(needed %in% measured), TRUE)))
  })
}

# Names each step by what it changes.
name_steps <- function(steps, groups, design) {
  labels <- term_labels(design)
  labels[unlist(groups)] <- rep(names(groups), lengths(groups))
  changes <- vapply(
    seq_along(steps)[-1],
    function(i) {
      added <- unique(labels[setdiff(steps[[i]], steps[[i - 1]])])
      dropped <- unique(labels[setdiff(steps[[i - 1]], steps[[i]])])
      paste(c(paste(added, collapse = " + "), dropped), collapse = " - ")
    },
    ""
  )
  stats::setNames(steps, c(if (design$intercept) "(Intercept)" else "(none)", changes))
}

# The steps as the core takes them: each entry adds a term, or drops it if it is in.
path_entries <- function(steps) {
  changes <- Map(
    function(now, before) c(setdiff(now, before), setdiff(before, now)),
    steps,
    c(list(integer()), steps[-length(steps)])
  )
  list(entries = as.integer(unlist(changes)), ends = cumsum(lengths(changes)))
}
