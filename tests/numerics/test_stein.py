import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold, cross_val_predict

from score.estimators.ordering import row_blocks
from score.estimators.score import nogam
from score.numerics import kernel
from score.numerics.stein import Stein


def literal(X, eta):
    """The score (n, d) and the whole Hessian (n, d, d), straight from the formulas."""
    n, d = X.shape
    D = X[:, None] - X[None]
    distances = np.linalg.norm(D, axis=2)
    s = np.sort(distances, axis=None)[(n * n - 1) // 2]
    K = np.exp(-(distances**2) / (2 * s**2)) / s
    inverse = np.linalg.inv(K + eta * np.eye(n))
    G = inverse @ (-np.einsum("ab,abj->aj", K, D) / s**2)
    h = np.einsum("ab,abl,abj->alj", K, D, D) / s**4 - K.sum(1)[:, None, None] * np.eye(d) / s**2
    return G, np.einsum("ab,blj->alj", inverse, h) - G[:, :, None] * G[:, None, :]


@pytest.mark.parametrize("n", [21, 64, 151])
def test_matches_the_literal_formulas(n):
    X = np.random.default_rng(n).standard_normal((n, 4)) * [1, 2, 0.5, 3] + 100
    stein, (G, hessian) = Stein(X, 0.001), literal(X, 0.001)
    np.testing.assert_allclose(stein.G, G, atol=1e-7)
    np.testing.assert_allclose(stein.H, np.einsum("ajj->aj", hessian), atol=1e-7)
    np.testing.assert_allclose(stein.hessian_row(2), hessian[:, 2], atol=1e-7)


def test_approaches_the_analytic_score_and_hessian():
    def errors(n):  # x ~ N(0, 1), y = sin x + N(0, 1)
        x, e = np.random.default_rng(0).standard_normal((2, n))
        stein = Stein(np.column_stack([x, np.sin(x) + e]), eta=0.05)
        G = np.column_stack([-x + e * np.cos(x), -e])
        H = np.column_stack([-1 - np.cos(x) ** 2 - e * np.sin(x), -np.ones(n)])
        return np.median(np.abs(stein.G - G)), np.median(np.abs(stein.H - H))

    few, many = np.array(errors(100)), np.array(errors(3000))
    assert (many < few / 2).all()
    assert (many < [0.1, 0.2]).all()


def test_a_wild_row_does_not_spoil_the_others():
    X = np.random.default_rng(0).standard_normal((100, 3))
    far, wild = X.copy(), X.copy()
    far[0, 0], wild[0, 0] = 1e3, 1e14
    np.testing.assert_allclose(Stein(wild, 0.001).H, Stein(far, 0.001).H, atol=1e-6)


def test_bandwidth_when_most_rows_are_tied():
    X = np.zeros((50, 2))
    X[:5, 0] = 3
    assert kernel.median_distance(kernel.squared_distances(X)) == 3


@pytest.mark.parametrize("n", [3, 4, 9, 30, 501])
@pytest.mark.parametrize("decimals", [1, 15])
def test_the_bracketed_median_is_exact(n, decimals):
    X = np.random.default_rng(n).standard_normal((n, 2)).round(decimals)
    D = cdist(X, X, "sqeuclidean")
    expected = np.sqrt(np.quantile(D, 0.5, method="lower"))
    assert kernel.median_distance(np.where(np.tri(n, k=-1), np.nan, D)) == expected


def test_the_vectorised_exponential_matches_numpy():
    D = np.random.default_rng(0).uniform(0, 10, (70, 70)) ** 2
    expected = np.exp(-D)
    kernel.exponentiate(D, 1.0)
    np.testing.assert_allclose(np.triu(D), np.triu(expected), rtol=2e-14)


def test_row_blocks_use_every_row_once():
    blocks = row_blocks(np.arange(2500.0)[:, None], 1000)
    assert [len(block) for block in blocks] == [834, 833, 833]
    assert sorted(np.vstack(blocks).ravel()) == list(range(2500))


@pytest.mark.parametrize("inputs", [1, 3])
def test_nogam_residuals_match_scikit_learn(inputs):
    rng = np.random.default_rng(0)
    X = 2 * rng.standard_normal((200, inputs))
    y = np.sin(X[:, 0]) + rng.standard_normal(200)
    model = KernelRidge(alpha=nogam.RIDGE, kernel="rbf", gamma=nogam.GAMMA)
    expected = y - cross_val_predict(model, X, y, cv=KFold(nogam.FOLDS))
    np.testing.assert_allclose(nogam.out_of_fold_residuals(X, y), expected, atol=1e-7)
    if inputs == 1:
        np.testing.assert_allclose(nogam.out_of_fold_residuals_1d(X[:, 0], y), expected, atol=1e-6)
