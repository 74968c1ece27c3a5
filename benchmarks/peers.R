# Times one job for peers.py: Rscript peers.R PACKAGE JOB SETTING FAMILY TABLE.bin ROWS COLUMNS
# Prints JSON: the processor time, the lowest cross-validated error, and the slopes at SETTING.
arguments <- commandArgs(TRUE)
suppressMessages(library(arguments[1], character.only = TRUE))
setting <- as.numeric(arguments[3]); family <- arguments[4]; shape <- as.integer(arguments[6:7])
table <- matrix(readBin(arguments[5], "double", prod(shape)), shape[1], byrow = TRUE)
x <- table[, -shape[2], drop = FALSE]; y <- table[, shape[2]]; n <- length(y)
colnames(x) <- paste0("x", seq_len(ncol(x)))
folds <- (seq_len(n) - 1) %% 10 + 1

# Each job has what is timed, and how to get the answers from its result.
net <- function(alpha, lambda) list(
  run = function() cv.glmnet(x, y, family = family, alpha = alpha, foldid = folds,
    nlambda = if (family == "gaussian") 100 else 50),
  answers = function(model) {
    exact <- glmnet(x, y, family = family, alpha = alpha, lambda = lambda, thresh = 1e-12)
    list(error = min(model$cvm), slopes = coef(exact)[-1])
  }
)
components <- function(fit) list(
  run = function() fit(y ~ x, scale = TRUE, validation = "CV", segments = split(seq_len(n), folds)),
  answers = function(model) {
    list(error = min(model$validation$PRESS) / n, slopes = c(coef(model, setting)) / model$scale)
  }
)
selection <- function(run) list(
  run = run,
  answers = function(kept) list(slopes = ifelse(colnames(x) %in% names(kept), kept[colnames(x)], 0))
)
spread <- sqrt(mean((y - mean(y))^2))
frame <- data.frame(x, y)
job <- switch(arguments[2],
  lasso = net(1, setting),
  elastic_net = net(0.5, 2 * setting * spread / (1 + spread)),
  pcr = components(pcr),
  pls = components(plsr),
  lm = list(run = function() coef(lm(y ~ x)), answers = function(all) list(coefficients = all)),
  step = selection(function() {
    coef(step(lm(y ~ 1, frame), reformulate(colnames(x)), direction = "forward", trace = 0))
  }),
  leaps = selection(function() {
    path <- regsubsets(x, y, nvmax = ncol(x), method = "forward")
    aic <- n * log(path$rss) + 2 * seq_along(path$rss)
    coef(path, which(c(diff(aic), 0) >= 0)[1] - 1)  # where AIC first stops falling
  })
)

# The clock ticks in milliseconds, so quick jobs are timed in batches.
clock <- function() sum(proc.time()[1:2])
times <- c(); start <- clock()
while (clock() - start < (if (length(times) < 2) 3 else 1)) {
  before <- clock(); runs <- 0
  while (clock() - before < 0.1) { result <- job$run(); runs <- runs + 1 }
  times <- c(times, (clock() - before) / runs)
}
spelt <- function(values) toString(sprintf("%.17g", replace(values, is.na(values), NaN)))
answers <- sapply(job$answers(result), spelt)
cat(sprintf('{"seconds": %g, %s}', min(times), toString(sprintf('"%s": [%s]', names(answers), answers))))
