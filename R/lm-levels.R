# Declared levels that first appear after a linear model was fitted. The design gains their columns,
# and the statistics are carried over to the new coding, so no old row is read again.

# The start of a shard of `rows`: its design has their level counts, and any level that they bring.
with_levels_of <- function(shard, rows) {
  open <- which(has_field(shard$design$variables, "declared"))
  variables <- shard$design$variables[open]
  counts <- Map(
    function(variable, value) {
      codes <- level_codes(value, variable$declared, variable$label, rows$data)
      level_counts(codes, length(variable$declared), rows$weights)
    },
    variables,
    stored_values(variables, rows)
  )
  present <- Map(function(v, n) v$declared %in% v$levels | n > 0, variables, counts)
  shard$statistics <- list(count = 0L)
  recode_part(shard, open, present, counts)
}

# Parts with the same levels wherever they declare the same ones.
with_common_levels <- function(parts) {
  open <- lapply(parts, function(part) which(has_field(part$design$variables, "declared")))
  for (i in unique(unlist(open))) {
    variables <- lapply(parts, function(part) part$design$variables[i][[1]])
    declared <- unique(lapply(variables, function(variable) variable$declared %||% variable$levels))
    if (length(declared) == 1) {
      present <- declared[[1]] %in% unlist(lapply(variables, `[[`, "levels"))
      widen <- function(part, variable) {
        counts <- numeric(length(present))
        counts[declared[[1]] %in% variable$levels] <- variable$counts
        recode_part(part, i, list(present), list(counts))
      }
      narrow <- lengths(lapply(variables, `[[`, "levels")) < sum(present)
      parts[narrow] <- Map(widen, parts[narrow], variables[narrow])
    }
  }
  parts
}

# The `first` design, with the level counts of both.
join_level_counts <- function(first, second) {
  for (i in which(has_field(first$variables, "declared"))) {
    added <- second$variables[[i]]$counts %||% 0
    first$variables[[i]]$counts <- first$variables[[i]]$counts + added
  }
  first
}

# `present` and `counts` have a value for each declared level of the variables at `indices`.
recode_part <- function(part, indices, present, counts) {
  old <- part$design
  new <- old
  new$variables[indices] <- Map(with_present_levels, old$variables[indices], present, counts)
  sizes <- function(design) lengths(lapply(design$variables[indices], `[[`, "levels"))
  changed <- indices[sizes(new) > sizes(old)]
  if (length(changed) > 0) {
    new$terms <- name_columns(new$terms, new$variables, new$intercept)
    part$stated_priors <- do.call(state_priors, c(part$prior_arguments, list(new, part$family)))
    if (part$statistics$count > 0) {
      part$statistics <- recode_statistics(part$statistics, old, new, changed)
    }
  }
  part$design <- new
  part
}

# On the old rows, each new column is a sum of multiples of the old ones and the constant.
recode_statistics <- function(statistics, old, new, changed) {
  term_of <- c(if (!old$intercept) 0L, column_terms(old), 0L)
  lower <- lower_order_terms(old)
  table <- rbind(statistics$origin, statistics$root)
  blocks <- lapply(seq_along(old$terms), function(i) {
    if (!any(old$terms[[i]]$variables %in% changed)) {
      return(table[, term_of == i, drop = FALSE])
    }
    terms <- sort(c(lower[[i]], i))
    map <- recoding_map(subset_design(old, terms), subset_design(new, terms), match(i, terms))
    # The root is of columns less their origin, from which a constant cancels.
    block <- table[, term_of %in% terms, drop = FALSE] %*% map[-1, , drop = FALSE]
    block[1, ] <- block[1, ] + map[1, ]
    block
  })
  table <- do.call(cbind, c(list(table[, 1]), blocks, list(table[, ncol(table)])))
  statistics$origin <- table[1, ]
  statistics$root <- qr.R(qr(table[-1, , drop = FALSE], tol = 0))
  statistics
}

# The `new` design's columns of one `term`, as multiples of a constant and the `old` one's columns.
# Terms are products of their variables, so it is enough that this holds for every combination of
# old levels, zeros and unit vectors.
recoding_map <- function(old, new, term) {
  sizes <- lapply(old$variables, function(variable) {
    seq_len(max(length(variable$levels), length(variable$suffixes) + 1))
  })
  grid <- expand.grid(sizes)
  columns_of <- function(design) {
    frame <- Map(
      function(was, variable, index) {
        if (is.null(was$levels)) {
          return(diag(max(index))[index, -1, drop = FALSE])
        }
        match(was$levels, variable$levels)[index]
      },
      old$variables,
      design$variables,
      grid
    )
    design_blocks(design, list(frame = frame, offset = numeric(nrow(grid))))
  }
  known <- qr(do.call(cbind, c(list(1), columns_of(old))))
  wanted <- as.matrix(columns_of(new)[[term]])
  if (max(abs(qr.resid(known, wanted))) > 1e-8) {
    refuse(
      "A new level changes what {.var {old$terms[[term]]$label}} means for the earlier rows.",
      i = "Add its lower-order terms to the formula, or fit all the rows at once."
    )
  }
  map <- qr.coef(known, wanted)
  replace(map, is.na(map) | abs(map) < 1e-12, 0)
}
