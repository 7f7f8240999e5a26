#' Size limits
#'
#' Input past these limits is refused before any work starts, with the size that it would need.
#'
#' | what | limit | option |
#' |---|---|---|
#' | Levels of one factor | 10,000 | `bayesift.max_levels` |
#' | Columns of a design | 10,000 | `bayesift.max_columns` |
#' | Cells of one matrix | 500 million (4 GB) | `bayesift.max_cells` |
#'
#' The last covers a design (rows by columns), a fit's draws (draws by parameters) and the results
#' of [predict_draws()] and [log_density()] (draws by rows). [predict()], `loo()` and
#' [select_terms()] work through the rows in blocks, so draws by rows does not limit them.
#' Set an option to move its limit. [bayes_bart()] also has a fixed limit of 255 levels a factor.
#'
#' @examples
#' fit <- bayes_glm(mpg ~ wt, mtcars)
#' old <- options(bayesift.max_cells = 1e5)
#' try(predict_draws(fit))
#' options(old)
#' @name bayesift-limits
NULL

limits <- c(max_levels = 1e4, max_columns = 1e4, max_cells = 5e8)

# `need` starts the sentence, as in "The design needs 12,000 columns".
check_limit <- function(size, limit, need, hint = NULL) {
  option <- paste0("bayesift.", limit)
  allowed <- getOption(option, limits[[limit]])
  if (size > allowed) {
    refuse(
      "{need}, past the limit of {with_commas(allowed)}.",
      i = if (!is.null(hint)) "{hint}",
      i = "The option {.code {option}} moves the limit."
    )
  }
}

check_cells <- function(rows, columns, what, hint = NULL) {
  cells <- as.double(rows) * columns
  check_limit(
    cells,
    "max_cells",
    sprintf(
      "%s would need %s by %s = %s numbers (%.1f GB)",
      what,
      with_commas(rows),
      with_commas(columns),
      with_commas(cells),
      cells * 8e-9
    ),
    hint
  )
}
