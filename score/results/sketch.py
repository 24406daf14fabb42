"""Recognise a data set. Processors differ in a draw's last digits, so a hash would not."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

TOLERANCE = 1e-4  # in standard deviations of a column


def sketch(samples: ArrayLike) -> list[float]:
    """n, then each column's mean, sd and two random projections. ``samples`` is (n, d).

    A projection is Σ z_i w_i / √n of the standardised column, so a change of δ sd in one cell
    moves the pair by δ / √n, and so does noise of δ / √n sd in every cell.
    """
    X = np.asarray(samples, float)
    mean, sd = X.mean(axis=0), X.std(axis=0)
    angles = np.random.RandomState(0).uniform(0, 2 * np.pi, len(X))  # a stream that NumPy froze
    Z = (X - mean) / np.where(np.ptp(X, axis=0) > 0, sd, np.inf)
    projections = np.array([np.cos(angles), np.sin(angles)]) @ Z / np.sqrt(len(X))
    return [float(len(X)), *np.vstack([mean, sd, projections]).T.ravel().tolist()]


def difference(stored: Sequence[float], drawn: Sequence[float]) -> str | None:
    """How two sketches differ, as a phrase, or None if they are of the same samples."""
    a, b = (np.reshape(numbers[1:], (-1, 4)) for numbers in (stored, drawn))
    if (stored[0], len(a)) != (drawn[0], len(b)):
        return f"the samples are {drawn[0]:.0f} × {len(b)}, not {stored[0]:.0f} × {len(a)}"
    allowed = np.full(a.shape, TOLERANCE)
    allowed[:, :2] = TOLERANCE * a[:, 1:2] + 1e-12 * np.abs(a[:, :1])
    changed = ~np.isclose(a, b, rtol=0, atol=allowed, equal_nan=True).all(axis=1)
    return f"the samples differ in {changed.sum()} of {len(a)} columns" if changed.any() else None
