"""NoGAM (Montagna et al. 2023)."""

from score.estimators.score import SCORE
from score.nogam import score_error


class NoGAM(SCORE):
    """SCORE with a leaf rule that does not assume Gaussian noise. It takes SCORE's parameters.

    Each step regresses every column on the rest, so the ordering costs about d times SCORE's.
    """

    _criterion = staticmethod(score_error)
