"""ScoreGP: search for the DAG with the highest marginal likelihood under Gaussian processes."""

import score
from score.plugins.estimator import from_estimator

DISPLAY = "ScoreGP"
SCORES = "log odds"
CITATION = (
    "This project (see CITATION.cff), starting from the order of Rolland, Cevher, Kleindessner, "
    "Russell, Janzing, Schölkopf and Locatello (2022). Score matching enables causal discovery "
    "of nonlinear additive noise models. ICML."
)

fit, check = from_estimator(score.ScoreGP)
