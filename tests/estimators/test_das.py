"""DAS's screens against a literal one, and on graphs with a known answer."""

import pickle

import numpy as np
import pytest
from scipy.stats import ttest_ind

import score
from score.core.graphs import causal_order, complete_dag
from score.estimators.score import das
from score.numerics.stein import Stein


def literal_screen(blocks, order, allowed, rule):
    found = np.zeros_like(allowed)
    for end, leaf in enumerate(order[1:], 1):
        seen = list(order if rule == "median" else order[: end + 1])
        H = np.vstack([Stein(X[:, seen], 0.001).hessian_row(seen.index(leaf)) for X in blocks])
        entry = dict(zip(seen, H.T, strict=True))
        if rule == "median":
            size = {j: abs(np.median(entry[j])) for j in order[:end] if allowed[j, leaf]}
            size[leaf], untested = abs(np.median(entry[leaf])), 5
        else:
            size, untested = {j: abs(entry[j]).mean() for j in order[:end]}, int(end == 1)
        ranked = sorted(size, key=size.get, reverse=True)[:21]
        sizes = np.abs([entry[j] for j in ranked])
        p = ttest_ind(sizes, sizes[-1:], axis=1, equal_var=False, alternative="greater").pvalue
        for rank, j in enumerate(ranked):
            found[j, leaf] = allowed[j, leaf] and (rank < untested or p[rank] < 0.01)
    return found


@pytest.mark.parametrize("rule", das.SCREENS)
@pytest.mark.parametrize(("blocks", "share"), [(1, 1), (2, 0.7)])
def test_matches_the_literal_screen(rule, blocks, share):
    data = score.simulate("ER2", 26, 160, mechanism="sine", seed=1000)
    order, parts = causal_order(data.adjacency), np.split(data.samples.to_numpy(), blocks)
    allowed = (np.random.default_rng(0).random((26, 26)) < share) & ~np.eye(26, dtype=bool)
    found = das.SCREENS[rule](parts, order, allowed, 0.001, n_jobs=blocks)
    np.testing.assert_array_equal(found, literal_screen(parts, order, allowed, rule))
    assert 5 < found.sum(axis=0).max() <= 20 and not (found & ~complete_dag(order)).any()


def test_the_authors_screen_keeps_the_parents_and_few_others():
    data = score.simulate("ER1", 25, 600, seed=1000)
    A, X = data.adjacency == 1, data.samples.to_numpy()
    found = das.median_screen([X], causal_order(A), ~np.eye(25, dtype=bool), 0.001)
    assert found[A].mean() >= 0.8 and found.sum() < 0.6 * 300


def test_an_unpickled_das_keeps_its_screen():
    model = score.SCORE(pruner="stein")
    assert pickle.loads(pickle.dumps(model)).screen == "median"
    del model.screen  # as the first release stored it
    assert pickle.loads(pickle.dumps(model)).screen == "mean"
