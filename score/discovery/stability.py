"""How often each edge comes back when the method sees only half of the rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from score.core.checks import MIN_ROWS
from score.core.errors import InputError
from score.core.parallel import blas_threads, core_count
from score.core.progress import track
from score.discovery.fitting import Recipe, placed


@dataclass(frozen=True, eq=False)
class Stability:
    """Shares (d, d) of the fits that join i and j in any way, and that have i → j."""

    joined: np.ndarray
    directed: np.ndarray
    fits: int
    failures: list[str]


def check_rows(n: int) -> None:
    if n < 2 * MIN_ROWS:
        raise InputError(
            f"--bootstrap fits half of the rows at a time, so it needs {2 * MIN_ROWS}, not {n}"
        )


def resample(
    recipe: Recipe, X: np.ndarray, names: Sequence[str], count: int, seed: int, n_jobs: int
) -> Stability:
    """Each resample has its own random stream, so the number of processes changes nothing."""
    from joblib import Parallel, delayed

    streams = np.random.SeedSequence(seed).spawn(count)
    pool = Parallel(min(core_count(n_jobs), count), return_as="generator")
    answers = pool(delayed(_refit)(recipe, X, names, stream) for stream in streams)
    joined, directed = np.zeros((2, len(names), len(names)))
    failures = []
    for A in track(answers, "resampling", count):
        if isinstance(A, str):
            failures.append(A)
        else:
            joined += A | A.T
            directed += A & ~A.T
    fits = count - len(failures)
    if not fits:
        raise InputError(f"every resample failed, the first because {failures[0]}")
    return Stability(joined / fits, directed / fits, fits, failures)


def _refit(
    recipe: Recipe, X: np.ndarray, names: Sequence[str], stream: np.random.SeedSequence
) -> np.ndarray | str:
    """The graph for one half of the rows, or why there is none."""
    rng = np.random.default_rng(stream)
    # Without replacement, because repeated rows distort kernel estimates.
    half = X[np.sort(rng.choice(len(X), len(X) // 2, replace=False))]
    columns = np.flatnonzero((half != half[0]).any(axis=0))
    if len(columns) < 2:
        return "fewer than 2 columns vary in it"
    seed = int(rng.integers(2**31))
    try:
        with warnings.catch_warnings(), blas_threads(1):
            warnings.simplefilter("ignore")  # the fit to all rows has given them
            estimate = recipe.fit(
                half[:, columns], [names[j] for j in columns.tolist()], seed, n_jobs=1
            )
    except InputError as error:
        return str(error)
    return np.asarray(placed(estimate, columns, len(names)).adjacency) != 0
