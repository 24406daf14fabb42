"""Names that are numbers, or that differ only in what cannot be seen."""

import io
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import score
from score.writing.escaping import distinct_labels, dot
from score.writing.graph_files import dot_text, graphml

ALIKE = ["a b", "a\nb", "a\tb", "a  b", "a\rb", "a\\nb", "a\x01b", "a\x02b", " a b"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.text(' \n\t\\n"&#;1(e)é\u0301', max_size=4), max_size=12))
def test_different_names_stay_different(names):
    assert len(set(map(dot, names))) == len(names)
    for shorten in (str, lambda label: label[:1]):
        labels = distinct_labels(names, shorten).values()
        assert len(set(labels)) == len(names) and all(map(str.isprintable, labels))


def test_a_line_break_alone_shows_as_a_space():
    assert distinct_labels(["Heat\n(°C)", "b"]) == {"Heat\n(°C)": "Heat (°C)", "b": "b"}


def test_graph_files_keep_alike_names_apart():
    graph = nx.path_graph(ALIKE, nx.DiGraph)
    assert nx.is_isomorphic(nx.read_graphml(io.BytesIO(graphml(graph))), graph)
    text = dot_text(graph)
    assert len(set(re.findall(r'^  (".*?") ->', text, re.M))) == len(ALIKE) - 1
    assert re.match(r".*graph\s*\{.*\}\s*", text.replace("\n", " "))  # how DoWhy knows DOT


@pytest.mark.parametrize("labels", [[1, 2, 3], ["1", "2", "3"], [1.0, 2.0, 3.0], [2, 1, 0]])
def test_a_number_that_names_two_columns_is_refused(labels):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), columns=labels)
    with pytest.raises(score.InputError, match="ambiguous"):
        score.discover(frame, prior={"forbidden": [[1, 2]]})
    with pytest.raises(score.InputError, match="ambiguous"):
        score.CAM(prior=score.Prior(tiers=[[1], [2]])).fit(frame)


@pytest.mark.parametrize(
    "labels, edge", [([1, 2, 3], ("3", "1")), ([10, 20, 30], (30, 10)), ([0, 1, 2], (2, 0))]
)
def test_a_number_with_one_reading_is_taken(labels, edge):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), columns=labels)
    prior = score.Prior(required=[edge])
    assert score.discover(frame, "score", prior=prior).edges == [tuple(map(str, edge))]
    assert np.argwhere(score.SCORE(prior=prior).fit(frame).adjacency_).tolist() == [[2, 0]]


@pytest.mark.filterwarnings("ignore::score.DataWarning")
def test_every_output_shows_alike_names_apart(tmp_path):
    a, e, f = np.random.default_rng(0).normal(size=(3, 100))
    result = score.discover(
        {"a b": a, "a\nb": a**2 + e / 3, "a\rb": np.sin(2 * a) + f / 5}, "score"
    )
    result.save(tmp_path)
    for name in ("report.html", "graph.svg"):
        text = (tmp_path / name).read_text("utf-8")
        assert all(f">{label}<" in text for label in ("a b", r"a\nb", r"a\rb"))
    assert r"a\textbackslash{}nb" in (tmp_path / "edges.tex").read_text("utf-8")
    assert list(pd.read_csv(tmp_path / "order.csv").variable) == result.order
