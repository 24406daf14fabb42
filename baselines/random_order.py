"""Control: a random order, pruned as SCORE prunes."""

import score
from score.plugins.estimator import from_estimator

DISPLAY = "Random order"

fit, check = from_estimator(score.SortAndPrune, by="random")
