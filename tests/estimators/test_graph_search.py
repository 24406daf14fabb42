"""ScoreGP's search, on node scores that are tables and so have a known best graph."""

from itertools import product

import numpy as np
import pytest

import score
from score.core.graphs import causal_order, is_dag
from score.core.prior import Constraints
from score.estimators.score_gp.flex.sources import prefer_sources
from score.estimators.score_gp.odds import log_odds
from score.estimators.score_gp.search import NodeModel, Search


class Table:
    """A node's evidence is that of the best listed set among its parents."""

    def __init__(self, worth):
        self.worth = worth

    def root(self, node):
        return NodeModel(node, (), 0.0, -np.inf)

    def fit(self, parents, near, bar):
        listed = [v for (j, *P), v in self.worth.items() if j == near.node and {*P} <= {*parents}]
        return NodeModel(near.node, parents, max(listed, default=0.0), -np.inf)

    def screen(self, model, candidates):
        useful = {c for j, *P in self.worth if j == model.node for c in P}
        return np.array([5.0 * (c in useful) for c in candidates])


def searched(worth, d, start=(), prior=None):
    known = (prior or score.Prior()).constraints([f"x{j}" for j in range(d)])
    A = known.required.copy()
    for edge in start:
        A[edge] = True
    search = Search(Table(worth), 5.0, known, 1)
    search.run(A, causal_order(A | known.before))
    return search


def edges(search):
    return {tuple(edge) for edge in np.argwhere(search.graph()).tolist()}


def test_an_edge_must_pay_its_penalty():
    assert edges(searched({(1, 0): 6, (2, 0): 4}, 3, start=[(0, 2), (1, 2)])) == {(0, 1)}


def test_growth_goes_on_through_a_loss():
    assert edges(searched({(3, 0): 3, (3, 0, 1): 6, (3, 0, 1, 2): 40}, 4)) == {
        (0, 3),
        (1, 3),
        (2, 3),
    }


def test_a_reversal_lets_both_ends_choose_anew():
    worth = {(1, 0): 30, (0, 1): 25, (0, 1, 2): 60}
    assert edges(searched(worth, 3, start=[(0, 1)])) == {(1, 0), (2, 0)}


def test_the_prior_holds_against_the_evidence():
    prior = score.Prior(required=[(2, 1)], forbidden=[(1, 0)])
    assert edges(searched({(1, 0): 30, (0, 1): 90}, 3, prior=prior)) == {(0, 1), (2, 1)}


@pytest.mark.parametrize("seed", range(10))
def test_no_single_change_improves_the_answer(seed):
    rng = np.random.default_rng(seed)
    gain = rng.uniform(0, 20, (4, 4)) * ~np.eye(4, dtype=bool)
    sets = [np.flatnonzero(chosen) for chosen in product([0, 1], repeat=4)]
    worth = {(j, *P): gain[P, j].sum() for j in range(4) for P in sets if j not in P}
    A = searched(worth, 4).graph()
    assert is_dag(A)
    for i, j in np.argwhere(gain):
        B = A.copy()
        B[i, j], B[j, i] = not A[i, j], False
        assert not is_dag(B) or ((gain - 5) * B).sum() <= ((gain - 5) * A).sum()


def test_log_odds_weigh_an_arrow_against_its_reversal_and_no_edge():
    W = log_odds(searched({(1, 0): 25, (0, 1): 23, (2, 1): 3}, 3))
    assert W[0, 1] == pytest.approx(20 - np.logaddexp(0, 18))
    assert W[1, 0] == pytest.approx(18 - np.logaddexp(0, 20))
    assert W[0, 2] < W[1, 2] < 0  # no evidence, and too little
    chain = log_odds(searched({(1, 0): 25, (2, 1): 25}, 3))
    assert chain[2, 0] < np.delete(chain, [0, 4, 6, 8]).min()  # it would close a cycle


@pytest.mark.parametrize(("direct", "parent"), [(47, 0), (40, 1)])
def test_a_source_replaces_its_reading_only_where_the_evidence_is_close(direct, parent):
    search = Search(Table({(1, 0): 500, (2, 1): 50, (2, 0): direct}), 5.0, Constraints.none(3), 1)
    search.run(np.eye(3, k=1, dtype=bool), np.arange(3))
    prefer_sources(search, n=100)
    assert edges(search) == {(0, 1), (parent, 2)}
