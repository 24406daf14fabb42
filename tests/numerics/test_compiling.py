import os
import subprocess
import sys

PROGRAM = """
import numpy as np
from score.numerics import lapack
lapack.factorise(lapack.gram(np.eye(2)))
"""


def test_a_run_says_once_that_it_compiles_and_the_next_says_nothing(tmp_path):
    command, variables = [sys.executable, "-c", PROGRAM], os.environ | {"NUMBA_CACHE_DIR": tmp_path}
    first, second = (
        subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert len(first.stderr.splitlines()) == 1 and "compiling" in first.stderr
    assert first.stdout == second.stdout == second.stderr == ""
