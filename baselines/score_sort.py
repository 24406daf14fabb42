"""Control: order by the variance of the score, then prune as SCORE does."""

import score
from score.plugins.estimator import from_estimator

DISPLAY = "ScoreSort"
CITATION = (
    "Montagna, Noceti, Rosasco and Locatello (2023). Shortcuts for causal discovery of "
    "nonlinear models by score matching. arXiv:2310.14246."
)

fit, check = from_estimator(score.SortAndPrune, by="score")
