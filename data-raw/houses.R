# Builds data/houses.rda. Needs the modeldata package.

ames <- modeldata::ames
houses <- data.frame(
  price = ames$Sale_Price,
  bedrooms = ames$Bedroom_AbvGr,
  living_area = ames$Gr_Liv_Area,
  kitchens = ames$Kitchen_AbvGr,
  garden = ames$Lot_Area - ames$First_Flr_SF
)

stopifnot(nrow(houses) == 2930, sum(houses$price) == 529732456, sum(houses$garden) == 26335907)
save(houses, file = "data/houses.rda", compress = "xz")
