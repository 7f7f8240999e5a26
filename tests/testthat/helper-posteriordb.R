# The models behind posteriordb's reference draws. Skips the test if the data are not there.
posteriordb_cases <- function() {
  read <- function(name) outside_data("posteriordb", paste0(name, ".csv"))
  case <- function(
    name,
    formula,
    data,
    prior = prior_flat(),
    intercept = prior_flat(),
    sigma = prior_flat()
  ) {
    list(
      name = name,
      formula = formula,
      data = data,
      prior = prior,
      intercept = intercept,
      sigma = sigma
    )
  }
  mesquite <- read("mesquite")
  diamonds <- read("diamonds")
  diamonds[-1] <- scale(diamonds[-1], scale = FALSE)
  list(
    case("earnings-earn_height", earn ~ height, read("earnings")),
    case("earnings-logearn_interaction", log(earn) ~ height * male, read("earnings")),
    case("mesquite-mesquite", weight ~ ., mesquite),
    case("mesquite-logmesquite", weight ~ ., cbind(log(mesquite[-7]), mesquite[7])),
    case(
      "nes2000-nes",
      partyid7 ~ real_ideo + race_adj + factor(age_discrete) + educ1 + gender + income,
      read("nes2000")
    ),
    case("sblrc-blr", y ~ 0 + ., read("sblrc"), prior_normal(0, 10), NULL, prior_normal(0, 10)),
    case(
      "kilpisjarvi_mod-kilpisjarvi",
      y ~ x,
      read("kilpisjarvi"),
      prior_normal(0, 1 / 30),
      prior_normal(9.3129, 100)
    ),
    case(
      "diamonds-diamonds",
      y ~ .,
      diamonds,
      prior_normal(0, 1),
      prior_student_t(3, 8, 10),
      prior_student_t(3, 0, 10)
    )
  )
}
