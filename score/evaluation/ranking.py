"""Metrics of how a method ranks the candidate edges, with no threshold.

The candidates are the d(d - 1) ordered pairs, so a true edge's reverse is a false one. A score of
NaN ranks last, with -inf.
"""

import numpy as np

from score.core.contracts import Estimate
from score.core.graphs import complete_dag


def auroc(truth: np.ndarray, scores: np.ndarray | None) -> float | None:
    """The probability that a true edge outranks a false one, a tie counting half.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    scores : numpy.ndarray of shape (d, d) or None
        Higher means surer of i → j.

    Returns
    -------
    float or None
        0.5 by chance. None without scores, or unless there are both true and false edges.
    """
    if scores is None:
        return None
    true, false = _counts(truth, scores)
    if not (true.any() and false.any()):
        return None
    return float(false @ (true.cumsum() - true / 2) / (true.sum() * false.sum()))


def auprc(truth: np.ndarray, scores: np.ndarray | None) -> float | None:
    """Average precision: the mean, over true edges, of the precision at that edge's score.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    scores : numpy.ndarray of shape (d, d) or None
        Higher means surer of i → j.

    Returns
    -------
    float or None
        Equal scores give the share of pairs that are edges. None without scores or a true edge.
    """
    if scores is None or not truth.any():
        return None
    true, false = _counts(truth, scores)
    return float(true @ (true.cumsum() / (true + false).cumsum()) / true.sum())


def direction(truth: np.ndarray, estimate: Estimate) -> float | None:
    """Whether a forced choice between two variables finds the cause.

    The edge scores choose. Where they are absent or equal the order does, and then the graph.

    Parameters
    ----------
    truth : numpy.ndarray of shape (2, 2)
        Of 0 and 1, where [i, j] = 1 means i → j.
    estimate : Estimate
        The method's answer.

    Returns
    -------
    float or None
        1, 0, or 0.5 if nothing chooses. None unless the truth is one arrow between two variables.
    """
    if len(truth) != 2 or truth[0, 1] == truth[1, 0]:
        return None
    cause, effect = (0, 1) if truth[0, 1] else (1, 0)
    forward = None if estimate.order is None else complete_dag(estimate.order)
    for evidence in (estimate.scores, forward, estimate.adjacency):
        if evidence is not None:
            W = _comparable(evidence)
            if W[cause, effect] != W[effect, cause]:
                return float(W[cause, effect] > W[effect, cause])
    return 0.5


def _counts(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many true and how many false edges have each distinct score, from the highest down."""
    pairs = ~np.eye(len(truth), dtype=bool)
    _, level = np.unique(-_comparable(scores)[pairs], return_inverse=True)
    true = np.bincount(level, weights=truth[pairs])
    return true, np.bincount(level) - true


def _comparable(scores: np.ndarray) -> np.ndarray:
    return np.fmax(np.asarray(scores, dtype=float), -np.inf)  # fmax passes over NaN
