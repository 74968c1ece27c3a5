# Writes errors.json: robust errors and GLS from R, on tables from its own `datasets` package.
# Run from this folder with the packages sandwich, clubSandwich, nlme and jsonlite: Rscript errors.R
suppressMessages({ library(sandwich); library(clubSandwich); library(nlme) })

savings <- cbind(y = LifeCycleSavings$sr, LifeCycleSavings[-1])
chicks <- with(ChickWeight, data.frame(y = weight, day = Time, diet = paste0("d", Diet), chick = paste0("c", Chick)))
carbon <- with(CO2, data.frame(y = uptake, conc, type = as.character(Type), plant = as.character(Plant)))
belts <- with(data.frame(Seatbelts), data.frame(y = drivers, kms, petrol = PetrolPrice, law, month = seq_along(kms)))

clustered <- function(table, formula, cluster) {
  model <- lm(formula, table)
  covariance <- vcovCR(model, table[[cluster]], "CR3")
  list(data = table, formula = deparse(formula), groups = cluster, covariance = unname(as.matrix(covariance)),
       df = coef_test(model, covariance, test = "Satterthwaite")$df_Satt)
}

serial <- function(table) {
  model <- gls(y ~ month + kms + petrol + law, table, corCAR1(0.6, form = ~month),
               control = glsControl(tolerance = 1e-12, msTol = 1e-12))
  list(data = table, table = unname(summary(model)$tTable),
       rho = unname(coef(model$modelStruct$corStruct, unconstrained = FALSE)))
}

jsonlite::write_json(list(
  versions = c(R.version.string, sapply(c("sandwich", "clubSandwich", "nlme"), function(p) paste(p, packageVersion(p)), USE.NAMES = FALSE)),
  hc3 = unname(vcovHC(lm(y ~ ., savings), "HC3")),
  clustered = list(
    chicks = clustered(chicks, y ~ day + diet, "chick"),
    carbon = clustered(carbon, y ~ conc + type, "plant")
  ),
  serial = list(whole = serial(belts), gaps = serial(belts[-c(5, 40:43, 100), ]))
), "errors.json", digits = I(15), auto_unbox = TRUE, dataframe = "columns")
