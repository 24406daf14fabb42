"""Control: order by increasing R² on the other variables, then prune as SCORE does."""

import score
from score.plugins.estimator import from_estimator

DISPLAY = "R²-Sort"
CITATION = (
    "Reisach, Tami, Seiler, Chambaz and Weichwald (2023). A scale-invariant sorting criterion "
    "to find a causal order in additive noise models. NeurIPS."
)

fit, check = from_estimator(score.SortAndPrune, by="r2")
