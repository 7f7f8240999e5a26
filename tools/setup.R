# Installs the package from this checkout, and whatever it lacks, into .library/, so that no
# administrator's rights are needed and the user's own library stays as it is.

# The version that each named package must reach; "0" if any will do.
requirements <- function(fields) {
  listed <- stats::na.omit(c(read.dcf("DESCRIPTION", fields)))
  entries <- trimws(unlist(strsplit(listed, ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>=\\s*|\\)", "", entries), "0")
  stats::setNames(versions, sub("\\s*\\(.*", "", entries))
}

# The names whose installed version is absent or below the one given.
falling_short <- function(versions) {
  suffices <- function(name, version) {
    tryCatch(utils::packageVersion(name) >= version, error = function(error) FALSE)
  }
  names(versions)[!as.logical(Map(suffices, names(versions), versions))]
}

cran_mirror <- function() {
  repos <- getOption("repos")
  unset <- repos == "@CRAN@"
  if (length(repos) == 0 || any(unset)) {
    repos <- c(repos[!unset], CRAN = utils::getCRANmirrors(local.only = TRUE)$URL[1])
  }
  repos
}

# Current CRAN packages are tested only against one another, and an old system copy of something
# they need can break them. So with `refresh`, all that the missing ones need is brought up to date
# too; without it, only what they say is too old.
install_missing <- function(needed, library, cores, refresh = TRUE) {
  missing <- falling_short(needed)
  if (length(missing) == 0) {
    return()
  }
  repos <- cran_mirror()
  available <- utils::available.packages(repos = repos)
  closure <- union(
    missing,
    if (refresh) unlist(tools::package_dependencies(missing, available, recursive = TRUE))
  )
  with_r <- rownames(utils::installed.packages(priority = "high"))
  closure <- intersect(setdiff(closure, with_r), rownames(available))
  outdated <- falling_short(stats::setNames(available[closure, "Version"], closure))
  if (length(outdated) > 0) {
    message("Installing into ", library, ": ", toString(outdated))
    # testthat needs fs, which otherwise wants a system library.
    Sys.setenv(USE_BUNDLED_LIBUV = "1")
    utils::install.packages(outdated, library, repos, available = available, Ncpus = cores)
  }
  missing <- falling_short(needed)
  if (length(missing) > 0) {
    stop("Could not install ", toString(missing), " from ", toString(repos), call. = FALSE)
  }
}

# Puts a library under .library/ first on the search path, here and in child processes.
use_library <- function(...) {
  version <- paste0(R.version$platform, "-", getRversion()[, 1:2])
  library <- file.path(getwd(), ".library", ..., version)
  dir.create(library, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(library, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  library
}

build_cores <- function() min(max(parallel::detectCores(), 1, na.rm = TRUE), 8)

# The peers bring newer versions of other packages, so they have a library of their own. Rcpp must
# stay the one that the system's Stan was built with.
set_up_peers <- function() {
  library <- use_library("peers")
  install_missing(requirements("Config/Needs/peers"), library, build_cores(), refresh = FALSE)
}

# Call it from the project's root. `suggested` names the suggested packages that are needed too.
set_up <- function(suggested = character()) {
  library <- use_library()
  cores <- build_cores()
  needed <- c(requirements(c("Imports", "LinkingTo")), requirements("Suggests")[suggested])
  install_missing(needed, library, cores)

  message("Building bayesift. The first time, this takes a few minutes.")
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
    Sys.setenv(MAKEFLAGS = paste0("-j", cores))
  }
  log <- tempfile()
  arguments <- c("CMD", "INSTALL", "-l", shQuote(library), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    writeLines(readLines(log))
    stop("Could not build bayesift.", call. = FALSE)
  }
}
