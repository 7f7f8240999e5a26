# Codes variables as columns and multiplies them into terms, naming the columns as glm() does.
# A frame has one entry for each variable: level codes for a factor, else numbers or a matrix.

# Adds `levels` and `contrasts` (NULL for treatment coding), or `suffixes` for numbers.
learn_coding <- function(variable, value, weights) {
  if (is.matrix(value) && is.character(value)) {
    refuse("{.var {variable$label}} is a matrix of text.")
  }
  if (is.matrix(value) || !any(is.factor(value), is.character(value), is.logical(value))) {
    wide <- NCOL(value) > 1
    variable$suffixes <- if (wide) colnames(value) %||% as.character(seq_len(ncol(value))) else ""
    return(variable)
  }
  is_flag <- is.logical(value)
  value <- if (is_flag) factor(value, c(FALSE, TRUE)) else as_declared_factor(value, variable)
  variable$ordered <- is.ordered(value)
  present <- tabulate(value, nlevels(value)) > 0 | is_flag
  variable$declared <- levels(value)
  variable$schemes <- list(
    own = attr(value, "contrasts"),
    default = getOption("contrasts")[[1 + is.ordered(value)]]
  )
  with_present_levels(variable, present, level_counts(value, nlevels(value), weights))
}

# `present` and `counts` have a value for each declared level.
with_present_levels <- function(variable, present, counts) {
  variable <- code_levels(variable, variable$declared[present])
  if (all(present)) {
    variable[c("declared", "schemes", "counts")] <- NULL
  } else {
    variable$counts <- counts[present]
  }
  variable
}

# R's polynomial contrasts stop here, so an ordered factor with more levels is coded as unordered.
most_polynomial_levels <- 95

# The factor's own contrasts may be a matrix, which fits only if no level is absent.
code_levels <- function(variable, levels) {
  count <- length(levels)
  check_limit(
    count,
    "max_levels",
    sprintf("`%s` has %s levels", variable$label, with_commas(count))
  )
  own <- variable$schemes$own
  scheme <- if (is.character(own) || identical(nrow(own), count)) own else variable$schemes$default
  plain <- count <= 1 ||
    identical(scheme, "contr.treatment") ||
    identical(scheme, "contr.poly") && count > most_polynomial_levels
  variable$levels <- levels
  variable$contrasts <- if (!plain) {
    empty <- structure(integer(), levels = levels, class = "factor", contrasts = scheme)
    tryCatch(stats::contrasts(empty), error = function(error) {
      refuse("Can't make contrasts for {.var {variable$label}}.", parent = error)
    })
  }
  variable
}

# `factor(g)` drops the levels of `g` that no row has, but `g` still declares them.
as_declared_factor <- function(value, variable) {
  value <- as.factor(value)
  declared <- if (length(variable$prototypes) == 1) levels(variable$prototypes[[1]])
  dropped <- setdiff(declared, levels(value))
  if (length(dropped) > 0 && all(levels(value) %in% declared)) {
    in_order <- !is.unsorted(match(levels(value), declared))
    value <- factor(value, if (in_order) declared else c(levels(value), dropped))
  }
  value
}

level_counts <- function(codes, size, weights) {
  groups <- structure(as.integer(codes), levels = as.character(seq_len(size)), class = "factor")
  vapply(split(weights, groups), sum, 0, USE.NAMES = FALSE)
}

frame_entry <- function(variable, value, data) {
  if (!is.null(variable$levels)) {
    return(level_codes(value, c(variable$levels, absent_levels(variable)), variable$label, data))
  }
  if (NCOL(value) > 1) matrix(as.double(value), nrow(value), ncol(value)) else as.double(value)
}

# See code_missing_values().
takes_missing <- function(variable) isTRUE(variable$flags_missing)

column_suffixes <- function(variable, dummies) {
  c(value_suffixes(variable, dummies), if (takes_missing(variable)) "_missing")
}

# A factor with one level keeps its one column, like any other constant.
value_suffixes <- function(variable, dummies) {
  if (is.null(variable$levels)) {
    return(variable$suffixes)
  }
  if (dummies || length(variable$levels) == 1) {
    return(variable$levels)
  }
  if (is.null(variable$contrasts)) {
    return(variable$levels[-1])
  }
  colnames(variable$contrasts) %||% as.character(seq_len(ncol(variable$contrasts)))
}

# An absent level, and a missing value if the variable takes them, gets the average of the columns.
variable_columns <- function(variable, entry, dummies) {
  if (is.null(variable$levels) && is.null(variable$fill)) {
    return(entry)
  }
  missing <- if (takes_missing(variable)) is_missing_row(entry)
  if (is.null(variable$levels)) {
    block <- as.matrix(entry)
    block[missing, ] <- rep(variable$fill, each = sum(missing))
  } else if (is.null(variable$counts)) {
    block <- level_columns(variable, entry, dummies)
  } else {
    averaged <- which(entry > length(variable$levels) | missing %||% FALSE)
    block <- level_columns(variable, replace(entry, averaged, 1L), dummies)
    block[averaged, ] <- rep(average_level(variable, dummies), each = length(averaged))
  }
  if (is.null(missing)) block else cbind(block, missing, deparse.level = 0)
}

