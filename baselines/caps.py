"""CaPS: order by the mean of the score's Jacobian, then prune and add edges by parent scores."""

from score.estimators.score.caps import CaPS
from score.plugins.estimator import from_estimator

DISPLAY = "CaPS"
CITATION = (
    "Xu, Li, Liu and Gui (2024). Ordering-based causal discovery for linear and nonlinear "
    "relations. NeurIPS."
)

fit, check = from_estimator(CaPS)
