"""A confounded pair is shown everywhere, and is nowhere an edge."""

import json
import pickle
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import PathPatch, Polygon

import score
from score.core.checks import Samples
from score.discovery.methods import MethodTraits
from score.discovery.review import review
from score.reading import read_graph

ICE, SWIM = '=ice "cream"', "<b>swim</b>\\"
NAMES = ["price", ICE, SWIM]


def discovery(pairs):
    return score.Discovery(
        adjacency=pd.DataFrame([[0, 1, 0], [0, 0, 0], [0, 0, 0]], NAMES, NAMES),
        order=NAMES,
        p_values=None,
        stability=None,
        warnings=[],
        notes=["counted each row once", "fitted quickly"],
        method="mine",
        settings={
            "rows": 100,
            "options": {},
            "standardize": True,
            "prior": None,
            "bootstrap": 0,
            "seed": 0,
        },
        _confounded=pairs,
        _method_notes=["fitted quickly"],
    )


def test_a_pair_is_listed_once_and_never_beside_its_edge():
    found = pickle.loads(pickle.dumps(discovery([(SWIM, ICE), (ICE, SWIM), (ICE, "price")])))
    assert found.confounded == [(ICE, SWIM)] and found.edges == [("price", ICE)]
    assert "1 edge among" in repr(found) and "; 1 confounded pair\n" in repr(found)
    assert f"{ICE!r} ↔ {SWIM!r}" in repr(found) and "confounded" not in repr(discovery([]))


def test_no_file_holds_the_pair_as_an_edge(tmp_path):
    discovery([(ICE, SWIM)]).save(tmp_path)
    for name in ("edges.csv", "adjacency.csv", "graph.dot", "graph.graphml"):
        assert read_graph(tmp_path / name, NAMES).to_numpy().sum() == 1
    assert pd.read_csv(tmp_path / "confounded.csv").to_numpy().tolist() == [[f"'{ICE}", SWIM]]
    assert json.loads(nx.read_graphml(tmp_path / "graph.graphml").graph["confounded"]) == [
        [ICE, SWIM]
    ]
    assert "↔" in (tmp_path / "graph.dot").read_text("utf-8")
    assert "hidden common cause" in (tmp_path / "graph.svg").read_text("utf-8")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert re.search("↔&nbsp;<span [^>]*>&lt;b&gt;swim", page) and SWIM not in page
    parts = ["What was done to the table", "Counted each", "<h2>Graph", "fitted quickly"]
    assert sorted(parts, key=page.index) == parts

    discovery([]).save(tmp_path)
    assert not (tmp_path / "confounded.csv").exists()


def test_the_arc_is_dashed_and_has_two_heads():
    from matplotlib.figure import Figure

    ax = Figure().add_subplot()
    discovery([(ICE, SWIM)]).plot(ax)
    dashed = [line.get_linestyle() != "-" for line in ax.patches if type(line) is PathPatch]
    assert sorted(dashed) == [False, True]
    assert sum(type(head) is Polygon for head in ax.patches) == 3


@pytest.mark.parametrize("confounded", [False, True])
def test_a_confounded_pair_is_not_reported_as_a_missing_edge(confounded):
    hidden, e, f = np.random.default_rng(0).normal(size=(3, 200))
    samples = Samples(np.column_stack([hidden + e, hidden + f]), ["a", "b"], np.zeros(2, bool))
    found = score.Estimate(np.zeros((2, 2)), confounded=confounded * (1 - np.eye(2)))
    known = score.Prior(roots=["a", "b"]).constraints(samples.names)
    said = review(samples, found, known, MethodTraits()).warnings([])
    assert ["left with no edge" in text for text in said] == [True] * (not confounded)
