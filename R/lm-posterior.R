# From rows and resolved priors to the core's exact posterior.
#
# Statistics are list(origin, root, weight, count). The columns of `origin` and `root` are a
# constant, the design's other columns, and the response less the offset.

row_statistics <- function(design, rows, cores) {
  blocks <- c(design_blocks(design, stored_cases(design, rows)), list(rows$y - rows$offset))
  statistics <- cpp_lm_statistics(blocks, rows$weights, new_executor(cores, "Fitting"))
  if (!all(is.finite(statistics$root))) {
    refuse("The data hold numbers too large to square.", i = "Change their units.")
  }
  c(statistics, count = length(rows$y))
}

# Where the design's columns are in the statistics.
root_columns <- function(design) seq_along(column_terms(design)) + !design$intercept

# The root's first row holds the means of its columns, and the rest their spread.
column_moments <- function(statistics, columns) {
  root <- statistics$root
  list(
    mean = (statistics$origin + root[1, ] / root[1, 1])[columns],
    sd = sqrt(colSums(root[-1, columns, drop = FALSE]^2) / statistics$weight)
  )
}

exact_kinds <- c("normal", "multinormal", "flat", "conjugate")

has_exact_posterior <- function(priors) all(prior_kinds(priors$coefficients) %in% exact_kinds)

check_exact_priors <- function(priors) {
  others <- setdiff(prior_kinds(priors$coefficients), exact_kinds)
  if (length(others) > 0) {
    refuse(
      "A {others} prior on a coefficient has no exact posterior.",
      i = "Use {.fn bayes_glm}, which takes any prior."
    )
  }
  priors
}

# The coefficients' priors as the core's NormalPrior. The widest block of independent slopes is its
# `diagonal`; every other statement is a row.
normal_prior_rows <- function(priors, design) {
  blocks <- priors$coefficients[prior_kinds(priors$coefficients) != "flat"]
  size <- length(column_names(design))
  parts <- lapply(blocks, function(block) {
    values <- lapply(block$prior$parameters, rep_len, length(block$columns))
    list(
      columns = block$columns,
      mean = values$mean,
      sd = values$sd %||% if (is.null(block$prior$cov)) sqrt(values$variance),
      scaled = block$prior$kind == "conjugate",
      cov = block$prior$cov,
      centre = block$centre
    )
  })
  parts <- unlist(lapply(parts, split_by_links, priors$scales$links), recursive = FALSE)
  scaled <- vapply(parts, `[[`, TRUE, "scaled")
  independent <- vapply(parts, function(part) is.null(part$cov) && is.null(part$links), TRUE) &
    !vapply(parts, function(part) design$intercept && 1 %in% part$columns, TRUE)
  widths <- independent * lengths(lapply(parts, `[[`, "columns"))
  scale_diagonal <- sum(widths[scaled]) > sum(widths[!scaled])
  diagonal <- independent & scaled == scale_diagonal
  gather <- function(parts, name) as.double(unlist(lapply(parts, `[[`, name)))
  dense <- lapply(parts[!diagonal], as_prior_rows, size)
  list(
    rows = do.call(rbind, c(list(matrix(0, 0, size)), lapply(dense, `[[`, "rows"))),
    mean = gather(dense, "mean"),
    sd = gather(dense, "sd"),
    scaled = gather(dense, "scaled"),
    diagonal = list(
      columns = gather(parts[diagonal], "columns"),
      mean = gather(parts[diagonal], "mean"),
      sd = gather(parts[diagonal], "sd"),
      scaled = scale_diagonal
    )
  )
}

# A freed column's coefficient is the printed one plus multiples of those that were freed of it.
split_by_links <- function(part, links) {
  linked <- part$columns %in% links$parent
  if (!any(linked)) {
    return(list(part))
  }
  piece <- function(chosen, ...) {
    each <- c("columns", "mean", "sd")
    c(replace(part, each, lapply(part[each], `[`, chosen)), list(...))
  }
  list(piece(linked, links = links_within(links, part$columns)), piece(!linked))
}

# With cov = L D^2 L' and L unit triangular, the rows of L^-1 are independent, with sd D.
as_prior_rows <- function(part, size) {
  count <- length(part$columns)
  rows <- matrix(0, count, size)
  rows[, part$columns] <- diag(count)
  if (!is.null(part$centre)) {
    rows[1, ] <- part$centre
  } else if (!is.null(part$links)) {
    rows[cbind(match(part$links$parent, part$columns), part$links$column)] <- part$links$multiple
  } else if (!is.null(part$cov)) {
    upper <- chol(part$cov)
    part$sd <- diag(upper)
    rows <- backsolve(upper / part$sd, rows, transpose = TRUE)
    part$mean <- drop(rows[, part$columns, drop = FALSE] %*% part$mean)
  }
  list(rows = rows, mean = part$mean, sd = part$sd, scaled = rep(part$scaled, count))
}

solve_posterior <- function(statistics, design, priors) {
  prior <- normal_prior_rows(priors, design)
  tryCatch(
    cpp_lm_solve(statistics, design$intercept, prior, scalar_priors(priors$aux$sigma)),
    `std::domain_error` = function(error) refuse("{conditionMessage(error)}")
  )
}

# `model` needs only `posterior` and `priors`.
posterior_input <- function(model) {
  sigma <- model$priors$aux$sigma
  if (!is.list(model$posterior) || !is.numeric(sigma) && !is_prior(sigma)) {
    refuse_damaged("posterior")
  }
  c(model$posterior, list(noise = scalar_priors(sigma)))
}

posterior_draws <- function(model, count, seed, cores) {
  names <- parameter_names(column_names(model$design), list(aux = "sigma"))
  check_cells(count, length(names), "The draws")
  draws <- cpp_lm_draws(posterior_input(model), count, seed, new_executor(cores, "Drawing"))
  dimnames(draws) <- list(NULL, names)
  draws
}

# Independent draws of the coefficients and sigma, for priors that pass has_exact_posterior().
exact_draws <- function(design, rows, priors, count, seed, cores = 1) {
  statistics <- row_statistics(design, rows, cores)
  check_identified(statistics, design, priors)
  posterior <- solve_posterior(statistics, design, priors)
  posterior_draws(list(design = design, priors = priors, posterior = posterior), count, seed, cores)
}
