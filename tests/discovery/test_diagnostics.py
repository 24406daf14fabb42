"""The assumption checks stay quiet where the model holds, and speak where it does not."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import score
from score.discovery import regression
from score.discovery.diagnostics import diagnose
from score.discovery.regression import Regressions

EDGE = np.array([[0, 1], [0, 0]])


def diagnosis(columns, A):
    return diagnose(Regressions(np.column_stack(columns)), A)


def into_last(d):
    return np.outer(np.arange(d) < d - 1, np.arange(d) == d - 1)


def rates(**options):
    """The shares of true edges called linear, and called dependent."""
    linear, dependent = [], []
    for seed in range(2):
        data = score.simulate("ER1", d=10, n=1000, seed=seed, **options)
        found = diagnose(Regressions(data.samples.to_numpy()), data.adjacency)
        linear += [effect.linear_gaussian for effect in found.effects.values()]
        dependent += [edge in found.dependent for edge in found.effects]
    return np.mean(linear), np.mean(dependent)


def test_few_alarms_on_the_papers_data():
    linear, dependent = rates(mechanism="gp")
    assert linear <= 0.2 and dependent <= 0.05


def test_linear_edges_are_flagged_only_with_gaussian_noise():
    assert rates(mechanism="linear")[0] >= 0.9
    assert rates(mechanism="linear", noise="laplace")[0] <= 0.05


@pytest.mark.parametrize(
    "effect, graph",
    [
        (lambda x, e: np.sin(2 * x) + np.exp(0.3 * x) * e, EDGE),
        (lambda x, e: np.exp(x + e / 2), EDGE),
        (lambda x, e: x**2 + e / 2, EDGE.T),
    ],
    ids=["growing noise", "noise inside the function", "reversed edge"],
)
def test_dependent_residuals_are_found(effect, graph):
    for seed in range(5):
        x, e = np.random.default_rng(seed).normal(size=(2, 1000))
        assert diagnosis([x, effect(x, e)], graph).dependent == [tuple(*np.argwhere(graph))]


def test_an_interaction_is_not_dependence():
    a, b, e = np.random.default_rng(0).normal(size=(3, 1000))
    assert diagnosis([a, b, a * b + e / 2], into_last(3)).dependent == []


def test_only_the_cause_of_the_spread_is_named():
    a, b, e = np.random.default_rng(0).normal(size=(3, 1000))
    assert diagnosis([a, b, a**2 + b + np.exp(b / 2) * e], into_last(3)).dependent == [(1, 2)]


@pytest.mark.parametrize(
    "mean, explained, signs",
    [
        (lambda a, b: 2 * a - b, (4, 1), (1, -1)),
        (lambda a, b: a**2 + 2 * np.tanh(b), (2, 1.58), (np.nan, 1)),
        (lambda a, b: 2 * a * b, (4, 4), (np.nan, np.nan)),
        (lambda a, b: 3 * np.sin(a * b), (2.49, 2.49), (np.nan, np.nan)),
        (lambda a, b: 3 * np.sin(a), (3.89, 0), (np.nan, np.nan)),
    ],
    ids=["linear", "curved", "product", "joint", "idle cause"],
)
def test_strength_and_sign_match_the_model(mean, explained, signs):
    a, b, e = np.random.default_rng(0).normal(size=(3, 2000))
    y = mean(a, b) + e
    effects = diagnosis([1e3 * a + 5, b, y / 1e4], into_last(3)).effects.values()
    strengths = [effect.strength for effect in effects]
    assert strengths == pytest.approx(np.divide(explained, y.var()), abs=0.05)
    assert np.array_equal([effect.sign for effect in effects], signs, equal_nan=True)


def test_what_two_causes_share_is_neithers_strength():
    a, noise, e = np.random.default_rng(0).normal(size=(3, 1000))
    b = a + 0.1 * noise
    assert all(
        fit.strength < 0.01 for fit in diagnosis([a, b, a + b + e], into_last(3)).effects.values()
    )


def test_the_joint_fit_is_one_penalised_regression(monkeypatch):
    monkeypatch.setattr(regression, "_RIDGES", np.array([0.5]))
    a, b, e = np.random.default_rng(0).normal(size=(3, 150))
    models = Regressions(np.column_stack([a, b, a * b + e]))
    y, Phi = models.Z[:, 2], models._joint_features([0, 1])
    additive = models.additive(y, [0, 1])
    F = np.column_stack([np.ones(150), *(basis.columns.T for basis in additive.bases), Phi])
    S = np.diag([0, *additive.S, *[0.5] * Phi.shape[1]])
    H = F @ np.linalg.solve(F.T @ F + S, F.T)
    assert models.fit(2, [0, 1]).held_out == pytest.approx(
        (y - H @ y) / (1 - H.diagonal()), abs=1e-5
    )


def test_a_long_table_keeps_its_rare_values(monkeypatch):
    monkeypatch.setattr(regression, "MAX_ROWS", 50)
    X = np.column_stack([np.arange(5000.0), np.arange(5000) == 7, np.arange(5000) % 2])
    X[9, 2] = 2
    kept = Regressions(X, {2: "abc"}).X
    assert len(kept) < 60 and set(kept[:, 1]) == {0, 1} and set(kept[:, 2]) == {0, 1, 2}


def test_each_regression_uses_the_rows_on_which_its_columns_are_observed():
    a, b, c, e = np.random.default_rng(0).normal(size=(4, 600))
    X, A = np.column_stack([c, a, b, 2 * a - b + e]), into_last(4)
    X[:590, 0] = X[:60, 1] = X[50:100, 3] = np.nan
    assert diagnose(Regressions(X), A).effects == {}
    A[0] = False
    found, complete = diagnose(Regressions(X), A), diagnose(Regressions(X[100:, 1:]), A[1:, 1:])
    for (i, j), effect in complete.effects.items():
        assert found.effects[i + 1, j + 1].strength == pytest.approx(effect.strength)
        assert found.effects[i + 1, j + 1].y == pytest.approx(effect.y)
    assert len(found.effects) == 2


def test_a_cause_that_is_constant_where_another_is_observed_hides_no_other_edge():
    a, b, e = np.random.default_rng(0).normal(size=(3, 300))
    effects = diagnosis([b > 0, np.where(b > 0, a, np.nan), a + e], into_last(3)).effects
    assert list(effects) == [(1, 2)] and effects[1, 2].strength == pytest.approx(0.5, abs=0.1)


def test_thousands_of_levels_are_adjusted_for_and_the_commonest_shown():
    rng = np.random.default_rng(0)
    shop = np.arange(40_000) % 5000
    size, (x, e) = rng.normal(size=5000)[shop], rng.normal(size=(2, 40_000))
    X, names = np.column_stack([shop, x + size, x + 3 * size + e]), [f"s{k}" for k in range(5000)]
    found = diagnose(Regressions(X, {0: names}), into_last(3))
    group, cause = found.effects[0, 2], found.effects[1, 2]
    assert cause.strength == pytest.approx(1 / 11, abs=0.03) and found.dependent == []
    assert np.polyfit(cause.x, cause.y, 1)[0] == pytest.approx(1, abs=0.15)
    assert (len(group.levels), group.more_levels) == (20, 4980)
    assert np.corrcoef(group.y, size[[names.index(level) for level in group.levels]])[0, 1] > 0.9
    assert list(diagnose(Regressions(X, {0: names}), into_last(3), auxiliary=[0]).effects) == [
        (1, 2)
    ]


def test_collinear_causes_are_each_measured_without_the_rest_of_them():
    a, b, c, e = np.random.default_rng(0).normal(size=(4, 900))
    effects = diagnosis([a, b, (a + b).round(2), c, a + b + c + e], into_last(5)).effects.values()
    assert [fit.strength for fit in effects] == pytest.approx([0.25, 0.25, 0.5, 0.25], abs=0.06)
    assert [fit.collinear for fit in effects] == [True, True, True, False]
    arm = np.arange(900) % 3
    effects = diagnosis([*np.eye(3)[arm].T, (arm == 2) * 3 + e], into_last(4)).effects.values()
    assert [fit.sign for fit in effects] == [-1, -1, 1]
    assert [fit.strength for fit in effects] == pytest.approx([1 / 6, 1 / 6, 2 / 3], abs=0.05)


def test_an_exact_total_has_no_residuals_to_warn_of():
    a, b = np.random.default_rng(0).normal(size=(2, 500))
    found = diagnosis([a, b, a + b], into_last(3))
    assert found.dependent == [] and [fit.sign for fit in found.effects.values()] == [1, 1]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([20, 60, 300]), st.sampled_from([0, 0.1, 0.5]))
def test_any_graph_on_an_untidy_table_gets_finite_curves(seed, n, gaps):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, n))
    X = np.column_stack([a, b, a + b, a > 2, a <= 2, rng.integers(3, size=n), rng.permutation(n)])
    X[rng.random(X.shape) < gaps] = np.nan
    X[:2] = [[0], [1]]
    levels, order = {5: "abc", 6: list(map(str, range(n)))}, rng.permutation(7)
    A = np.triu(rng.random((7, 7)) < 0.35, 1)[np.ix_(order, order)]
    with warnings.catch_warnings(action="error"):
        effects = diagnose(Regressions(X, levels), A, {3: ["no", "yes"]}).effects
    assert gaps or n > 200 or len(effects) == A.sum()
    for fit in effects.values():
        assert np.isfinite([fit.strength, *fit.y, *fit.error, *fit.points.flat]).all()


def test_the_curve_is_in_the_datas_units():
    rng = np.random.default_rng(0)
    x = rng.uniform(100, 400, 1000)
    X = np.column_stack([x, 50 + 10 * np.sin(x / 50) + rng.normal(size=1000)])
    effect = diagnosis(X.T, EDGE).effects[0, 1]
    assert effect.y == pytest.approx(50 + 10 * np.sin(effect.x / 50), abs=0.6)
    assert effect.points[:, 0] == pytest.approx(X[0])
