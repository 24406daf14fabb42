"""Confounded pairs and settled arrows, on their way from a plug-in to a job's record."""

import sys

import numpy as np
import pandas as pd
import pytest

from score import Dataset, Estimate, InputError
from score.cli import main
from score.plugins.answers import check_dataset, check_estimate
from score.plugins.clock import Clock
from score.study import load
from score.workflow.keys import Keys
from score.workflow.tasks.evaluate import estimate_of
from score.workflow.tasks.fit import fit

CHAIN = np.eye(5, k=1, dtype=np.int8)
PAIRS = np.eye(5, k=3, dtype=np.int8) + np.eye(5, k=-3, dtype=np.int8)
# Column j has the mean 10 j, by which a method knows it after the shuffle.
X = np.random.default_rng(0).normal(size=(30, 5)) + 10 * np.arange(5)
PLUGIN = """
import score
def fit(X, *, seed):
    rank = X.mean(axis=0).argsort().argsort()
    gap = rank - rank[:, None]
    return score.Estimate(gap == 1, confounded=abs(gap) == 3, settled=(gap == 1) & (rank > 2))
"""
SCRIPT = """
import sys
header, row = open(sys.argv[1]).read().split()[:2]
x = [name for _, name in sorted(zip(map(float, row.split(",")), header.split(",")))]
lists = [(0, 1), (1, 2), (2, 3), (3, 4)], [(0, 3), (4, 1)], [(2, 3), (3, 4)]
for path, pairs in zip(sys.argv[2:], lists):
    open(path, "w").write("from,to\\n" + "".join(f"{x[i]},{x[j]}\\n" for i, j in pairs))
"""
COMMAND = [sys.executable, "mine.py", "{data}", "{output}", "{confounded}", "{settled}"]


def fitted(entry, scratch):
    (method,) = load({"seeds": 1, "data": ["anm"], "methods": [{"name": "mine", **entry}]}).methods
    return estimate_of(fit(Keys().method(method), X, CHAIN, 0, scratch, Clock(), 1), 5)


@pytest.mark.parametrize("kind", ["plug-in", "python", "command"])
def test_they_come_back_from_the_shuffle_in_the_stored_columns(project, numpy_only, kind):
    project.write(*(("mine.py", SCRIPT) if kind == "command" else ("baselines/mine.py", PLUGIN)))
    entries = {
        "plug-in": {},
        "python": {"python": str(numpy_only)},
        "command": {"command": COMMAND},
    }
    found = fitted(entries[kind], project.root)
    assert np.array_equal(found.adjacency, CHAIN) and np.array_equal(found.confounded, PAIRS)
    assert np.argwhere(found.settled).tolist() == [[2, 3], [3, 4]]


def test_a_command_must_write_what_it_asks_for_and_its_options_keep_their_names(project):
    project.write("mine.py", SCRIPT.replace("argv[2:]", "argv[2:3]"))
    with pytest.raises(InputError, match=r"wrote no edge list to \{confounded\}"):
        fitted({"command": COMMAND}, project.root)
    found = fitted({"command": COMMAND, "confounded": 1, "settled": 2}, project.root)
    assert found.confounded is None and found.settled is None


def test_labelled_frames_are_matched_by_their_labels():
    names, order = [f"x{j}" for j in range(5)], ["x2", "x0", "x4", "x1", "x3"]
    pairs, chain = (pd.DataFrame(A, names, names).loc[order, order] for A in (PAIRS, CHAIN))
    found = check_estimate(Estimate(CHAIN, confounded=pairs, settled=chain), 5, "mine")
    assert np.array_equal(found.confounded, PAIRS) and np.array_equal(found.settled, CHAIN)
    data = check_dataset(Dataset(pd.DataFrame(X, columns=names), CHAIN, 1, pairs), "mine")
    assert np.array_equal(data.confounded, PAIRS)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (CHAIN, r"must be symmetric, but has 1 at \[0, 1\]"),
        (PAIRS / 2, "holds 0.5"),
        (np.eye(5), "self-loop"),
        (PAIRS[:4, :4], "4 variables"),
        ([(0, 3)], "square"),
    ],
)
def test_bad_pairs_are_refused(pairs, message):
    with pytest.raises(InputError, match=f"confounded pairs that mine returned.*{message}"):
        check_estimate(Estimate(CHAIN, confounded=pairs), 5, "mine")
    with pytest.raises(InputError, match=f"confounded pairs that mine returned.*{message}"):
        check_dataset(Dataset(X, CHAIN, confounded=pairs), "mine")


@pytest.mark.parametrize("graph", [CHAIN.T, CHAIN + CHAIN.T, 0 * CHAIN, None])
def test_only_an_arrow_of_the_graph_can_be_settled(graph):
    with pytest.raises(InputError, match="needs a graph" if graph is None else "no arrow 0 → 1"):
        check_estimate(Estimate(graph, np.arange(5), settled=CHAIN), 5, "mine")


def test_check_gives_a_metric_the_true_pairs_and_tries_it_without(project, capsys):
    project.write("metrics/own.py", "def measure(t, e, *, confounded): return confounded.sum()")
    assert main(["check", "metrics/own.py"]) == 0
    said = capsys.readouterr()
    assert "6 for the true graph" in said.out and "the true pairs are not known" in said.err
