import zlib
from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import BSpline
from scipy.linalg import subspace_angles
from scipy.optimize import brentq

from score.core.errors import InputError
from score.numerics import lapack
from score.numerics.additive import AdditiveModels, boosting, gcv, splines
from score.numerics.additive.models import basis_dimension
from score.numerics.additive.significance import log_tail


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_running_sums_match_the_cubic_matrix(rng):
    knots, x, delta = (
        np.sort(rng.normal(size=40)),
        rng.normal(size=25) * 2,
        rng.normal(size=(40, 3)),
    )
    expected = np.abs(x[:, None] - knots) ** 3 @ delta
    np.testing.assert_allclose(splines.cubic_sums(x, knots, delta), expected, atol=1e-10)


def test_lanczos_matches_a_full_eigendecomposition(rng):
    knots = np.sort(rng.laplace(size=300))
    values, vectors = np.linalg.eigh(np.abs(knots[:, None] - knots) ** 3)
    top = np.argsort(-np.abs(values))[:10]
    D, U = splines.leading_eigenpairs(knots, 10)
    np.testing.assert_allclose(D, values[top], rtol=1e-8)
    assert subspace_angles(U, vectors[:, top]).max() < 1e-6


@pytest.mark.parametrize(("values", "columns"), [(2, 1), (3, 2), (6, 5), (5000, 9)])
def test_basis_is_centred_orthonormal_and_no_larger_than_the_data_allow(rng, values, columns):
    x = rng.integers(values, size=6000).astype(float)
    spline = splines.ThinPlate(x)
    basis = spline.basis(10)
    assert len(spline.knots) <= splines.MAX_KNOTS
    np.testing.assert_allclose(basis.columns @ basis.columns.T, np.eye(columns), atol=1e-8)
    np.testing.assert_allclose(basis.columns.sum(axis=1), 0, atol=1e-8)
    np.testing.assert_allclose(basis.at(x[:9]), basis.columns.T[:9], atol=1e-9)


def test_basis_dimension():
    assert [basis_dimension(1000, m) for m in (1, 33, 38, 49, 300, 500)] == [10, 10, 9, 7, 3, 2]
    with pytest.raises(InputError, match="too few"):
        basis_dimension(20, 19)


def test_cached_code_is_renewed_when_the_lapack_bindings_change():
    source = Path(lapack.__file__).read_text(encoding="utf-8")
    assert f"{zlib.crc32(source.encode()):08x}" == gcv.LAPACK_CRC


def test_gcv_derivatives_match_finite_differences(rng):
    X = rng.normal(size=(200, 4))
    X[:, 3] += np.sin(2 * X[:, 0])
    r, term = AdditiveModels(X).regression(3, [0, 1, 2], 3), np.repeat(np.arange(3), 9)

    def at(rho):
        S = np.exp(rho)[term] * r.s
        value, *state = gcv.solve(r.G, r.b, r.yy, 200, S)
        return value, *gcv.derivatives(*state, S, term)

    rho = np.array([-4.0, -1.0, 0.5])
    _, gradient, hessian = at(rho)
    for k, step in enumerate(1e-5 * np.eye(3)):
        up, down = at(rho + step), at(rho - step)
        assert (up[0] - down[0]) / 2e-5 == pytest.approx(gradient[k], abs=1e-8)
        np.testing.assert_allclose((up[1] - down[1]) / 2e-5, hessian[k], atol=1e-8)


def test_fit_recovers_the_curves(rng):
    X = rng.uniform(-2, 2, size=(2000, 3))
    X[:, 2] = np.sin(2 * X[:, 0]) + 0.5 * X[:, 1] + 0.3 * rng.normal(size=2000)
    fit, grid = AdditiveModels(X).fit(2, [0, 1]), np.linspace(-1.8, 1.8, 20)
    np.testing.assert_allclose(fit.curve(0, grid)[0], np.sin(2 * grid), atol=0.1)
    np.testing.assert_allclose(fit.curve(1, grid)[0], 0.5 * grid, atol=0.1)
    assert fit.edf.sum() + 1 + fit.df == pytest.approx(2000)
    assert fit.rss == pytest.approx(fit.residuals @ fit.residuals)
    assert fit.effects[1] == pytest.approx(0.25 * 4 / 3 / 0.09, rel=0.15)


@pytest.mark.parametrize("r", [1.05, 1.5, 2.3, 6.8])
def test_tail_matches_simulation(rng, r):
    k, v, size = int(r), r % 1, 400_000
    weights = [1] * (k - 1) + [(1 + v + sign * np.sqrt(1 - v * v)) / 2 for sign in (1, -1)]
    T = rng.normal(size=(size, k + 1)) ** 2 @ weights / (rng.chisquare(50, size) / 50)
    levels = np.array([0.5, 0.05, 0.005])
    found = np.exp(log_tail(np.quantile(T, 1 - levels), r, 50))
    np.testing.assert_allclose(found, levels, rtol=0.07)


def test_term_test_holds_its_level_on_noise(rng):
    models = AdditiveModels(rng.normal(size=(300, 60)))
    others = [rng.permutation(60)[:4] for _ in range(1000)]
    p = np.concatenate([models.fit(child, parents).p_values for child, *parents in others])
    # Choosing the smoothness from the same data makes the test slightly liberal, as in mgcv.
    assert 0.035 < (p < 0.05).mean() < 0.085
    assert (p < 0.001).mean() < 0.004


def test_boosting_matches_explicit_smoothers(rng):
    X = rng.normal(size=(150, 4))
    X[:, 3] += np.sin(2 * X[:, 0]) + 0.4 * X[:, 1]
    D, smoothers = np.diff(np.eye(24), 2, axis=0), []
    for x in X.T[:3]:
        knots = x.min() + np.ptp(x) / 21 * np.arange(-3, 25)
        B = BSpline.design_matrix(x, knots, 3, extrapolate=True).toarray()

        def S(rho, B=B):
            return B @ np.linalg.solve(B.T @ B + np.exp(rho) * D.T @ D, B.T)

        smoothers.append(S(brentq(lambda rho: np.trace(2 * S(rho) - S(rho).T @ S(rho)) - 4, 0, 15)))
    r, counts = X[:, 3] - X[:, 3].mean(), [0] * 4
    for _ in range(100):
        i = np.argmin([np.sum((r - S @ r) ** 2) for S in smoothers])
        r = r - 0.1 * smoothers[i] @ r
        counts[i] += 1
    assert boosting.pick_counts(X, ~np.eye(4, dtype=bool))[:, 3].tolist() == counts
