"""Centre columns that lie far from zero, for the methods whose fit depends on where zero is.

Those methods' authors do not centre the data, so all other columns are left as they are.
"""

import warnings
from dataclasses import replace

import numpy as np

from score.core.checks import Samples
from score.core.errors import DataWarning, listing

MAX_OFFSET = 5  # standard deviations; the paper's protocol gives means of up to about 3


def offsets(X: np.ndarray) -> np.ndarray:
    """(d,): the mean of each column of X (n, d) that lies far from zero, and 0 for the others."""
    mean = X.mean(axis=0)
    return np.where(abs(mean) > MAX_OFFSET * X.std(axis=0), mean, 0)


def without_offsets(samples: Samples, method: str) -> Samples:
    """The samples with their far columns centred. A warning names these."""
    shift = offsets(np.where(samples.constant, 0, samples.values))
    if shift.any():
        found = listing(f"{samples.names[j]!r} ({shift[j]:.4g})" for j in np.flatnonzero(shift))
        warnings.warn(
            f"a large offset in {found}: {method} depends on where zero is, so each such mean "
            "was subtracted; centre the columns yourself to avoid this warning",
            DataWarning,
            stacklevel=4,
        )
    return replace(samples, values=samples.values - shift)
