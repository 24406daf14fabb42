"""Threads for one fit. The work is split the same way whatever their number."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from score.core.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count(n_jobs: int | None) -> int:
    """None is one core, -1 all of them, -2 all but one."""
    if n_jobs is None or n_jobs > 0:
        return int(n_jobs or 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + int(n_jobs))


@contextmanager
def blas_threads(count: int) -> Iterator[None]:
    """Give SciPy's BLAS ``count`` threads, and NumPy's one where it has a copy of its own.

    Idle BLAS threads busy-wait, so alternating between two thread pools is slower than one thread.
    """
    import scipy.linalg  # noqa: F401  (only a loaded library can be limited)

    blas = ThreadpoolController().select(user_api="blas")
    paths = [library["filepath"] for library in blas.info()]
    numpys = blas.select(filepath=[path for path in paths if "numpy" in Path(path).parent.name])
    with blas.limit(limits=count), numpys.limit(limits=1):
        yield


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int, label: str = ""
) -> list[Result]:
    """``[function(item) for item in items]`` on ``n_jobs`` threads, with a bar if labelled."""
    items = list(items)

    def collect(results: Iterator[Result]) -> list[Result]:
        return list(track(results, label, len(items)) if label else results)

    if n_jobs == 1 or len(items) < 2:
        return collect(map(function, items))
    pool = ThreadPoolExecutor(n_jobs)
    try:
        return collect(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)
