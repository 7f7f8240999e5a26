# Copies of users' functions that carry what they use and nothing else, so that a saved fit works in
# a new R process and does not drag along the frame it was made in.

self_contained <- function(fun, copies = new.env()) {
  home <- environment(fun)
  if (is.null(home) || isNamespace(home)) {
    return(fun)
  }
  known <- Find(function(pair) identical(pair$original, fun), copies$pairs)
  if (!is.null(known)) {
    return(known$copy)
  }
  top <- topenv(home)
  kept <- new.env(parent = if (isNamespace(top)) top else .BaseNamespaceEnv)
  copy <- utils::removeSource(fun)
  environment(copy) <- kept
  copies$pairs <- c(copies$pairs, list(list(original = fun, copy = copy)))

  used <- suppressWarnings(codetools::findGlobals(fun, merge = FALSE))
  modes <- rep(c("function", "any"), lengths(used[c("functions", "variables")]))
  names(modes) <- c(used$functions, used$variables)
  for (i in seq_along(modes)) {
    name <- names(modes)[i]
    value <- find_outside_namespaces(name, home, modes[[i]])
    if (!is.null(value)) {
      kept[[name]] <- if (is.function(value[[1]])) {
        self_contained(value[[1]], copies)
      } else {
        value[[1]]
      }
    }
  }
  copy
}

# The value in a list, or NULL if it is absent or comes from base R or the enclosing namespace.
find_outside_namespaces <- function(name, env, mode) {
  while (!isNamespace(env) && !identical(env, baseenv()) && !identical(env, emptyenv())) {
    if (exists(name, env, mode = mode, inherits = FALSE)) {
      return(tryCatch(list(get(name, env, mode = mode)), error = function(error) NULL))
    }
    env <- parent.env(env)
  }
  NULL
}

# An environment with what `expressions` need from `env`, other than the data's `columns`.
self_contained_env <- function(expressions, columns, env) {
  calls <- Filter(is.call, expressions)
  if (length(calls) == 0) {
    return(.BaseNamespaceEnv)
  }
  body <- as.call(c(as.name("{"), unname(calls)))
  columns <- intersect(columns, all.vars(body))
  arguments <- stats::setNames(vector("list", length(columns)), columns)
  environment(self_contained(rlang::new_function(arguments, body, env)))
}
