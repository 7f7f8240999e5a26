# Saves one small object of each class, with the answers that it gives, in the current format. The
# tests open the fixtures of every format, so an existing file is never replaced.
#
#   Rscript tools/save-fixtures.R

library(bayesift)
source("tests/testthat/helper-fixtures.R")

rows <- transform(mtcars, gears = factor(gear), kind = ifelse(am == 1, "manual", "automatic"))
half <- function(x) x / 2
linear <- mpg ~ poly(wt, 2) + half(hp) + kind
counts <- carb ~ wt + hp + gears + offset(log(cyl))

exact <- bayes_lm(linear, rows[1:20, ], draws = 100, seed = 1)
sampled <- bayes_glm(
  counts,
  rows,
  "negbin",
  prior_horseshoe(),
  draws = 50,
  weights = gear,
  seed = 1
)
trees <- bayes_bart(counts, rows, "negbin", trees = 5, chains = 2, draws = 20, seed = 1)
selection <- select_terms(sampled, folds = 3, seed = 1)
importance <- variable_importance(trees, "backward")

objects <- list(
  exact = exact,
  updated = add_observations(exact, rows[21:32, ]),
  streamed = bayes_lm(linear, rows, draws = 100, keep_rows = FALSE, seed = 1),
  sampled = sampled,
  trees = trees,
  reference = as_reference(
    predict_draws(exact, rows),
    formula = linear,
    data = rows,
    dispersion = as.matrix(exact)[, "sigma"]
  ),
  selection = selection,
  projected = submodel(selection, 2),
  importance = importance,
  pruned = submodel(importance, 2)
)
new <- rows[c(1, 15, 20), ]
path <- sprintf("tests/testthat/fixtures/format-%d.rds", exact$format)
stopifnot(!file.exists(path))
dir.create(dirname(path), showWarnings = FALSE)
saveRDS(
  list(objects = objects, rows = new, answers = lapply(objects, saved_answers, new)),
  path,
  compress = "xz"
)
