"""SCORE: order by the Jacobian of the score, then prune with additive models."""

import score
from score.plugins.estimator import from_estimator

DISPLAY = "SCORE"
CITATION = (
    "Rolland, Cevher, Kleindessner, Russell, Janzing, Schölkopf and Locatello (2022). Score "
    "matching enables causal discovery of nonlinear additive noise models. ICML."
)

fit, check = from_estimator(score.SCORE)
