"""ScoreGP with learned noise: its scale may follow the parents, and it may have any shape.

It takes categories, and uses all rows.
"""

from functools import partial

import score
from score.plugins.estimator import from_estimator

DISPLAY = "ScoreFlex"
SCORES = "log odds"
MODELS = ("non-constant noise", "non-Gaussian noise", "missing values")
CITATION = "This project (see CITATION.cff)."

fit, check = from_estimator(partial(score.ScoreGP, noise="learned"))
