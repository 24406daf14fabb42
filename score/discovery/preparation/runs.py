"""How the codes (n,) of a column follow each other down the rows."""

import numpy as np

LONGEST_CYCLE = 400  # values


def run_starts(codes: np.ndarray) -> np.ndarray:
    """(n,) for each row, the first row of its run of equal codes."""
    return np.maximum.accumulate(np.arange(len(codes)) * np.append(False, codes[1:] != codes[:-1]))


def comes_in_runs(codes: np.ndarray) -> bool:
    """Whether the code changes far less often than it would in shuffled rows."""
    by_chance = 1 - np.sum((np.bincount(codes) / len(codes)) ** 2)
    return bool(np.mean(codes[1:] != codes[:-1]) < 0.4 * by_chance)


def is_contiguous(codes: np.ndarray) -> bool:
    """Whether each code has a single run."""
    return bool(np.count_nonzero(np.diff(codes)) < np.count_nonzero(np.bincount(codes)))


def is_cyclic(codes: np.ndarray, starts: np.ndarray | None = None) -> bool:
    """Whether each code always gives way to the same other one, over several cycles.

    starts (n,): each row's first row, if the rows are several series.
    """
    inner = np.ones(len(codes) - 1, bool) if starts is None else np.diff(starts) == 0
    changes, k = inner & (codes[1:] != codes[:-1]), codes.max() + 1
    if k > LONGEST_CYCLE or changes.sum() < max(1.5 * k, 10):
        return False
    now, then, following = codes[:-1][changes], codes[1:][changes], np.zeros(k, int)
    following[now] = then
    # Two codes can only take turns, so they must do so on every row.
    return bool(np.array_equal(following[now], then) and (k > 2 or changes.sum() == inner.sum()))
