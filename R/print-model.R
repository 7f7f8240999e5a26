#' Print and summarise a model
#'
#' `print()` shows the model and its estimates. `summary()` adds the priors and, for a sampled fit,
#' convergence: R-hat should be at most 1.01, and both effective sample sizes (ESS) at least 400.
#'
#' @param x,object A fit or submodel, or for `print()` its summary.
#' @param level A number between 0 and 1: the probability inside the interval.
#' @param digits A whole number of significant digits.
#' @param max_rows A whole number: the most parameters to print.
#' @param ... Must be empty for `summary()`; ignored by `print()`.
#' @return `summary()` gives a list whose `parameters` element is a data frame like that of
#'   [tidy()][parameters], with `rhat`, `ess_bulk` and `ess_tail` for a sampled fit.
#' @examples
#' fit <- bayes_glm(breaks ~ wool + tension, warpbreaks, family = "negbin")
#' fit
#' summary(fit)
#' @export
summary.bayesift_model <- function(object, level = 0.95, ...) {
  check_no_dots(...)
  check_model(object)
  priors <- describe_priors(object$priors, object$design)
  new_summary(object, level, sections = list(Priors = priors))
}

# `sections` is a named list of character vectors, printed after the table. A kind of model adds to
# it, and to the table's columns, in its own summary() method.
new_summary <- function(model, level, sections = list()) {
  structure(
    list(
      title = model_title(model),
      facts = model_facts(model),
      parameters = parameter_table(model, check_number(level, above = 0, below = 1)),
      level = level,
      sections = sections
    ),
    class = "bayesift_summary"
  )
}

model_facts <- function(model) {
  response <- model$design$response
  labels <- term_labels(model$design)
  formula <- if (length(labels) <= 30) {
    deparse1(formula(model), collapse = "")
  } else {
    paste(
      response$label,
      "~",
      paste(labels[1:5], collapse = " + "),
      "+",
      length(labels) - 5,
      "more"
    )
  }
  weight <- total_weight(model)
  dropped <- length(model$na.action)
  c(
    Formula = gsub(" +", " ", formula),
    Family = paste0(model$family$label, ", ", model$family$link, " link"),
    Models = if (!is.null(response$classes)) {
      sprintf('the probability that %s is "%s"', response$label, response$classes[2])
    },
    Prior = if (!is.null(default_horseshoe(model$priors))) {
      "a horseshoe by default, which pulls single effects toward zero; see summary()"
    },
    Rows = paste0(
      with_commas(nobs(model)),
      if (weight != nobs(model)) paste(", with weights that sum to", with_commas(weight)),
      if (dropped > 0) sprintf(" (%s more dropped for missing values)", with_commas(dropped))
    )
  )
}

#' @rdname summary.bayesift_model
#' @export
print.bayesift_model <- function(x, digits = 3, max_rows = 30, ...) {
  print(new_summary(check_model(x), 0.95), digits = digits, max_rows = max_rows)
  invisible(x)
}

#' @rdname summary.bayesift_model
#' @export
print.bayesift_summary <- function(x, digits = 3, max_rows = 100, ...) {
  writeLines(c(x$title, paste(format(paste0(names(x$facts), ":")), x$facts)))
  hidden <- nrow(x$parameters) - check_whole(max_rows)
  if (nrow(x$parameters) > 0) {
    writeLines("")
    shown <- utils::head(x$parameters, max_rows)
    print(
      format_parameters(shown, x$level, check_whole(digits, 1, 15)),
      quote = FALSE,
      right = TRUE
    )
  }
  if (hidden > 0) {
    writeLines(sprintf("... and %s more; tidy() lists them all.", with_commas(hidden)))
  }
  for (name in names(Filter(length, x$sections))) {
    lines <- strwrap(x$sections[[name]], getOption("width"), indent = 2, exdent = 4)
    writeLines(c("", paste0(name, ":"), lines))
  }
  invisible(x)
}

# Each number to its own significant digits, since coefficients differ widely in scale.
format_number <- function(x, digits = 3) vapply(x, format, "", digits = digits, scientific = 3)

format_parameters <- function(table, level, digits) {
  cells <- lapply(table[2:5], format_number, digits)
  names(cells) <- c("estimate", "sd", paste0(interval_percents(level), "%"))
  if (!is.null(table$rhat)) {
    cells$rhat <- sprintf("%.2f", table$rhat)
    cells[c("ess_bulk", "ess_tail")] <- lapply(
      table[c("ess_bulk", "ess_tail")],
      sprintf,
      fmt = "%.0f"
    )
  }
  `rownames<-`(do.call(cbind, cells), table$term)
}
