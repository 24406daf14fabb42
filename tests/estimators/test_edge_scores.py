"""Edge scores, and the log p-values behind them."""

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.metrics import roc_auc_score

import score
from score.numerics.additive.significance import log_f_tail


@pytest.fixture(scope="module")
def X():
    """0 → 1 and 0 → 2, both too strong for a p-value, the first the stronger; 3 is alone."""
    x, e1, e2, alone = np.random.default_rng(0).uniform(-1, 1, size=(4, 500))
    return np.column_stack([x, x**2 + 0.002 * e1, np.sin(4 * x) + 0.1 * e2, alone])


@pytest.mark.parametrize("k", [1, 2, 9])
@pytest.mark.parametrize(("df", "t"), [(200, 50), (200, 1e7), (990, 3e3), (990, 1e9), (1e5, 2e3)])
def test_the_log_tail_matches_quadrature(k, df, t):
    density, F = stats.f(k, df).logpdf, t / k
    width = 1e-6 * F / (density(F) - density(F * (1 + 1e-6)))
    u = np.linspace(0, 40, 4001)
    area = integrate.simpson(np.exp(density(F + width * u) - density(F)), x=width * u)
    expected = density(F) + np.log(area)
    assert log_f_tail(np.array([t]), k, df)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("pruner", ["gam", "pygam"])
def test_p_values_that_underflow_do_not_tie(X, pruner):
    apart = score.Prior(forbidden=[(1, 2)])
    model = score.SortAndPrune([0, 1, 2, 3], pruner=pruner, prior=apart).fit(X)
    P, W = model.p_values_, model.scores_
    assert P[0, 1] == P[0, 2] == 0
    assert np.inf > W[0, 1] > W[0, 2] > 745 > W[0, 3] >= 0
    np.testing.assert_allclose(W[:3, 3], -np.log(P[:3, 3]), atol=1e-12)
    assert (W[np.isnan(P)] == -1).all() and np.isnan(P).sum() == 11


def test_a_required_edge_comes_first_and_a_constant_last(X):
    with pytest.warns(score.DataWarning, match="constant"):
        model = score.CAM(prior=score.Prior([(3, 1)])).fit(np.column_stack([X, np.ones(500)]))
    W = model.scores_
    assert np.argwhere(W.max() == W).tolist() == [[3, 1]]
    assert (W[4] == W.min()).all() and (W[:, 4] == W.min()).all()


@pytest.mark.parametrize(
    "model",
    [
        score.SCORE(),
        score.SCORE(pruner="stein"),
        score.NoGAM(),
        score.CAM(),
        score.CAM(pruner=None),
        score.GraNDAG(),
        score.GraNDAG(pruner=None),
    ],
    ids=repr,
)
def test_scores_rank_the_true_edges_high(model):
    x, e1, e2, alone = np.random.default_rng(0).normal(size=(4, 400))
    y = 2 * np.cos(1.5 * x) + 0.5 * e1
    W = model.fit(np.column_stack([1.5 * np.abs(y) + 0.5 * e2, alone, x, y])).estimate_.scores
    truth = np.zeros((4, 4))
    truth[2, 3] = truth[3, 0] = 1
    assert W is model.scores_ and roc_auc_score(truth.ravel(), W.ravel()) == 1
