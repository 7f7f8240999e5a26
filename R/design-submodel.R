# How the terms of a scope are coded, so that a submodel is what its own formula means and can use
# every row of the reference.

# A search joins any of the terms, so each gets the columns that it would have with nothing but its
# lower-order terms. Two factors may then share a direction, which changes no prediction.
code_terms_apart <- function(design, lower = lower_order_terms(design)) {
  recode_terms(design, function(i) lower[[i]], design$intercept)
}

# The scope of only the `terms` at these indices, coded as glm() would code a formula of them.
submodel_scope <- function(scope, terms) {
  design <- code_missing_values(subset_design(scope$design, sort(terms)), scope$rows)
  design <- recode_terms(design, function(i) seq_len(i - 1), TRUE)
  design$terms <- name_columns(design$terms, design$variables, design$intercept)
  scope$design <- design
  scope
}

# A factor takes contrasts if the rest of its term is within one of the terms `beside(i)`, or is
# nothing and the model has a `constant`. Otherwise it takes a column for every level.
recode_terms <- function(design, beside, constant) {
  sets <- lapply(design$terms, `[[`, "variables")
  is_factor <- has_field(design$variables, "levels")
  for (i in unique(rep(seq_along(sets), lengths(sets))[is_factor[unlist(sets)]])) {
    for (j in which(is_factor[sets[[i]]])) {
      rest <- sets[[i]][-j]
      holds_rest <- function(set) all(rest %in% set)
      spanned <- if (length(rest) == 0) constant else any(vapply(sets[beside(i)], holds_rest, TRUE))
      design$terms[[i]]$dummies[j] <- !spanned
    }
  }
  design
}

# Gives each variable that is missing in some of the `rows` a `fill`. A missing value then takes the
# variable's average columns, and a column of its own says that it was missing.
code_missing_values <- function(design, rows) {
  values <- stored_values(design$variables, rows)
  for (i in which(vapply(values, anyNA, TRUE))) {
    variable <- design$variables[[i]]
    entry <- frame_entry(variable, values[[i]], rows$data)
    known <- which(!is_missing_row(entry))
    weights <- rows$weights[known]
    if (is.null(variable$levels)) {
      totals <- colSums(as.matrix(take(entry, known)) * weights)
      variable$fill <- if (length(known) > 0) totals / sum(weights) else totals
    } else {
      variable$counts <- level_counts(entry[known], length(variable$levels), weights)
    }
    variable$flags_missing <- TRUE
    design$variables[[i]] <- variable
  }
  design
}
