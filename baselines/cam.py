"""CAM: neighbour selection, greedy search by additive likelihood, then pruning."""

import score
from score.plugins.estimator import from_estimator

DISPLAY = "CAM"
CITATION = (
    "Bühlmann, Peters and Ernest (2014). CAM: causal additive models, high-dimensional order "
    "search and penalized regression. Annals of Statistics 42(6)."
)

fit, check = from_estimator(score.CAM)
