"""Tiny plug-ins for tests of whole studies.

A study hides a data set's seed and the order of its columns from a method. These data carry both:
seed s has 30 + s rows, and column j has the mean 10 j. The true graph is a chain.
"""

import textwrap
from pathlib import Path

GENERATOR = """\
import os
import numpy as np, score
def generate(*, seed, d=4, k=1):
    X = np.random.default_rng(seed).normal(size=(30 + seed, d)) + 10 * np.arange(d)
    return score.Dataset(X, np.eye(d, k=k), weight=seed + 1)
"""


def method(*lines, options="k=1", top=""):
    """A baseline that finds the toy's graph, after ``lines``. It notes each call in calls.txt."""
    body = "\n".join(
        [
            "number, rank = len(X) - 30, X.mean(axis=0).argsort().argsort()",
            "print(__name__.split('_')[-1], number, file=open('calls.txt', 'a'), flush=True)",
            "note = ''",
            *map(textwrap.dedent, lines),
            "gap = rank - rank[:, None]",
            "return score.Estimate(gap == k, rank.argsort(), note=note, scores=-abs(gap - k))",
        ]
    )
    head = f"import os, subprocess, sys, time\nimport numpy as np, score\n{top}\n"
    return f"{head}def fit(X, *, seed, {options}):\n{textwrap.indent(body, '    ')}\n"


def calls():
    """The method and the data set's seed of each call since this was last asked, sorted."""
    path = Path("calls.txt")
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return sorted(lines)
