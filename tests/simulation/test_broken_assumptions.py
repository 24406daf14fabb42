"""Each way of breaking the model, by its effect on the data."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import score
from score.plugins import catalogue
from score.simulation import violations
from score.simulation.equations import solve
from score.simulation.mechanisms import MECHANISMS

ALL = {name: 0.5 for name in violations.NAMES} | {"levels": 50}


def draw(graph, d, n, **options):
    data = score.simulate(graph, d, n, **options)
    return data.samples.to_numpy(), data.adjacency


def residual(y, P):
    design = np.c_[np.ones(len(y)), P]
    return y - design @ np.linalg.lstsq(design, y)[0]


def dependence(x, y):
    """The p-value of a chi-squared test of independence, on quintiles."""
    bins = [(stats.rankdata(v, "ordinal") - 1) * 5 // len(v) for v in (x, y)]
    return stats.chi2_contingency(stats.contingency.crosstab(*bins).count).pvalue


def triangle(A):
    return np.argsort(A.sum(axis=0))


def test_clean_data_are_those_of_the_first_release():
    X, _ = draw("ER1", 3, 50, mechanism="mlp", noise="laplace", seed=7, **dict.fromkeys(ALL, 0))
    np.testing.assert_allclose(
        X[-1], [-1.751796281985022, -1.8538432940693603, -0.4088140490402395], rtol=1e-12
    )


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize("name", ALL)
def test_each_changes_the_samples_and_not_the_graph(name, mechanism):
    clean, truth = draw("ER2", 6, 40, mechanism=mechanism)
    X, A = draw("ER2", 6, 40, mechanism=mechanism, **{name: ALL[name]})
    assert np.array_equal(A, truth) and not np.allclose(X, clean, atol=1e-3)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_no_violation_shifts_the_draws_of_the_functions_or_the_noise(mechanism):
    def next_draws(**options):
        rng = {name: np.random.default_rng(i) for i, name in enumerate(["f", "noise", *ALL])}
        A, broken = np.triu(np.ones((8, 8), int), 1), violations.Violations(**options)
        roots = violations.hidden_parents(8, broken.hidden, rng["hidden"])
        solve(A, roots, np.ones(8), 30, "gauss", mechanism, False, broken, rng)
        return rng["f"].random(), rng["noise"].random()

    assert next_draws(**ALL) == next_draws()


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_hidden_roots_join_the_stated_share_of_pairs(mechanism):
    def joined(rho):
        X, _ = draw("ER0", 30, 3000, mechanism=mechanism, hidden=rho)
        return np.mean([dependence(*X.T[[i, j]]) < 1e-4 for i, j in combinations(range(15), 2)])

    assert joined(0) == 0
    assert 0.03 < joined(0.05) < 0.3  # above 0.05: pairs that draw the same root are all joined


def test_the_recorded_pairs_are_those_that_depend_on_each_other_with_no_edge():
    data = score.simulate("ER0", 12, 4000, mechanism="linear", hidden=0.15)
    dependent = (abs(data.samples.corr().to_numpy()) > 0.07) & ~np.eye(12, dtype=bool)
    assert 10 < data.confounded.sum() < 100
    assert data.confounded[dependent].all()
    assert dependent[data.confounded == 1].mean() > 0.85  # two roots' linear effects may cancel
    assert np.array_equal(score.simulate("ER1", 4, 10).confounded, np.zeros((4, 4)))


def test_many_hidden_parents_do_not_blur_into_independent_noise():
    X, _ = draw("ER0", 20, 3000, hidden=1)
    assert np.mean(abs(np.corrcoef(X.T)[np.triu_indices(20, 1)]) > 0.06) > 0.3  # 0.001 by chance


def test_measurement_error_is_independent_noise_that_children_do_not_see():
    clean, _ = draw("ER2", 6, 20_000, mechanism="linear", noise="uniform")
    X, _ = draw("ER2", 6, 20_000, mechanism="linear", noise="uniform", measurement_error=0.3)
    error = X - clean
    np.testing.assert_allclose(error.var(axis=0) / clean.var(axis=0), 0.3, rtol=0.04)
    np.testing.assert_allclose(np.corrcoef(error.T, clean.T)[:6], np.eye(6, 12), atol=0.03)
    assert abs(stats.kurtosis(error)).max() < 0.15


def test_heteroscedastic_noise_is_the_clean_noise_times_a_function_of_the_parent():
    noise, _ = draw("ER0", 2, 2000, mechanism="linear")
    clean, A = draw("ER0.5", 2, 2000, mechanism="linear")
    X, _ = draw("ER0.5", 2, 2000, mechanism="linear", heteroscedastic=0.5)
    ((i, j),) = np.argwhere(A)
    g = np.log(1 + (X - clean)[:, j] / noise[:, j]) / 0.5
    assert np.array_equal(X[:, i], clean[:, i])
    assert abs(g).max() < 2 and 0.7 < g.std() < 1
    assert np.median(abs(np.diff(g[np.argsort(X[:, i])]))) < 0.01
    assert dependence(X[:, i], abs(residual(X[:, j], X[:, i]))) < 1e-20


def test_post_nonlinear_warps_that_share_of_nodes_and_keeps_their_ranks():
    clean, _ = draw("ER0", 200, 300)
    X, _ = draw("ER0", 200, 300, post_nonlinear=0.3)
    warped = (clean != X).any(axis=0)
    assert warped.mean() == pytest.approx(0.3, abs=0.08)
    assert np.array_equal(X.argsort(axis=0), clean.argsort(axis=0))
    slopes = (np.diff(np.sort(X.T)) / np.diff(np.sort(clean.T)))[warped]
    assert slopes.min() > 1 / 9 and slopes.max() < 9
    assert (slopes.max(axis=1) > 2.5 * slopes.min(axis=1)).all()


def test_children_see_the_warp_and_their_noise_is_not_additive():
    X, A = draw("ER0.5", 2, 3000, mechanism="linear", post_nonlinear=1)
    ((i, j),) = np.argwhere(A)
    # Neighbours in the cause differ by noise alone, and additive noise has one size throughout.
    gaps = np.diff(X[np.argsort(X[:, i]), j])[::2]
    assert dependence(np.arange(len(gaps)), abs(gaps)) < 1e-10


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize("others", [{}, {"standardize": "during", "post_nonlinear": 1}])
def test_cancelled_paths_make_the_ends_of_a_true_edge_independent(mechanism, others):
    options = {"mechanism": mechanism, "seed": 1, **others}
    clean, A = draw("ER1", 3, 3001, **options)
    X, _ = draw("ER1", 3, 3001, unfaithful=1, **options)
    i, j, k = triangle(A)
    assert dependence(clean[:, i], clean[:, k]) < 1e-6 and dependence(X[:, i], X[:, k]) > 0.01
    assert dependence(X[:, j], X[:, k]) < 1e-6
    np.testing.assert_allclose(X[:, [i, j]], clean[:, [i, j]])


def test_that_share_of_triangles_cancels():
    triangles = np.kron(np.eye(200, dtype=int), np.triu(np.ones((3, 3), int), 1))
    chosen = violations.cancellations(triangles, 0.3, np.random.default_rng(0))
    assert len(chosen) / 200 == pytest.approx(0.3, abs=0.08)


@pytest.mark.parametrize("seed", range(5))
def test_overlapping_triangles_leave_exactly_the_true_parents(seed):
    noise, _ = draw("ER0", 8, 50, seed=seed)
    X, A = draw("ER2.5", 8, 50, mechanism="linear", unfaithful=1, seed=seed)
    W = np.linalg.lstsq(X, X - noise)[0]  # exact, since X = X W + noise
    assert np.array_equal(abs(W) > 1e-8, A)
    total = np.linalg.inv(np.eye(8) - W)
    assert (abs(total[A == 1]) < 1e-8).any()


def test_autocorrelation_adds_the_previous_row_before_children_see_it():
    noise, _ = draw("ER0", 5, 2000)
    X, A = draw("ER1", 5, 2000, mechanism="linear", autocorrelation=0.6)
    for j in range(5):
        innovation = X[1:, j] - 0.6 * X[:-1, j] - noise[1:, j]
        assert abs(residual(innovation, X[1:, A[:, j] == 1])).max() < 1e-9
    root = X[:, A.sum(axis=0).argmin()]
    assert np.corrcoef(root[1:], root[:-1])[0, 1] == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize(("share", "count"), [(0, 0), (0.3, 3), (1, 10)])
def test_that_share_of_mechanisms_is_linear(share, count):
    noise, _ = draw("ER0", 11, 100)
    X, A = draw("SF2", 11, 100, linear_share=share)
    misfits = [residual((X - noise)[:, j], X[:, A[:, j] == 1]).std() for j in range(11)]
    assert (np.array(misfits)[A.any(axis=0)] < 1e-9).sum() == count


def test_levels_are_the_nearest_equally_spaced_values():
    clean, _ = draw("ER1", 4, 300, noise="uniform")
    X, _ = draw("ER1", 4, 300, noise="uniform", levels=5)
    for x, exact in zip(X.T, clean.T, strict=True):
        grid = np.linspace(exact.min(), exact.max(), 5)
        np.testing.assert_allclose(x, grid[abs(exact[:, None] - grid).argmin(axis=1)])
        assert len(set(x)) == 5


@pytest.mark.parametrize(
    ("noise", "law"),
    [
        ("uniform", stats.uniform(-(3**0.5), 12**0.5)),
        ("exponential", stats.expon(-1)),
        ("student", stats.t(3, scale=3**-0.5)),
    ],
)
def test_noises_follow_their_laws(noise, law):
    X, _ = draw("ER0", 2, 20_000, noise=noise, variance="unit")
    assert (law.mean(), law.var()) == pytest.approx((0, 1))
    assert stats.kstest(X.ravel(), law.cdf).pvalue > 0.01


@pytest.mark.parametrize("n", [2, 60])
def test_all_at_once_on_a_deep_graph_through_the_generator(n):
    options = {"graph": "ER10", "d": 40, "n": n, "standardize": "after", **ALL}
    anm = catalogue.find("generators", "anm")
    anm.check_options(options)
    X = catalogue.run_generator(anm, seed=0, options=options).samples
    np.testing.assert_allclose(X.std(ddof=0), 1)
    assert X.nunique().max() <= 50


@pytest.mark.parametrize(
    "options",
    [
        {"hidden": 1.5},
        {"hidden": True},
        {"unfaithful": "0.5"},
        {"measurement_error": -1},
        {"heteroscedastic": float("nan")},
        {"autocorrelation": 1},
        {"levels": 1},
        {"levels": 2.5},
    ],
)
def test_bad_strengths_are_refused_before_anything_is_drawn(options):
    with pytest.raises(score.InputError, match=next(iter(options))):
        catalogue.find("generators", "anm").check_options(options)
