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
  for (name in union(used$variables, used$functions)) {
    value <- find_outside_namespaces(
      name,
      home,
      if (name %in% used$variables) "any" else "function"
    )
    if (!is.null(value)) {
      keep_value(name, value[[1]], kept, copies)
    }
  }
  copy
}

# A package's function is looked up there at each use, so that a saved fit holds no stale copy.
keep_value <- function(name, value, kept, copies) {
  home <- if (is.function(value)) environment(value)
  if (isNamespace(home) && name %in% getNamespaceExports(home) && identical(value, home[[name]])) {
    lookup <- call("::", as.name(getNamespaceName(home)), as.name(name))
    makeActiveBinding(name, rlang::new_function(NULL, lookup, baseenv()), kept)
  } else {
    kept[[name]] <- if (is.function(value)) self_contained(value, copies) else own_copy(value)
  }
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
