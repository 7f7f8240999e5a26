# Which terms of a design are of lower order than which.

# For each term, the other terms whose variables are all among its own.
lower_order_terms <- function(design) {
  sets <- lapply(design$terms, `[[`, "variables")
  having <- split(
    rep(seq_along(sets), lengths(sets)),
    factor(unlist(sets), seq_along(design$variables))
  )
  sizes <- lengths(sets)
  lapply(sets, function(set) {
    if (length(set) == 1) {
      return(integer())
    }
    runs <- rle(sort(unlist(having[set], use.names = FALSE)))
    runs$values[runs$lengths == sizes[runs$values] & runs$lengths < length(set)]
  })
}
