# Times the installed bayesift beside its peers, one core each, and prints the ratios.
#
#   Rscript bench/run.R            every area
#   Rscript bench/run.R glm bart   the named files of bench/areas/
#
# Peers: rstanarm, projpred, dbarts and mlbench. BAYESIFT_TEST_DATA names a folder that holds
# body_fat.csv; without it, those workloads are skipped. BAYESIFT_BENCH_WIDE=1 adds the slow
# workloads with 2,000 columns. BAYESIFT_BENCH_PEERS names a folder that keeps the slow peers'
# results, so that a second run, as with BAYESIFT_SIMD=baseline, need not repeat them.

library(bayesift)
options(mc.cores = 1, width = 150)

# Runs `run()` up to `times` times. Returns the last value and the median of the seconds taken.
timed <- function(run, times = 1) {
  seconds <- numeric(times)
  for (i in seq_len(times)) {
    invisible(gc())
    start <- Sys.time()
    value <- suppressWarnings(suppressMessages(run()))
    seconds[i] <- as.double(Sys.time() - start, units = "secs")
  }
  list(value = value, seconds = stats::median(seconds))
}

# Evaluates a peer's `code`, or takes its result from an earlier run's folder if there is one.
peer_result <- function(code) {
  folder <- Sys.getenv("BAYESIFT_BENCH_PEERS", tempdir())
  progress$peers <- progress$peers + 1
  path <- file.path(folder, sprintf("%s-%d.rds", progress$area, progress$peers))
  if (!file.exists(path)) {
    saveRDS(code, path, compress = FALSE)
  }
  readRDS(path)
}
progress <- new.env()

# Prints one row of the table. For a `rate`, such as ESS a second, more is better.
report <- function(workload, unit, ours, peer, floor, aim, accuracy = "", rate = FALSE) {
  ratio <- if (rate) ours / peer else peer / ours
  verdict <- c("BELOW FLOOR", "floor", "aim")[1 + (ratio >= floor) + (ratio >= aim)]
  cells <- c(
    workload,
    unit,
    format(signif(ours, 3), big.mark = ","),
    format(signif(peer, 3), big.mark = ","),
    paste0(format(signif(ratio, 3), big.mark = ","), "x"),
    sprintf("%gx / %gx", floor, aim),
    verdict,
    accuracy
  )
  cat("|", paste(cells, collapse = " | "), "|\n")
}

# NULL if the file is not there.
outside_data <- function(name) {
  path <- file.path(Sys.getenv("BAYESIFT_TEST_DATA"), name)
  if (file.exists(path)) utils::read.csv(path)
}

areas <- commandArgs(trailingOnly = TRUE)
if (length(areas) == 0) {
  areas <- sub("[.]R$", "", list.files("bench/areas"))
}
cat("Kernels:", bayesift:::cpp_kernel_level(), "\n\n")
cat("| workload | unit | bayesift | peer | ratio | floor / aim | reached | accuracy |\n")
cat("|---|---|---|---|---|---|---|---|\n")
for (area in areas) {
  list2env(list(area = area, peers = 0), progress)
  source(file.path("bench/areas", paste0(area, ".R")), local = new.env())
}
