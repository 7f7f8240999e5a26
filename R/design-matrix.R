# Codes variables as columns and multiplies them into terms, naming the columns as glm() does.
# A frame has one entry for each variable: level codes for a factor, else numbers or a matrix.

# Adds `levels` and `contrasts` (NULL for treatment coding), or `suffixes` for numbers.
learn_coding <- function(variable, value) {
  if (is.matrix(value) && is.character(value)) {
    refuse("{.var {variable$label}} is a matrix of text.")
  }
  if (is.matrix(value) || !any(is.factor(value), is.character(value), is.logical(value))) {
    wide <- NCOL(value) > 1
    variable$suffixes <- if (wide) colnames(value) %||% as.character(seq_len(ncol(value))) else ""
    return(variable)
  }
  value <- as_observed_factor(value)
  variable$levels <- levels(value)
  variable$ordered <- is.ordered(value)
  check_limit(
    nlevels(value),
    "max_levels",
    sprintf("`%s` has %s levels", variable$label, with_commas(nlevels(value)))
  )
  scheme <- attr(value, "contrasts") %||% getOption("contrasts")[[1 + is.ordered(value)]]
  if (nlevels(value) > 1 && !identical(scheme, "contr.treatment")) {
    variable$contrasts <- tryCatch(stats::contrasts(value), error = function(error) {
      refuse("Can't make contrasts for {.var {variable$label}}.", parent = error)
    })
  }
  variable
}

as_observed_factor <- function(value) {
  if (is.logical(value)) {
    return(factor(value, c(FALSE, TRUE)))
  }
  if (!is.factor(value)) {
    return(factor(value))
  }
  if (all(tabulate(value, nlevels(value)) > 0)) value else droplevels(value)
}

frame_entry <- function(variable, value, data) {
  if (!is.null(variable$levels)) {
    return(level_codes(value, variable$levels, variable$label, data))
  }
  if (NCOL(value) > 1) matrix(as.double(value), nrow(value), ncol(value)) else as.double(value)
}

# A factor with one level keeps its one column, like any other constant.
column_suffixes <- function(variable, dummies) {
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

variable_columns <- function(variable, entry, dummies) {
  if (is.null(variable$levels)) {
    return(entry)
  }
  if (!dummies && !is.null(variable$contrasts)) {
    return(unname(variable$contrasts)[entry, , drop = FALSE])
  }
  width <- length(column_suffixes(variable, dummies))
  column <- entry - (length(variable$levels) - width)
  block <- matrix(0, length(entry), width)
  set <- which(column > 0)
  block[cbind(set, column[set])] <- 1
  block[is.na(entry), ] <- NA
  block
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
  Map(
    function(term, parts) {
      labels <- lapply(variables[term$variables], `[[`, "label")
      cross <- function(left, right) as.vector(outer(left, right, paste, sep = ":"))
      term$columns <- Reduce(cross, Map(paste0, labels, parts))
      term
    },
    terms,
    suffixes
  )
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

# A vector or matrix for each term. `cases` comes from model_cases() or stored_cases().
design_blocks <- function(design, cases) {
  check_cells(length(cases$offset), length(column_terms(design)), "The design")
  interact <- function(left, right) {
    left <- as.matrix(left)
    right <- as.matrix(right)
    left[, rep(seq_len(ncol(left)), ncol(right)), drop = FALSE] *
      right[, rep(seq_len(ncol(right)), each = ncol(left)), drop = FALSE]
  }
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
