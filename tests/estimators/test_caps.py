"""CaPS, against its definition. tests/peers holds it to its published figure on Sachs."""

import numpy as np

import score
from score.core.graphs import complete_dag, is_dag
from score.estimators.score.caps import CaPS, parent_scores, supplemented
from score.numerics.stein import Stein

# 2 → 0 → 1, linear with equal noise variances, and 3 apart.
CHAIN = np.zeros((4, 4), int)
CHAIN[[2, 0], [0, 1]] = 1
X = np.random.default_rng(1000).normal(size=(400, 4)) @ np.linalg.inv(np.eye(4) - CHAIN)


def test_a_linear_gaussian_chain_is_directed():
    found = CaPS().fit(X)
    assert np.array_equal(found.adjacency_, CHAIN) and (complete_dag(found.order_) >= CHAIN).all()


def test_a_parent_score_is_how_far_the_parents_mean_moves_without_the_child():
    whole, without_0 = (Stein(columns, 0.001).H.mean(axis=0) for columns in (X, X[:, 1:]))
    P = parent_scores([X], 0.001)
    np.testing.assert_allclose(P[:, 0], [0, *np.abs(without_0 - whole[1:])])
    assert P[2, 0] > 3 * P[3, 0]


def test_edges_are_added_from_the_highest_and_close_no_cycle():
    A = np.zeros((4, 4), bool)
    A[0, 1] = True
    P = np.zeros((4, 4))
    P[[1, 2, 1, 3], [2, 0, 0, 0]] = [2, 3, 9, 0.9]
    assert np.argwhere(supplemented(A, P, 1)).tolist() == [[0, 1], [2, 0]]
    assert not supplemented(A & False, P, 0).any()


def test_a_low_rigor_tests_fewer_edges_and_adds_more_within_the_prior():
    strict, loose = CaPS().fit(X), CaPS(rigor=1).fit(X)
    assert np.isfinite(loose.p_values_).sum() < np.isfinite(strict.p_values_).sum()
    added = (loose.adjacency_ == 1) & np.isnan(loose.p_values_)
    assert added.any() and is_dag(loose.adjacency_)
    assert loose.scores_[added].min() > loose.scores_[loose.adjacency_ == 0].max()
    barred = score.Prior(forbidden=[(int(i), int(j)) for i, j in np.argwhere(added)])
    assert not CaPS(rigor=1, prior=barred).fit(X).adjacency_[added].any()
