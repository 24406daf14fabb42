"""The metrics, against known values and against slow twins written from their definitions."""

from collections import defaultdict
from itertools import combinations, permutations, product

import gadjid
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import score
from score.core.equivalence import cpdag, is_cpdag
from score.core.graphs import is_dag
from score.evaluation.adjustment import parent_adjustment_mistakes
from score.evaluation.sortability import r2_sortability, varsortability
from score.plugins import catalogue

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def graph(d, edges):
    A = np.zeros((d, d), dtype=np.int8)
    for edge in edges:
        A[edge] = 1
    return A


def loopless(d):
    cells = st.lists(st.integers(0, 1), min_size=d * d, max_size=d * d)
    return cells.map(lambda flat: np.reshape(flat, (d, d)) * (1 - np.eye(d, dtype=int)))


def dags(d):
    return st.builds(lambda A, p: np.triu(A)[np.ix_(p, p)], loopless(d), st.permutations(range(d)))


def sized(*parts):
    return st.integers(1, 6).flatmap(lambda d: st.tuples(*(part(d) for part in parts)))


def orders(d):
    return st.permutations(range(d))


def naive_sid(truth, estimate):
    """Compare adjusted regressions with the true effects in a generic linear model."""
    d = len(truth)
    effects = np.linalg.inv(np.eye(d) - truth * np.random.default_rng(0).uniform(0.5, 1, (d, d)))
    covariance = effects.T @ effects
    wrong = 0
    for i, j in permutations(range(d), 2):
        given = [i, *np.flatnonzero(estimate[:, i])]
        slopes = np.linalg.solve(covariance[np.ix_(given, given)], covariance[given, j])
        wrong += abs((0 if j in given else slopes[0]) - effects[i, j]) > 1e-9
    return wrong


def marked_edges(A):
    pairs = combinations(range(len(A)), 2)
    return {(i, j): (A[i, j], A[j, i]) for i, j in pairs if A[i, j] or A[j, i]}


