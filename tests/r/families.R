# Writes families.json: logistic, Poisson, weighted and fixed-effects fits from R, on tables from
# its packages datasets, MASS, carData, survey and logistf. Run from this folder: Rscript families.R
packages <- c("car", "sandwich", "survey", "fixest", "logistf", "glmnet")
for (name in packages) suppressMessages(library(name, character.only = TRUE))
data(api)
tight <- glm.control(1e-14, 100)
plain <- function(table) data.frame(lapply(table, function(v) if (is.factor(v)) paste0("l", v) else v))

likelihood <- function(table, family, exposure = NULL, groups = NULL) {
  table <- plain(table)
  terms <- setdiff(names(table), c("y", exposure, groups))
  offset <- if (is.null(exposure)) rep(0, nrow(table)) else log(table[[exposure]])
  formula <- reformulate(terms, "y")
  model <- glm(formula, family, table, offset = offset, control = tight)
  # glm keeps the weights of the step before its last, so start it again from its own answer.
  model <- glm(formula, family, table, offset = offset, control = tight, start = coef(model))
  x <- model.matrix(model)[, -1]
  top <- glmnet(x, table$y, family, offset = offset)$lambda[1]
  penalties <- top * c(0.5, 0.1, 0.01)
  net <- function(alpha) unname(t(as.matrix(coef(glmnet(x, table$y, family, offset = offset, alpha = alpha,
    lambda = penalties, control = list(thresh = 1e-22, maxit = 1e7))))))
  folds <- seq_len(nrow(table)) %% 5 + 1
  cv <- cv.glmnet(x, table$y, family = family, offset = offset, lambda = penalties, foldid = folds,
    control = list(thresh = 1e-16))
  robust <- if (is.null(groups)) vcovHC(model, "HC3") else NULL
  chosen <- if (family == "binomial") labels(terms(step(glm(y ~ 1, family, table), formula, trace = 0)))
  list(data = table, family = family, exposure = exposure, groups = groups,
    table = unname(summary(model)$coefficients), deviance = c(model$deviance, model$null.deviance),
    vif = unname(as.matrix(vif(model))[, 1]), hc3 = if (is.null(groups)) unname(robust),
    cr0 = if (!is.null(groups)) unname(sqrt(diag(vcovCL(model, table[[groups]], "HC0", cadjust = FALSE)))),
    top = top, penalties = penalties, ridge = net(0), elastic_net = net(0.5), lasso = net(1), cv = cv$cvm,
    step = chosen)
}

firth <- function(table) {
  model <- logistf(y ~ ., table, pl = FALSE, control = logistf.control(1000, xconv = 1e-11, gconv = 1e-11))
  list(data = table, coef = unname(coef(model)))
}

# The survey jackknife is HC3 or CR3 times (units - 1) / units.
weighted <- function(table, groups = NULL) {
  table <- plain(na.omit(table))
  design <- svydesign(if (is.null(groups)) ~1 else reformulate(groups), weights = ~w, data = table)
  design <- as.svrepdesign(design, "JK1", mse = TRUE)
  terms <- setdiff(names(table), c("y", "w", groups))
  linear <- svyglm(reformulate(terms, "y"), design)
  logistic <- svyglm(reformulate(terms, "I(y > 650)"), design, family = quasibinomial, control = tight)
  same <- glm(reformulate(terms, "I(y > 650)"), quasibinomial, table, w, start = coef(logistic))
  list(data = table, groups = groups, coef = unname(coef(linear)), se = unname(SE(linear)),
    logistic = unname(coef(logistic)), logistic_se = if (is.null(groups)) unname(sqrt(diag(vcovHC(same, "HC3")))))
}

absorbed <- function(table, factors, family = "gaussian") {
  table <- plain(na.omit(table))
  formula <- as.formula(paste("y ~", paste(setdiff(names(table), c("y", factors)), collapse = "+"), "|", paste(factors, collapse = "+")))
  fit <- function(rows) if (family == "gaussian") feols(formula, rows, "iid", fixef.tol = 1e-11, fixef.rm = "none", notes = FALSE)
    else fepois(formula, rows, "iid", ssc = ssc(FALSE), fixef.tol = 1e-11, glm.tol = 1e-12, fixef.rm = "infinite_coef", notes = FALSE)
  model <- fit(table)
  unit <- table[[factors[1]]]
  moves <- sapply(unique(unit), function(each) coef(fit(table[unit != each, ])) - coef(model))
  list(data = table, absorb = I(factors), family = family, coef = I(unname(coef(model))), se = I(as.vector(se(model))),
    fitted = unname(fitted(model)), jackknife = I(unname(sqrt(rowSums(rbind(moves)^2)))))
}

births <- with(MASS::birthwt, data.frame(y = low, age, lwt, race = factor(race), smoke, ht, ui))
ships <- with(subset(MASS::ships, service > 0), data.frame(y = incidents, type, year, period, service))
seizures <- with(MASS::epil, data.frame(y, base, age, trt, period, subject))
belts <- with(data.frame(Seatbelts), data.frame(y = drivers, kms, petrol = PetrolPrice, rear,
  year = rep(1969:1984, each = 12), month = 1:12))
schools <- function(table, ...) with(table, data.frame(y = api00, ell, meals, mobility, w = pw, ...))

jsonlite::write_json(list(
  versions = c(R.version.string, paste(packages, sapply(packages, function(p) format(packageVersion(p))))),
  likelihoods = list(
    births = likelihood(births, "binomial"),
    diabetes = likelihood(cbind(y = +(MASS::Pima.tr$type == "Yes"), MASS::Pima.tr[1:7]), "binomial"),
    infertility = likelihood(with(infert, data.frame(y = case, age, parity, education, induced, spontaneous)), "binomial"),
    firms = likelihood(with(Ornstein, data.frame(y = interlocks, size = round(log(assets), 4), sector, nation)), "poisson"),
    ships = likelihood(ships, "poisson", exposure = "service"),
    seizures = likelihood(seizures, "poisson", groups = "subject")
  ),
  firth = list(
    infections = firth(cbind(y = sex2$case, sex2[-1])),
    gearboxes = firth(with(mtcars, data.frame(y = am, wt, qsec, hp, gear))),
    irises = firth(with(iris, data.frame(y = +(Species == "setosa"), Sepal.Width, Petal.Length)))
  ),
  weighted = list(
    strata = weighted(schools(apistrat)),
    districts = weighted(schools(apiclus2, district = apiclus2$dnum), "district")
  ),
  absorbed = list(
    belts = absorbed(belts, c("year", "month")),
    cars = absorbed(with(MASS::Cars93, data.frame(y = Price, Horsepower, Weight, Length, Manufacturer)), "Manufacturer"),
    ozone = absorbed(with(airquality, data.frame(y = Ozone, Wind, Temp, Solar.R, Day, Month)), c("Day", "Month")),
    deaths = absorbed(belts, c("year", "month"), "poisson"),
    seizures = absorbed(with(MASS::epil, data.frame(y, period, last = V4, subject)), "subject", "poisson")
  )
), "families.json", digits = I(15), auto_unbox = TRUE, dataframe = "columns", null = "null")
