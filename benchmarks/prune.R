# Rscript prune.R ORDERED.csv P.csv: test every forward edge with mgcv, and print the seconds taken.
suppressMessages(library(mgcv))
files <- commandArgs(trailingOnly = TRUE)
X <- read.csv(files[1])
P <- matrix(1, ncol(X), ncol(X))
seconds <- system.time(for (m in seq_len(ncol(X) - 1)) {
  k <- min(10, ceiling(nrow(X) / (3 * m)))
  model <- reformulate(sprintf("s(%s, k = %d)", names(X)[1:m], k), names(X)[m + 1])
  P[1:m, m + 1] <- summary(gam(model, data = X))$s.pv
})[["elapsed"]]
write.table(P, files[2], sep = ",", row.names = FALSE, col.names = FALSE)
cat(seconds, as.character(packageVersion("mgcv")))
