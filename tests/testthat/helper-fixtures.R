# What a saved object of any class must still answer, as plain numbers and text.
saved_answers <- function(object, rows) {
  if (inherits(object, "bayesift_external")) {
    object <- suppressWarnings(select_terms(object, validate = "none"))
  }
  if (!inherits(object, "bayesift_model")) {
    model <- submodel(object, 2)
    return(list(as.data.frame(object)[1:3], selected_terms(object), predict(model, rows)))
  }
  list(predict(object, rows, interval = "prediction"), log_density(object, rows), as.matrix(object))
}
