"""The graph helpers, against networkx."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from score.core import graphs
from score.core.errors import InputError

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


@st.composite
def graph_and_order(draw):
    d = draw(st.integers(1, 7))
    A = np.zeros((d, d), dtype=np.int8)
    for i, j in draw(st.lists(st.tuples(*[st.integers(0, d - 1)] * 2), max_size=2 * d)):
        A[i, j] = i != j
    return A, draw(st.permutations(range(d)))


@seeded
@given(graph_and_order())
def test_topological_order_is_the_earliest_by_preference(case):
    A, prefer = case
    G = nx.DiGraph(A)
    assert graphs.is_dag(A) == nx.is_directed_acyclic_graph(G)
    if graphs.is_dag(A):
        expected = list(nx.lexicographical_topological_sort(G, key=prefer.index))
        assert graphs.causal_order(A, prefer).tolist() == expected
    else:
        with pytest.raises(InputError, match="cycle"):
            graphs.causal_order(A, prefer)


@seeded
@given(graph_and_order())
def test_reachable_is_the_transitive_closure(case):
    A, _ = case
    given = A.astype(bool)
    closure = nx.transitive_closure(nx.DiGraph(A), reflexive=False)
    assert np.array_equal(graphs.reachable(given), nx.to_numpy_array(closure))
    assert np.array_equal(given, A)


@seeded
@given(graph_and_order())
def test_a_complete_dag_has_its_order(case):
    _, order = case
    A = graphs.complete_dag(graphs.check_order(order, len(order)))
    assert A.sum() == len(order) * (len(order) - 1) // 2
    assert graphs.causal_order(A).tolist() == order


@seeded
@given(graph_and_order(), st.sampled_from([bool, np.uint8, np.float32, object]))
def test_check_adjacency_keeps_the_edges(case, dtype):
    A, _ = case
    checked = graphs.check_adjacency(np.asfortranarray(A.astype(dtype)))
    assert checked.dtype == np.int8 and checked.flags.c_contiguous
    assert np.array_equal(checked, A)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([[0, 1], [0]], "numbers"),
        ([["a", "b"], ["c", "d"]], "numbers"),
        ([[0, 1j], [0, 0]], "numbers"),
        (np.zeros((0, 0)), "square"),
        ([0, 1], "square"),
        (np.zeros((3, 3)), "3 variables"),
        ([[0, np.inf], [0, 0]], "inf"),
        ([[0, -1], [0, 0]], "weights"),
        ([[0, 257], [0, 0]], "weights"),
        ([[0, 0], [0, 1]], "self-loop at variable 1"),
    ],
)
def test_check_adjacency_refuses(graph, message):
    with pytest.raises(InputError, match=message):
        graphs.check_adjacency(graph, 2)


@pytest.mark.parametrize("order", [[0, 1], [0, 1, 1], [1, 2, 3], [0, 1, 1.5], "abc", None])
def test_check_order_refuses(order):
    with pytest.raises(InputError, match="exactly once"):
        graphs.check_order(order, 3)
