"""What an edge between two near copies must bring, beyond the penalty.

Where a cause is measured with error, every other reading of it sharpens the prediction a little.
So an edge must keep a share of what its two ends tell of each other on their own.

Naive twin: a least-squares fit of each pair, in tests/estimators/test_flex_likelihood.py.
"""

import numpy as np

from score.estimators.score_gp.flex.features import Columns

SHARE = 0.15
WAIVED = 5.0  # nats, so that weak edges pay nothing
CHANCE_BEND = 10.0  # nats that ten splines can gain on a straight line
BEND_FACTOR = 5.0


def pair_evidence(columns: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Symmetric (d, d), in nats: what two columns tell of each other, and its nonlinear part."""
    n, d = columns.n, columns.d
    curve, line = np.empty((2, d, 2 * d))
    for i, F in enumerate(columns.smooth):
        R2 = (np.linalg.qr(F)[0].T @ columns.points) ** 2 / n
        curve[i], line[i] = -n / 2 * np.log(np.maximum([1 - R2.sum(axis=0), 1 - R2[0]], 1e-6))
    # The dependence is measured on ranks, since a few outliers must not make it.
    shared, bend = curve[:, d:], (curve - line)[:, :d]
    return np.maximum(shared, shared.T), np.minimum(bend, bend.T)


def near_copy_penalties(columns: Columns, shared: np.ndarray, bend: np.ndarray) -> np.ndarray:
    """(d, d) in nats, from ``pair_evidence``. It is symmetric, so it favours neither direction.

    A relation that is straight either way round pays nothing. There a second reading cannot be
    told from a second cause, and the true causes in a linear system are often near copies.
    """
    T = np.maximum(np.minimum(SHARE * shared - WAIVED, BEND_FACTOR * (bend - CHANCE_BEND)), 0)
    numeric = ~columns.nominal & (columns.levels > 2)
    return T * np.outer(numeric, numeric)
