"""Make a table independent of its columns' units and order."""

import numpy as np

from score.core.checks import central_range
from score.core.collinearity import standardized

EXTREME = 100  # widths of a column's central 90%: about 330 standard deviations of a Gaussian


def clip_extremes(X: np.ndarray) -> np.ndarray:
    """X with each extreme value moved to the nearest other value of its column.

    One such value would be the column's whole variance, and standardising would flatten the rest.
    """
    low, middle, high = np.transpose([central_range(x[~np.isnan(x)]) for x in np.sort(X.T)])
    with np.errstate(over="ignore"):
        ordinary = abs(X - middle) <= np.where(high > low, EXTREME * (high - low), np.inf)
    return X.clip(
        X.min(0, where=ordinary, initial=np.inf), X.max(0, where=ordinary, initial=-np.inf)
    )


def canonical_order(X: np.ndarray) -> np.ndarray:
    """An order of the columns that depends on their ranks, not on names, places or units."""
    Z = standardize_and_round(X)
    keys = [
        (np.unique(x, return_inverse=True)[1].astype(">u4").tobytes(), z.tobytes())
        for x, z in zip(X.T, Z.T, strict=True)
    ]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def standardize_and_round(X: np.ndarray) -> np.ndarray:
    """Standardised columns, rounded to about eight digits.

    A change of units disturbs the last bits, and training a network can blow those up into another
    graph. The rounding step follows each column's central 90%, so an outlier cannot coarsen it.
    """
    Z = standardized(np.asfortranarray(X))
    low, high = np.nanquantile(Z, [0.05, 0.95], axis=0)
    # The range of a balanced 0/1 column is a power of two. The factor 1.1 moves it off that edge.
    step = np.ldexp(1.0, np.frexp(1.1 * (high - low))[1] - 28)
    return np.round(Z / step) * step + 0.0