def test_the_example_of_peters_and_buehlmann():
    edges = [(0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (1, 4)]
    truth = graph(5, [(0, 1), *edges])
    added = score.evaluate(truth, graph(5, [(0, 1), (2, 3), *edges]))
    reversed_ = score.evaluate(truth, graph(5, [(1, 0), *edges]))
    assert (added["shd"], added["sid"]) == (1, 0)
    assert (reversed_["shd"], reversed_["sid"]) == (1, 8)


@seeded
@given(sized(dags, dags))
def test_sid_counts_wrong_adjustments(pair):
    result = score.evaluate(*pair)
    assert result["sid"] == result["parent_aid"] == naive_sid(*pair)


@pytest.mark.parametrize("as_class", list(product([False, True], repeat=2)))
def test_the_search_of_dense_graphs_agrees_with_gadjid(as_class):
    rng = np.random.default_rng(0)
    for d in rng.integers(2, 15, size=200):
        pair = []
        for is_class in as_class:
            order = rng.permutation(d)
            dag = np.triu(rng.random((d, d)) < rng.random(), 1)[np.ix_(order, order)]
            pair.append(cpdag(dag) if is_class else dag)
        coded = [np.ascontiguousarray(A * (1 + A.T), dtype=np.int8) for A in pair]
        expected = gadjid.parent_aid(*coded, edge_direction="from row to column")[1]
        assert parent_adjustment_mistakes(*pair) == expected


def test_complete_graphs_of_500_variables_have_adjustment_distances(monkeypatch):
    monkeypatch.setattr(gadjid, "parent_aid", lambda *_, **__: pytest.fail("it takes minutes"))
    d = 500
    undirected = 1 - np.eye(d, dtype=int)
    # A DAG identifies every effect, and the complete undirected graph identifies none.
    assert score.evaluate(np.eye(d, k=1), undirected)["parent_aid"] == d * (d - 1)
    # Only the root's effects need no adjustment.
    assert score.evaluate(np.triu(undirected), np.zeros((d, d)))["sid"] == (d - 1) ** 2


@seeded
@given(sized(loopless, loopless))
def test_edge_counts_on_any_graphs(pair):
    true, found = map(marked_edges, pair)
    correct = len(true.items() & found.items())
    result = score.evaluate(*pair)
    assert result["shd"] == len(true.keys() | found.keys()) - correct
    assert result["precision"] == (correct / len(found) if found else None)
    assert result["recall"] == (correct / len(true) if true else None)
    if correct:
        assert result["f1"] == pytest.approx(2 / (1 / result["precision"] + 1 / result["recall"]))
    assert (result["sid"] is not None) == all(map(is_dag, pair))


@seeded
@given(sized(dags, orders))
def test_d_top_counts_backward_edges(case):
    truth, order = case
    result = score.evaluate(truth, None, order=order)
    assert result.pop("d_top") == sum(
        order.index(j) < order.index(i) for i, j in np.argwhere(truth)
    )
    assert set(result.values()) == {None}


@seeded
@given(sized(dags, dags, orders, orders, orders))
def test_labelled_graphs_are_matched_by_name(case):
    truth, estimate, order, rows, columns = case
    names = [f"v{i}" for i in range(len(truth))]
    labelled = pd.DataFrame(truth, names, names)
    shuffled = pd.DataFrame(estimate, names, names).iloc[rows, columns]
    expected = score.evaluate(truth, estimate, order)
    assert score.evaluate(labelled, shuffled, [names[i] for i in order]) == expected
    assert score.evaluate(labelled, shuffled, [columns.index(i) for i in order]) == expected
    assert score.evaluate(labelled, pd.DataFrame(estimate), order) == expected


def test_cpdags_are_exactly_the_equivalence_classes_on_four_nodes():
    pairs = list(combinations(range(4), 2))
    graphs = []
    for states in product(range(4), repeat=len(pairs)):
        A = np.zeros((4, 4), dtype=bool)
        for (i, j), state in zip(pairs, states, strict=True):
            A[i, j], A[j, i] = divmod(state, 2)
        graphs.append(A)
    classes = defaultdict(list)
    for A in filter(is_dag, graphs):
        open_pairs = [(i, j) for i, j in pairs if not (A[i, j] or A[j, i])]
        colliders = [(i, j, k) for i, j in open_pairs for k in range(4) if A[i, k] and A[j, k]]
        classes[str((open_pairs, colliders))].append(A)
    assert len(classes) == 185
    for members in classes.values():
        assert all(np.array_equal(cpdag(A), np.any(members, axis=0)) for A in members)
    unions = {np.any(members, axis=0).tobytes() for members in classes.values()}
    assert {A.tobytes() for A in graphs if is_cpdag(A)} == unions


def test_partly_directed_output():
    chain = graph(3, [(0, 1), (1, 2)])
    whole_class = score.evaluate(chain, chain + chain.T)
    assert (whole_class["shd"], whole_class["sid"], whole_class["parent_aid"]) == (2, None, 6)
    no_class = score.evaluate(chain, graph(3, [(0, 1), (1, 2), (2, 1)]))
    assert (no_class["shd"], no_class["sid"], no_class["parent_aid"]) == (1, None, None)
    cycle = score.evaluate(chain, graph(3, [(0, 1), (1, 2), (2, 0)]))
    assert (cycle["shd"], cycle["sid"], cycle["parent_aid"]) == (1, None, None)


@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_any_dtype_and_layout_counts_past_255(dtype):
    complete = np.triu(np.ones((30, 30)), 1).astype(dtype)
    assert score.evaluate(complete, complete.T)["shd"] == 435


@pytest.mark.parametrize(
    ("estimate", "order", "message"),
    [
        (np.zeros((3, 3)), None, "3 variables"),
        (np.zeros((2, 3)), None, "square"),
        ([[0, np.nan], [0, 0]], None, "NaN"),
        ([[0, 0.4], [0, 0]], None, "weights"),
        (np.eye(2), None, "self-loop"),
        (np.zeros((2, 2)), [0, 0], "exactly once"),
        (None, None, "nothing to evaluate"),
        (None, ["rain", "mud"], "'mud'"),
        (pd.DataFrame(0, ["rain", "Wet"], ["rain", "Wet"]), None, "did you mean 'wet'"),
        (pd.DataFrame(0, ["rain"], ["rain"]), None, "'wet'"),
        (pd.DataFrame(0, ["wet", "wet"], ["wet", "wet"]), None, "repeated"),
        (pd.DataFrame(0, ["a", "b"], ["rain", "wet"]), None, "rows"),
    ],
)
def test_bad_estimates_are_refused(estimate, order, message):
    truth = pd.DataFrame([[0, 1], [0, 0]], ["rain", "wet"], ["rain", "wet"])
    with pytest.raises(score.InputError, match=message):
        score.evaluate(truth, estimate, order)


def test_the_metric_files_agree_with_evaluate():
    truth = graph(4, [(0, 1), (1, 2), (2, 3)])
    found = graph(4, [(0, 1), (2, 1)])
    for estimate in (score.Estimate(found), score.Estimate(order=np.array([3, 0, 2, 1]))):
        for name, value in score.evaluate(truth, estimate).items():
            assert catalogue.find("metrics", name).function(truth, estimate) == value


@seeded
@given(sized(dags))
def test_sortability_follows_its_definition(case):
    (A,) = case
    d = len(A)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, d)) @ rng.normal(size=(d, d))
    G = nx.DiGraph(A)
    paths = {(i, j, len(p)) for i, j in permutations(G, 2) for p in nx.all_simple_paths(G, i, j)}
    if not paths:
        assert varsortability(X, A) is None and r2_sortability(X, A) is None
        return
    X -= X.mean(axis=0)
    residual = np.array([np.linalg.lstsq(np.delete(X, j, 1), X[:, j])[1][0] for j in range(d)])
    r2 = np.round(1 - residual / (X**2).sum(axis=0), 10)
    for measure, s in ((varsortability, X.var(axis=0)), (r2_sortability, r2)):
        rising = [(np.sign(s[j] - s[i]) + 1) / 2 for i, j, _ in paths]
        assert measure(X, A) == pytest.approx(np.mean(rising))
    assert varsortability(X / X.std(axis=0), A) == 0.5


def test_r2_sortability_survives_constant_and_copied_columns():
    x = np.random.default_rng(0).normal(size=20)
    assert r2_sortability(np.c_[np.ones(20), x, 2 * x], graph(3, [(0, 1)])) == 1
