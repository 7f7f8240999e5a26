# Judges a GLM's run (see glm-sampler.R), and puts that in words.

# A run is good only at these bars (Vehtari and others 2021), however few draws were asked for.
good_rhat <- 1.01
good_size <- 400

# A short run can't reach them, so it is mended, and warned of, only below what its length allows.
enough_draws <- function(total) min(good_size, total / 10)
worst_rhat <- function(total) min(1 + (good_rhat - 1) * good_size / enough_draws(total), 1.05)

# For each parameter, whether it is held at a number.
fixed_parameters <- function(priors, coefficients) {
  c(logical(coefficients), !vapply(priors$aux, is_prior, TRUE, USE.NAMES = FALSE))
}

# As convergence(), with the column `fixed`.
sampled_checks <- function(draws, chains, fixed, cores) {
  `$<-`(convergence(draws, chains, cores), "fixed", fixed)
}

smallest_size <- function(checks) min(checks$ess_bulk, checks$ess_tail, Inf, na.rm = TRUE)

# Phrases for what is wrong with a run. With `mendable`, only what a further run could mend.
run_shortfalls <- function(run, mendable = FALSE) {
  total <- nrow(run$draws)
  checks <- run$checks[!run$checks$fixed, ]
  divergences <- run$sampler$divergences
  rhat <- max(checks$rhat, 1, na.rm = TRUE)
  size <- smallest_size(checks)
  c(
    if (divergences > 0) fill_in("{divergences} transition{?s} diverged"),
    if (anyNA(checks) && !mendable) "R-hat or an effective sample size can't be computed",
    if (rhat > worst_rhat(total)) paste("R-hat reaches", format_number(rhat, 4)),
    if (size < enough_draws(total)) sprintf("the effective sample size falls to %.0f", size),
    mode_shortfalls(run$sampler$modes, total, mendable)
  )
}

# A mode's share of the draws is about as precise as a proportion of the switches is.
mode_shortfalls <- function(modes, total, mendable) {
  if (length(modes$masses) <= 1) {
    return(NULL)
  }
  lighter <- max(1 - modes$masses[1], modes$lighter_visits)
  needed <- enough_draws(total) * min(lighter, 0.25)
  c(
    if (lighter > 0.01 && modes$switches < needed) {
      fill_in("the chains changed modes only {modes$switches} time{?s}, too few to weigh them")
    },
    if (!modes$complete && !mendable) "the posterior has more modes than could be followed"
  )
}

describe_attempt <- function(sampler, faults, continued) {
  if (!is.null(sampler)) {
    fate <- if (continued) "was lengthened" else "was set aside"
    tuning <- if (startsWith(sampler$method, "NUTS")) {
      paste(" at acceptance", format_number(sampler$acceptance, 4))
    }
    paste0(sampler$method, tuning, describe_thinning(sampler), fill_in(" {fate}: {faults}."))
  }
}

describe_thinning <- function(sampler) if (sampler$thin > 1) paste(", thinned by", sampler$thin)

describe_run <- function(run, chains) {
  sampler <- run$sampler
  draws <- with_commas(nrow(run$draws) / chains)
  thinned <- describe_thinning(sampler) %||% ""
  c(
    fill_in(
      "{sampler$method}: {chains} chain{?s} of {draws} draws{thinned}, with
       {sampler$divergences} divergence{?s}."
    ),
    if (startsWith(sampler$method, "NUTS") && !is.null(sampler$saturations)) {
      paste0(
        fill_in("{sampler$saturations} trajector{?y/ies} reached the maximum tree depth."),
        if (is.finite(sampler$bfmi)) sprintf(" The lowest E-BFMI is %.2f.", sampler$bfmi)
      )
    },
    describe_modes(sampler$modes),
    sprintf("Attempt %d: %s", seq_along(sampler$attempts), sampler$attempts),
    describe_verdict(run)
  )
}

describe_modes <- function(modes) {
  if (length(modes$masses) > 1) {
    share <- sprintf("%.1f%%", 100 * (1 - modes$lighter_visits))
    fill_in(
      "The posterior has {length(modes$masses)} modes. The heaviest holds {share} of the draws, and
       the chains changed modes {modes$switches} time{?s}."
    )
  }
}

describe_verdict <- function(run) {
  shortfalls <- run_shortfalls(run)
  if (length(shortfalls) > 0) {
    return(fill_in("Not to be trusted yet: {shortfalls}."))
  }
  if (max(run$checks$rhat, 1, na.rm = TRUE) > good_rhat || smallest_size(run$checks) < good_size) {
    return(fill_in(
      "This run is too short to vouch for: that takes R-hat of at most {good_rhat}, and effective
       sample sizes of {good_size}."
    ))
  }
  if (isTRUE(run$sampler$modes$unsought)) {
    return(
      "The chains agree, but this posterior may have other modes. With so many columns for the
       rows, none were sought."
    )
  }
  "R-hat and the effective sample sizes are good."
}

caution_unconverged <- function(run, horseshoe) {
  shortfalls <- if (!is.null(run$checks)) run_shortfalls(run)
  if (length(shortfalls) > 0) {
    worst <- colnames(run$draws)[which.min(pmin(run$checks$ess_bulk, run$checks$ess_tail))]
    caution(
      "The draws may not represent the posterior: {shortfalls}.",
      i = if (length(worst) > 0) "The slowest parameter is {.var {worst}}.",
      i = if (identical(worst, "sigma")) {
        "Try a {.arg prior_aux} that vanishes at zero, such as {.fn prior_lognormal}."
      },
      i = if (horseshoe) {
        "Among near-copies of a column the horseshoe has many modes; {.fn prior_r2d2} has fewer."
      },
      i = if (nrow(run$draws) < good_size) {
        "Ask for more {.arg draws}."
      } else {
        "Use more informative priors, drop redundant predictors, or run for longer with
         {.code control = list(thin = {4 * run$sampler$thin})}."
      }
    )
  }
}
