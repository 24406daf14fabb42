"""How often each edge comes back when the method sees only half of the rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from score.core.checks import Samples
from score.core.columns import renumbered
from score.core.errors import InputError
from score.core.limits import MIN_ROWS
from score.core.parallel import blas_threads, core_count
from score.core.progress import track
from score.discovery.fitting import ConfiguredMethod


@dataclass(frozen=True, eq=False)
class Stability:
    """Shares (d, d) of the fits that join i and j in any way, and that have i → j."""

    joined: np.ndarray
    directed: np.ndarray
    fits: int
    failures: list[str]

    def table(self, names: Sequence[str], order: np.ndarray) -> pd.DataFrame:
        """A row for each direction of each pair that any fit joined, the most stable first."""
        pairs = order[np.argwhere(self.joined[np.ix_(order, order)])]
        rows = [(names[i], names[j], self.joined[i, j], self.directed[i, j]) for i, j in pairs]
        shares = ["stability", "direction_stability"]
        table = pd.DataFrame(rows, columns=["cause", "effect", *shares])
        return table.sort_values(shares, ascending=False, kind="stable", ignore_index=True)

    def warnings(self) -> list[str]:
        lost = f"{len(self.failures)} of {len(self.failures) + self.fits} resamples failed"
        return [f"{lost}, and do not count; the first: {cause}" for cause in self.failures[:1]]


def check_rows(n: int) -> None:
    if n < 2 * MIN_ROWS:
        raise InputError(
            f"--bootstrap fits half of the rows at a time, so it needs {2 * MIN_ROWS}, not {n}"
        )


def resample(
    method: ConfiguredMethod, samples: Samples, count: int, seed: int, n_jobs: int
) -> Stability:
    """Each resample has its own random stream, so the number of processes changes nothing."""
    from joblib import Parallel, delayed

    streams = np.random.SeedSequence(seed).spawn(count)
    pool = Parallel(min(core_count(n_jobs), count), return_as="generator")
    answers = pool(delayed(_refit)(method, samples, stream) for stream in streams)
    joined, directed = np.zeros((2, len(samples.names), len(samples.names)))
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
    method: ConfiguredMethod, samples: Samples, stream: np.random.SeedSequence
) -> np.ndarray | str:
    """The graph for one half of the rows, or why there is none."""
    rng, (n, d) = np.random.default_rng(stream), samples.values.shape
    # Without replacement, because repeated rows distort kernel estimates.
    half = samples.values[np.sort(rng.choice(n, n // 2, replace=False))]
    columns = np.flatnonzero(np.fmin.reduce(half) < np.fmax.reduce(half)).tolist()
    if len(columns) < 2:
        return "fewer than 2 columns vary in it"
    levels = {}
    for j in samples.levels.keys() & columns:  # a rare level may be gone
        half[:, j], kept = renumbered(half[:, j], samples.levels[j])
        if len(kept) > 2:
            levels[columns.index(j)] = kept
    names = [samples.names[j] for j in columns]
    part = Samples(half[:, columns], names, np.zeros(len(names), bool), levels)
    A = np.zeros((d, d), bool)
    try:
        with warnings.catch_warnings(), blas_threads(1):
            warnings.simplefilter("ignore")  # The fit to all rows already gave these warnings.
            answer = method.fit(part, int(rng.integers(2**31)), n_jobs=1)
    except InputError as error:
        return str(error)
    A[np.ix_(columns, columns)] = answer.estimate.adjacency
    return A
