"""GraN-DAG: one network a node under a smooth acyclicity constraint, then pruning."""

import score
from score.plugins.estimator import from_estimator

DISPLAY = "GraN-DAG"
CITATION = (
    "Lachapelle, Brouillard, Deleu and Lacoste-Julien (2020). Gradient-based neural DAG "
    "learning. ICLR."
)

fit, check = from_estimator(score.GraNDAG)
