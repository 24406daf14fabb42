"""``confounded_f1``, from Python and from the command line."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import score
from score import Dataset, Estimate, InputError
from score.cli import main
from score.evaluation import METRICS
from score.plugins import catalogue

NAMES = ["a", "b", "c", "d"]
CHAIN = np.eye(4, k=1, dtype=int)


def marked(*pairs):
    B = np.zeros((4, 4), int)
    for i, j in pairs:
        B[i, j] = B[j, i] = 1
    return B


def f1(truth, estimate):
    return score.evaluate(truth, estimate, metrics=["confounded_f1"])["confounded_f1"]


TRUTH = Dataset(pd.DataFrame(np.eye(4), columns=NAMES), CHAIN, confounded=marked((0, 2), (1, 3)))
SETS = st.sets(st.sampled_from([(i, j) for j in range(4) for i in range(j)]))


@given(SETS, SETS)
@settings(max_examples=40, derandomize=True, deadline=None)
def test_it_is_the_f1_of_two_sets_of_pairs(true, claimed):
    expected = 2 * len(true & claimed) / (len(true) + len(claimed)) if true | claimed else 1
    estimate = Estimate(CHAIN, confounded=marked(*claimed))
    assert f1(Estimate(CHAIN, confounded=marked(*true)), estimate) == expected
    plugin = catalogue.find("metrics", "confounded_f1")
    assert catalogue.run_metric(plugin, CHAIN, estimate, marked(*true)) == expected


def test_it_is_blank_unless_both_sides_speak_of_confounding():
    assert f1(TRUTH, CHAIN) is None
    assert f1(CHAIN, Estimate(CHAIN, confounded=marked((0, 2)))) is None


def test_pairs_follow_their_names():
    def frame(matrix, order):
        return pd.DataFrame(matrix, NAMES, NAMES).loc[list(order), list(order)]

    one = marked((0, 2))
    estimates = [
        Estimate(frame(CHAIN, "badc"), confounded=frame(one, "dacb")),
        Estimate(frame(CHAIN, "badc"), confounded=frame(one, "badc").to_numpy()),
        Estimate(frame(CHAIN, "badc"), confounded=[("c", "a")]),
        Estimate([("d", "b")], confounded=[("c", "a")]),
        Estimate(order=np.arange(4), confounded=one),
    ]
    assert [f1(TRUTH, estimate) for estimate in estimates] == [2 / 3] * 5
    assert f1(TRUTH, Estimate(CHAIN, confounded=np.zeros((4, 4)))) == 0
    assert f1(TRUTH, Estimate(frame(CHAIN, "badc"), confounded=[])) == 0


@pytest.mark.parametrize(
    ("estimate", "message"),
    [
        (Estimate(CHAIN, confounded=CHAIN), "must be symmetric"),
        (Estimate(CHAIN, confounded=np.zeros((3, 3))), "3 variables"),
        (Estimate(order=np.arange(4), confounded=np.zeros((3, 3))), r"shape \(4, 4\)"),
        (Estimate(order=np.arange(4), confounded=[("a", "b")]), "no graph"),
        (Estimate(pd.DataFrame(CHAIN, NAMES, NAMES), confounded=[("a", "e")]), "variable 'e'"),
        (Estimate([("a", "b")], confounded=marked((0, 1))), "no names"),
    ],
)
def test_pairs_that_do_not_fit_are_refused(estimate, message):
    with pytest.raises(InputError, match=message):
        f1(TRUTH, estimate)


def test_the_command_reads_the_pairs_that_simulate_writes(project, capsys):
    assert main(["simulate", "-d", "8", "-n", "20", "--hidden", "0.2", "--out", "."]) == 0
    true = np.argwhere(np.triu(score.simulate(d=8, n=20, hidden=0.2).confounded))
    (i, j), files = true[0], ["evaluate", "truth.csv", "truth.csv", "--confounded"]
    for text, expected in ((f"from,to\nx{j},x{i}\n", 2 / (1 + len(true))), ("from,to\n", 0)):
        assert main([*files, "confounded.csv", str(project.write("mine.csv", text))]) == 0
        printed = json.loads(capsys.readouterr().out)
        assert printed["confounded_f1"] == expected < 1 and printed["shd"] == 0


def test_the_shipped_metrics_are_those_of_evaluate_and_no_others(project, monkeypatch):
    assert set(catalogue.METRICS) == {*METRICS, "direction"}
    assert all(catalogue.is_shipped(catalogue.find("metrics", name)) for name in catalogue.METRICS)
    monkeypatch.setattr(catalogue, "shipped", lambda folder: project.root / folder)  # a clone
    project.write("metrics/own.py", "def measure(truth, estimate): return 1")
    assert not catalogue.is_shipped(catalogue.find("metrics", "own"))
