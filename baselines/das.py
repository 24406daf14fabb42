"""DAS: SCORE's order, with parents screened by the Hessian before pruning."""

from functools import partial

import score
from score.plugins.estimator import from_estimator

DISPLAY = "DAS"
CITATION = (
    "Montagna, Noceti, Rosasco, Zhang and Locatello (2023). Scalable causal discovery with "
    "score matching. CLeaR."
)

fit, check = from_estimator(partial(score.SCORE, pruner="stein"))
