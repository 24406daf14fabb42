"""NoGAM: order by how well its residual predicts each score, then prune."""

import score
from score.plugins.estimator import from_estimator

DISPLAY = "NoGAM"
CITATION = (
    "Montagna, Noceti, Rosasco, Zhang and Locatello (2023). Causal discovery with score "
    "matching on additive models with arbitrary noise. CLeaR."
)

fit, check = from_estimator(score.NoGAM)