level_columns <- function(variable, codes, dummies) {
  if (!dummies && !is.null(variable$contrasts)) {
    return(unname(variable$contrasts)[codes, , drop = FALSE])
  }
  width <- length(value_suffixes(variable, dummies))
  column <- codes - (length(variable$levels) - width)
  block <- matrix(0, length(codes), width)
  set <- which(column > 0)
  block[cbind(set, column[set])] <- 1
  block[is.na(codes), ] <- NA
  block
}

average_level <- function(variable, dummies) {
  shares <- variable$counts / max(sum(variable$counts), .Machine$double.xmin)
  if (!dummies && !is.null(variable$contrasts)) {
    return(drop(shares %*% variable$contrasts))
  }
  utils::tail(shares, length(value_suffixes(variable, dummies)))
}

# Gives each term its `columns`, the names of its coefficients.
name_columns <- function(terms, variables, intercept) {
  if (!intercept) {
    terms <- absorb_intercept(terms, variables)
  }
  suffixes <- lapply(terms, function(term) {
    Map(column_suffixes, variables[term$variables], term$dummies)
  })
  total <- sum(vapply(suffixes, function(parts) prod(lengths(parts)), 0))
  check_limit(total, "max_columns", sprintf("The design needs %s columns", with_commas(total)))
  terms <- Map(
    function(term, parts) {
      labels <- lapply(variables[term$variables], `[[`, "label")
      cross <- function(left, right) as.vector(outer(left, right, paste, sep = ":"))
      term$columns <- Reduce(cross, Map(paste0, labels, parts))
      term
    },
    terms,
    suffixes
  )
  distinguish_columns(terms)
}

# Level 2 of `q` and the variable `q2` both make a column "q2". The variable keeps the name, and the
# other column becomes "q2.1", which its term records as `renamed`.
distinguish_columns <- function(terms) {
  columns <- lapply(terms, `[[`, "columns")
  names <- unlist(columns)
  term_of <- rep(seq_along(terms), lengths(columns))
  distinct <- names
  if (anyDuplicated(names) > 0) {
    first <- order(names != vapply(terms, `[[`, "", "label")[term_of])
    distinct[first] <- make.unique(names[first])
  }
  for (i in union(term_of[distinct != names], which(has_field(terms, "renamed")))) {
    own <- term_of == i
    terms[[i]]$columns <- distinct[own]
    terms[[i]]$renamed <- stats::setNames(distinct, names)[own & distinct != names]
  }
  terms
}

# With no intercept, the first factor takes its place by keeping every level.
absorb_intercept <- function(terms, variables) {
  for (i in seq_along(terms)) {
    is_factor <- !vapply(variables[terms[[i]]$variables], function(v) is.null(v$levels), TRUE)
    if (any(is_factor)) {
      terms[[i]]$dummies[which(is_factor)[1]] <- TRUE
      break
    }
  }
  terms
}

column_names <- function(design) {
  c(character(), if (design$intercept) "(Intercept)", unlist(lapply(design$terms, `[[`, "columns")))
}

# The index of each column's term; 0 for the intercept.
column_terms <- function(design) {
  widths <- lengths(lapply(design$terms, `[[`, "columns"))
  c(if (design$intercept) 0L, rep(seq_along(widths), widths))
}

# Every product of a column of `left` with one of `right`; those of `left` vary fastest.
interact <- function(left, right) {
  left <- as.matrix(left)
  right <- as.matrix(right)
  left[, rep(seq_len(ncol(left)), ncol(right)), drop = FALSE] *
    right[, rep(seq_len(ncol(right)), each = ncol(left)), drop = FALSE]
}

# The columns of each term.
columns_by_term <- function(design) {
  term_of <- column_terms(design)
  unname(split(seq_along(term_of), factor(term_of, seq_along(design$terms))))
}

# How many columns each of a term's variables brings. The first variable's change fastest.
variable_widths <- function(term, design) {
  lengths(Map(column_suffixes, design$variables[term$variables], term$dummies))
}

# A vector or matrix for each term. `cases` comes from model_cases() or stored_cases().
design_blocks <- function(design, cases) {
  check_cells(length(cases$offset), length(column_terms(design)), "The design")
  lapply(design$terms, function(term) {
    used <- term$variables
    Reduce(interact, Map(variable_columns, design$variables[used], cases$frame[used], term$dummies))
  })
}

design_matrix <- function(design, cases) {
  names <- column_names(design)
  size <- length(cases$offset)
  blocks <- c(list(rep(1, size * design$intercept)), design_blocks(design, cases))
  x <- unlist(blocks, use.names = FALSE)
  dim(x) <- c(size, length(names))
  dimnames(x) <- list(NULL, names)
  x
}
