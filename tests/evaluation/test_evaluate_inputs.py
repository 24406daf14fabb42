"""score.evaluate on the objects that users hold."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import score

NAMES = ["mud", "idle", "delay", "rain"]  # in no causal order
EDGES = [("rain", "mud"), ("mud", "delay")]
A = np.array([[(a, b) in EDGES for b in NAMES] for a in NAMES], dtype=int)
TRUTH = pd.DataFrame(A, NAMES, NAMES)
MARKS = A.T - A  # causal-learn's


class Tensor(np.ndarray):
    """As gCastle's: an array with labels, and none of a DataFrame's methods."""

    @classmethod
    def of(cls, matrix, labels):
        tensor = matrix.view(cls)
        tensor.index = tensor.columns = pd.Index(labels)
        return tensor


def causal_learn(marks, names=("X1", "X2", "X3", "X4")):
    return SimpleNamespace(G=SimpleNamespace(graph=marks, get_node_names=lambda: list(names)))


FORMS = {
    "networkx": nx.DiGraph(EDGES),
    "weighted networkx": nx.DiGraph([(*edge, {"weight": -0.3}) for edge in EDGES]),
    "edge table": pd.DataFrame(EDGES, columns=["cause", "effect"]),
    "networkx's edge table": nx.to_pandas_edgelist(nx.DiGraph(EDGES)),
    "pairs": EDGES,
    "sparse": sparse.csr_array(A),
    "sparse matrix": sparse.coo_matrix(A),
    "gCastle": Tensor.of(A[::-1, ::-1], NAMES[::-1]),
    "gCastle unlabelled": Tensor.of(A, range(4)),
    "gCastle model": SimpleNamespace(learn=None, causal_matrix=Tensor.of(A, NAMES)),
    "lingam": SimpleNamespace(fit=None, adjacency_matrix_=-0.7 * A.T, causal_order_=[3, 1, 0, 2]),
    "causal-learn": causal_learn(MARKS),
    "causal-learn named": causal_learn(MARKS[::-1, ::-1], NAMES[::-1]),
    "data set": score.Dataset(pd.DataFrame(columns=NAMES[::-1]), A[::-1, ::-1]),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_on_either_side(form):
    assert score.evaluate(TRUTH, FORMS[form])["shd"] == 0
    assert score.evaluate(FORMS[form], TRUTH)["shd"] == 0
    assert score.evaluate(TRUTH.T, FORMS[form])["shd"] == 2


@pytest.mark.filterwarnings("ignore::score.DataWarning")
@pytest.mark.parametrize("names", [None, list("dcba")])
def test_a_fit_in_all_its_forms(names):
    data = score.simulate("ER1", d=4, n=150, seed=1)
    X = data.samples.to_numpy() if names is None else data.samples.set_axis(names, axis=1)
    truth = data.adjacency if names is None else pd.DataFrame(data.adjacency, names, names)
    found, model = score.discover(X, "score", n_jobs=1), score.SCORE().fit(X)
    shuffled = truth if names is None else truth.iloc[::-1, ::-1]
    expected = score.evaluate(data.adjacency, model.adjacency_, model.order_)
    assert score.evaluate(shuffled, model) == expected
    expected = score.evaluate(truth, found.adjacency, found.order)
    assert found.edges and score.evaluate(shuffled, found) == expected
    for form in (found.to_frame(), found.to_networkx(), found.edges):
        assert score.evaluate(shuffled, form) == expected | {"d_top": None}


def test_undirected_edges():
    table = pd.DataFrame(EDGES, columns=["cause", "effect"]).assign(directed=False)
    for form in (table, nx.Graph(EDGES), causal_learn(-A - A.T)):
        assert score.evaluate(TRUTH, form) == score.evaluate(A, A + A.T)


@pytest.mark.parametrize(
    ("truth", "estimate", "message"),
    [
        (A, MARKS, "causal-learn.*G == -1.*causes as rows"),
        (A, 0.7 * A.T, "lingam.*effects as rows"),
        (A, 2 * A, "undirected"),
        (A, causal_learn(A + A.T), "hidden common causes"),
        (A, score.SCORE(), "fit it first"),
        (A, nx.DiGraph(EDGES), "no names to match"),
        (TRUTH, [("rian", "mud")], "did you mean 'rain'"),
        (TRUTH, [("mud", "mud")], "self-loop"),
        (TRUTH, pd.DataFrame({"cause": ["mud"], "effect": [None]}), "lacks"),
        (TRUTH, pd.DataFrame({"from": ["mud"], "to": ["rain"], "weight": [0]}), "weight 0"),
        (EDGES, score.Estimate(order=np.arange(3)), "the order name different variables"),
        (None, A, "true graph is missing"),
    ],
)
def test_refusals(truth, estimate, message):
    with pytest.raises(score.InputError, match=message):
        score.evaluate(truth, estimate)


def test_numbers_as_names():
    numbered = pd.DataFrame(A, [1, 2, 3, 4], [1, 2, 3, 4])
    worded = numbered.rename(index=str, columns=str).iloc[::-1, ::-1]
    result = score.evaluate(worded, numbered, order=[4, 2, 1, 3])
    assert (result["shd"], result["d_top"]) == (0, 0)
    from_zero = pd.DataFrame(A).rename(index=str, columns=str).iloc[::-1, ::-1]
    assert score.evaluate(from_zero, pd.DataFrame(A))["shd"] == 0
    with pytest.raises(score.InputError, match="labels or positions"):
        score.evaluate(A, pd.DataFrame(A).iloc[::-1, ::-1], order=[3, 1, 0, 2])


def test_more_metrics_only_on_request():
    estimate = score.Estimate(TRUTH.iloc[::-1, ::-1], scores=A[::-1, ::-1] * 2.5)
    usual = ["shd", "sid", "d_top", "precision", "recall", "f1", "parent_aid"]
    assert list(score.evaluate(TRUTH, estimate)) == usual
    more = {"auroc": 1, "auprc": 1, "shd_cpdag": 0, "skeleton_f1": 1}
    assert score.evaluate(TRUTH, estimate, metrics=list(more)) == more
    with pytest.raises(score.InputError, match="did you mean 'auroc'"):
        score.evaluate(TRUTH, estimate, metrics=["aurok"])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.permutations(range(5)), st.integers(0, 999))
def test_the_order_of_networkx_nodes_does_not_matter(nodes, seed):
    truth, found = np.triu(np.random.default_rng(seed).random((2, 5, 5)) < 0.4, 1)
    graph = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(np.argwhere(found).tolist())
    assert score.evaluate(truth, graph, nodes) == score.evaluate(truth, found, nodes)
