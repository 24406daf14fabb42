"""Metrics of edge scores against scikit-learn, and of equivalence classes against enumeration."""

from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from score import Estimate
from score.core.graphs import complete_dag
from score.plugins import catalogue

seeded = settings(derandomize=True, deadline=None, max_examples=50, database=None)
D = 5
PAIRS = ~np.eye(D, dtype=bool)
ORDERS = [complete_dag(order) for order in permutations(range(D))]
ARROW = np.array([[0, 1], [0, 0]])

marks = arrays(np.int8, (D, D), elements=st.integers(0, 1), fill=st.nothing())
graphs = marks.map(lambda A: A * PAIRS)
dags = st.builds(np.multiply, marks, st.sampled_from(ORDERS))
tied_scores = arrays(float, (D, D), elements=st.integers(-2, 2) | st.floats(-9, 9))
NAMES = ["auroc", "auprc", "direction", "shd", "shd_cpdag", "skeleton_f1"]
METRICS = {name: catalogue.find("metrics", name) for name in NAMES}


def measure(name, truth, *graph, **parts):
    return catalogue.run_metric(METRICS[name], truth, Estimate(*graph, **parts))


def colliders(A):
    apart = [(i, j) for i, j in combinations(range(D), 2) if not (A[i, j] or A[j, i])]
    return [(i, j, k) for i, j in apart for k in range(D) if A[i, k] and A[j, k]]


def members(dag):
    """Every DAG with the same skeleton and v-structures."""
    turned = {((dag | dag.T) * order).tobytes(): (dag | dag.T) * order for order in ORDERS}
    return [A for A in turned.values() if colliders(A) == colliders(dag)]


@seeded
@given(dags.filter(np.any), tied_scores)
def test_areas_are_scikit_learns(truth, W):
    for name, twin in (("auroc", roc_auc_score), ("auprc", average_precision_score)):
        assert measure(name, truth, scores=W) == pytest.approx(twin(truth[PAIRS], W[PAIRS]))


@seeded
@given(dags.filter(np.any), tied_scores)
def test_nan_ranks_last_and_infinities_at_the_ends(truth, W):
    wild = np.select([W <= -1, W >= 1], [np.where(W < -1, np.nan, -np.inf), np.inf], W)
    for name in ("auroc", "auprc"):
        assert measure(name, truth, scores=wild) == measure(name, truth, scores=W.clip(-1, 1))


@pytest.mark.parametrize("name", ["auroc", "auprc"])
def test_areas_need_scores_and_a_true_edge(name):
    assert measure(name, ARROW, ARROW) is None
    assert measure(name, 0 * ARROW, scores=ARROW) is None
    assert measure(name, ARROW, scores=ARROW) == 1


@seeded
@given(dags.filter(np.any))
def test_the_right_class_scores_perfectly_in_any_form(truth):
    same = members(truth)
    # A member, a member with some edges left open, and the whole class.
    for graph in (same[0], same[0] | same[len(same) // 2], np.max(same, axis=0)):
        assert measure("shd_cpdag", truth, graph) == 0
        assert measure("skeleton_f1", truth, graph) == 1


@seeded
@given(dags, dags)
def test_shd_cpdag_is_the_distance_between_the_classes(truth, graph):
    classes = [np.max(members(A), axis=0) for A in (truth, graph)]
    assert measure("shd_cpdag", truth, graph) == measure("shd", *classes)


def test_a_graph_in_no_class_is_taken_as_it_is():
    collider = np.array([[0, 1, 0], [0, 0, 0], [0, 1, 0]])
    assert measure("shd_cpdag", collider, collider + collider.T) == 2
    assert measure("shd_cpdag", collider, np.roll(np.eye(3, dtype=int), 1, axis=1)) == 2
    assert measure("shd_cpdag", collider, order=np.arange(3)) is None


@seeded
@given(dags.filter(np.any), graphs)
def test_skeleton_f1_is_scikit_learns(truth, graph):
    true, found = ((A | A.T)[np.triu_indices(D, 1)] for A in (truth, graph))
    assert measure("skeleton_f1", truth, graph) == pytest.approx(f1_score(true, found))


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"scores": [[0, -1], [-2, 0]], "order": [1, 0], "adjacency": ARROW.T}, 1),
        ({"scores": [[0, -1], [np.nan, 0]], "adjacency": 0 * ARROW}, 1),
        ({"scores": [[0, 3], [3, 0]], "order": [1, 0], "adjacency": ARROW}, 0),
        ({"order": [0, 1], "adjacency": 0 * ARROW}, 1),
        ({"adjacency": ARROW.T}, 0),
        ({"adjacency": ARROW + ARROW.T}, 0.5),
        ({"scores": np.full((2, 2), np.nan), "adjacency": 0 * ARROW}, 0.5),
    ],
)
def test_direction_asks_the_scores_then_the_order_then_the_graph(parts, expected):
    assert measure("direction", ARROW, **parts) == expected
    assert measure("direction", ARROW.T, **parts) == 1 - expected


def test_direction_is_blank_unless_the_truth_is_one_arrow():
    assert measure("direction", 0 * ARROW, ARROW) is None
    assert measure("direction", np.eye(3, k=1), np.eye(3, k=1)) is None
