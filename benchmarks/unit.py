"""F, the unit of time: 49 Cholesky factorisations of a 1000×1000 matrix."""

import time
from statistics import median

import numpy as np
from scipy.linalg import lapack
from threadpoolctl import threadpool_limits

SIZE, COUNT = 1000, 49


def unit() -> float:
    """In CPU seconds on one thread, at its least: LAPACK in place, with no copy and no check."""
    X, times = np.random.default_rng(0).standard_normal((SIZE, SIZE)), []
    with threadpool_limits(1):
        A = X @ X.T + np.eye(SIZE)
        for _ in range(COUNT):
            work = A.copy("F")
            start = time.thread_time()
            lapack.dpotrf(work, lower=1, clean=0, overwrite_a=1)
            times.append(time.thread_time() - start)
    return COUNT * median(times)
