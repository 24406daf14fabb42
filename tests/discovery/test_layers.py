"""The layout of a graph's picture."""

from itertools import combinations, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from score.discovery.report import layers
from score.discovery.report.layers import place

ORDER = list("abcdefgh")
HEIGHTS = {name: 20.0 + 5 * k for k, name in enumerate(ORDER)}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.permutations(ORDER).map(lambda names: tuple(names[:2])), max_size=14))
def test_edges_run_rightwards_and_nothing_overlaps(edges):
    found = place(ORDER, edges, HEIGHTS)
    assert set(found.routes) == {tuple(sorted(edge)) for edge in edges}
    assert set(found.y) == {point for route in found.routes.values() for point in route}
    for ends, route in found.routes.items():
        assert (route[0], route[-1]) == ends
        assert all(found.layer[v] == found.layer[u] + 1 for u, v in pairwise(route))
    for u, v in combinations(found.y, 2):
        if found.layer[u] == found.layer[v]:
            assert abs(found.y[u] - found.y[v]) > (HEIGHTS.get(u, 0) + HEIGHTS.get(v, 0)) / 2


def test_a_chain_is_straight_and_lies_above_a_smaller_part():
    found = place(ORDER, [("a", "b"), ("c", "d"), ("d", "e")], HEIGHTS)
    assert abs(found.y["c"] - found.y["e"]) < 1e-9 and found.y["c"] < found.y["a"]


def test_a_graph_that_needs_no_crossing_has_none():
    y = place(ORDER, [("a", "f"), ("b", "d"), ("b", "e"), ("c", "e"), ("c", "f")], HEIGHTS).y
    for (a, b), (c, d) in combinations(["af", "bd", "be", "ce", "cf"], 2):
        assert (y[a] - y[c]) * (y[b] - y[d]) >= 0


def test_a_lone_cause_stands_next_to_its_effect():
    found = place(ORDER, [("a", "b"), ("b", "d"), ("c", "d")], HEIGHTS)
    assert found.layer["c"] == found.layer["b"] == 1


def test_past_the_limit_long_edges_go_straight(monkeypatch):
    monkeypatch.setattr(layers, "_MAX_WAYPOINTS", 0)
    found = place(ORDER, [("a", "b"), ("b", "c"), ("a", "c")], HEIGHTS)
    assert found.routes["a", "c"] == ["a", "c"]
