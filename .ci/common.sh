# Shared by the steps, which run from the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

jobs=${JOBS:-$(nproc)}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Tracked and new files that match the patterns, less the generated ones.
project_files() {
  git ls-files --cached --others --exclude-standard -- "$@" | grep -v RcppExports
}

# Compiler flags that find the project's headers, and the libraries' without their warnings.
include_flags() {
  Rscript -e 'cat("-std=c++17 -Isrc", paste0("-isystem", c(R.home("include"),
    file.path(find.package(c("Rcpp", "RcppEigen")), "include"))))'
}

# The project without anything that was built in it.
copy_project() {
  mkdir -p "$1"
  git ls-files --cached --others --exclude-standard -z | xargs -0 cp --parents -t "$1"
}

# The package is installed three times over with the same flags, so it is compiled once.
use_compiler_cache() {
  echo "CXX17 = ccache g++" > "$scratch/Makevars"
  export R_MAKEVARS_USER=$scratch/Makevars CCACHE_NOHASHDIR=1 MAKEFLAGS=-j$jobs
}

# Installs the package, compiled with the flags given, the first being -fsanitize, in a
# library of its own.
install_instrumented() {
  use_compiler_cache
  echo "CXX17FLAGS = -O1 -g1 -fno-omit-frame-pointer $*" >> "$R_MAKEVARS_USER"
  echo "LDFLAGS += $1" >> "$R_MAKEVARS_USER"
  copy_project "$scratch/bayesift"
  mkdir "$scratch/library"
  R CMD INSTALL --no-docs --no-test-load -l "$scratch/library" "$scratch/bayesift" \
    > "$scratch/log" 2>&1 || { cat "$scratch/log"; return 1; }
  export R_LIBS=$scratch/library${R_LIBS:+:$R_LIBS}
}

# Runs an R script with a sanitizer's runtime loaded first, since R itself is not instrumented.
# The runtime must also find the C++ library at start-up, and needs a fixed address layout.
run_preloaded() {
  local runtime
  runtime="$(g++ -print-file-name="$1") $(g++ -print-file-name=libstdc++.so)"
  setarch -R R CMD env LD_PRELOAD="${runtime// /:}" "$(R RHOME)/bin/exec/R" \
    --no-echo --no-restore --file="$2" --args "${@:3}"
}
