"""VarSort: order by increasing variance, then prune as SCORE does."""

import score
from score.plugins.estimator import from_estimator

DISPLAY = "VarSort"
CITATION = (
    "Reisach, Seiler and Weichwald (2021). Beware of the simulated DAG! Causal discovery "
    "benchmarks may be easy to game. NeurIPS."
)

fit, check = from_estimator(score.SortAndPrune, by="variance")
