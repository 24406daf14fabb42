"""A prior's matrices allow exactly the graphs that its words allow."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import score
from score.core.graphs import complete_dag, is_dag, reachable
from score.discovery.knowledge import check_honoured, named_prior, restricted

NAMES = list("abcd")
some = st.lists(st.integers(0, 3), max_size=3)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(some, some, st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_placing_roots_and_leaves_rules_out_no_graph(roots, leaves, tier):
    tiers = [[j for j in range(4) if tier[j] == level] for level in (1, 2, 3)]  # 0 is no tier
    known = score.Prior(tiers=tiers, roots=roots, leaves=leaves).constraints(NAMES)
    assert is_dag(known.before) and (reachable(known.before) == known.before).all()
    anywhere = np.zeros((4, 4), bool)
    for order in permutations(range(4)):
        levels = [tier[j] for j in order if tier[j]]
        if levels == sorted(levels):
            A = complete_dag(np.array(order)) != 0
            A[:, roots] = A[leaves] = False
            assert is_dag(A | known.before)
            anywhere |= A
    assert (known.allowed == anywhere).all()


def test_roots_and_leaves_come_from_a_file_or_a_dict_and_survive_a_restriction(tmp_path):
    (tmp_path / "known.yaml").write_text("Roots: [a, b]\nleaves: d\n")
    for source in (tmp_path / "known.yaml", {"roots": (0, "b"), "leaves": "d"}):
        prior = named_prior(source, NAMES)
        assert prior == score.Prior([], [], [], ["a", "b"], ["d"])
    assert restricted(prior, ["b", "c"]) == score.Prior([], [], [], ["b"], [])
    with pytest.raises(score.InputError, match="not a list of names"):
        named_prior({"roots": [["a", "b"]]}, NAMES)


def test_an_answer_may_order_a_root_late_but_not_point_to_it():
    A, prior = np.zeros((4, 4)), score.Prior(roots=["d"])
    check_honoured(score.Estimate(A, np.arange(4)), prior, NAMES, "mine")
    A[0, 3] = 1
    with pytest.raises(score.InputError, match="ruled-out edge 'a' → 'd'"):
        check_honoured(score.Estimate(A, np.arange(4)), prior, NAMES, "mine")
