"""Edge scores with fewer digits, and exactly the same ranking."""

import numpy as np
from numpy.typing import ArrayLike

EXACT = 128  # a matrix with no more different values than this is kept as it is
_DROPPED = 36  # of a double's 52 bits of mantissa, which leaves a relative error under 1e-5
_LARGEST = (np.array(np.finfo(float).max).view(np.int64) >> _DROPPED) << _DROPPED


def kept_scores(scores: ArrayLike) -> np.ndarray:
    """The scores as they are stored. Doing it twice changes nothing.

    Values are rounded, so that they compress. Those that rounding would merge stay apart by a unit
    in the last place, so every order and every tie, and with them AUROC, are as they were.
    """
    W = np.array(scores, float)
    finite = np.isfinite(W)
    levels, places = np.unique(W[finite], return_inverse=True)
    if len(levels) <= EXACT:
        return W
    # The bits of a positive double, read as an integer, rise with its value.
    size = np.abs(levels).view(np.int64)
    size = np.minimum((size + (1 << _DROPPED - 1)) >> _DROPPED << _DROPPED, _LARGEST)
    signed = np.where(levels < 0, -size, size)
    signed += np.arange(len(signed)) - np.searchsorted(signed, signed)
    W[finite] = np.copysign(np.abs(signed).view(float), signed)[places]
    return W
