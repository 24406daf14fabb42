"""On Windows, results can be read and drawn, and running a study says to use WSL."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import os, sys
import matplotlib.pyplot, multiprocessing.reduction, pandas, subprocess  # They know each system.
sys.modules["fcntl"] = sys.modules["resource"] = None
del os.fork, os.wait4, multiprocessing.reduction.sendfds, multiprocessing.reduction.recvfds
import score
from score.cli import main

folder = sys.argv[1]
assert len(score.load(folder).runs)
commands = [["list"], ["table", folder], ["plot", folder, "--kind", "points", "-o", "p.png"]]
print([main(words) for words in [*commands, ["bench", "quick"]]])
"""


def test_results_open_and_bench_refuses(project):
    folder = Path(__file__).parents[1] / "released" / "v2" / "results"
    done = subprocess.run([sys.executable, "-c", SCRIPT, folder], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1:] == ["[0, 0, 0, 2]"], done.stderr
    assert "use WSL" in done.stderr and not Path("results").exists()
