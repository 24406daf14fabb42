"""Each part of ScoreFlex's score against a naive twin."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, stats
from scipy.special import log_softmax, ndtr

from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.flex import near_copies, noise
from score.estimators.score_gp.flex.canonical import canonical
from score.estimators.score_gp.flex.classes import logistic
from score.estimators.score_gp.flex.density import learn_shape
from score.estimators.score_gp.flex.features import Columns, rank_features
from score.estimators.score_gp.flex.intervals import END, Intervals, as_measured, as_ranked
from score.estimators.score_gp.flex.likelihood import residuals
from score.estimators.score_gp.flex.process_score import ProcessScore
from score.estimators.score_gp.flex.regression import regress
from score.estimators.score_gp.flex.regression_score import RegressionScore, z_score
from score.estimators.score_gp.flex.ridge import Design, Intercepts, explained, ridge
from score.estimators.score_gp.flex.scale import learn_scale

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(1000)


def columns_of(*columns):
    return Columns(np.column_stack(columns).astype(float), np.zeros(len(columns), bool))


def around(e, width):
    return Intervals(slice(None), e - width / 2, e + width / 2, e)


cells = st.sampled_from([np.nan, 0.0, 0.0, 1.0, 2.5, -3.0, 40.0, 1e6]) | st.integers(-99, 99)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(cells, max_size=40), st.sampled_from([as_measured, as_ranked]))
def test_the_intervals_of_a_column_divide_the_line_in_the_order_of_its_values(values, form):
    x = np.array([7.0, *values])
    y, seen = form(x), x[~np.isnan(x)]
    assert np.array_equal(x[y.rows], seen)
    first = np.unique(seen, return_index=True)[1]
    assert (y.low[first[0]], y.high[first[-1]]) == (-END, END)
    assert np.array_equal(y.low[first[1:]], y.high[first[:-1]]) and (y.low < y.high).all()


def test_a_rounded_value_has_its_resolution_and_a_ranked_one_its_share(rng):
    x = np.round(4 * rng.normal(size=1000)).clip(-6, 6)
    inner = np.abs(x) < 6
    measured, ranked = as_measured(x), as_ranked(x)
    np.testing.assert_allclose((measured.high - measured.low)[inner], 1 / x.std())
    unit = np.sqrt(1 + ranked.hidden_variance)
    shares = pd.Series(x).map(pd.Series(x).value_counts(normalize=True))
    np.testing.assert_allclose(ndtr(ranked.high / unit) - ndtr(ranked.low / unit), shares)


def test_the_likelihood_of_an_interval_is_an_integral_of_the_noise():
    low = np.array([-END, 1.5, -0.3, 0.2, -2.0, 9.0, 0.7, -1.0])
    high = np.array([-0.5, END, 0.4, 0.21, -1.0, 9.5, 1.9, -0.99])
    r = residuals(Intervals(slice(None), low, high, low), np.zeros(8), np.ones(8), np.full(8, 0.1))
    for i, (a, b) in enumerate(zip(low / r.spread, high / r.spread, strict=True)):
        p, mean, size, square = (
            integrate.quad(lambda e, f=f: f(e) * stats.norm.pdf(e), max(a, -15), min(b, 15))[0]
            for f in (np.ones_like, np.positive, np.abs, np.square)
        )
        whole = p * 8 / 9 + (stats.cauchy.cdf(b) - stats.cauchy.cdf(a)) / 9
        found = r.log_p[i], r.centre[i], r.size[i], r.information[i], r.inlier[i]
        naive = (
            np.log(whole),
            mean / p,
            size / p,
            1 - square / p + (mean / p) ** 2,
            p * 8 / 9 / whole,
        )
        assert found == pytest.approx(naive, abs=1e-3)


def test_the_common_factor_maximises_the_likelihood_of_censored_values(rng):
    e = 2 * rng.normal(size=500)
    y = Intervals(slice(None), np.where(e < 0, -END, e - 0.01), np.maximum(e + 0.01, 0), e)

    def loss(sigma):
        return -np.log(ndtr(y.high / sigma) - ndtr(y.low / sigma)).sum()

    best = optimize.minimize_scalar(loss, bounds=(1, 4)).x
    found = residuals(y, np.zeros(500), np.ones(500), np.zeros(500)).sigma[0]
    assert found == pytest.approx(best, rel=0.02)


def test_a_shape_gives_each_interval_the_mass_of_the_bins_that_it_covers(rng):
    e = np.round(standardised(rng.gumbel(size=500)), 1) + rng.uniform(-0.03, 0.03, 500)
    low, high = np.where(e < -1, -END, e - 0.05), np.maximum(e, -1) + 0.05
    shape = learn_shape(low, high)
    assert shape.mass.sum() == pytest.approx(1)
    edges, (a, b) = shape.edges, (4 * np.arcsinh(end[:, None] / 4) for end in (low, high))
    overlap = (np.minimum(b, edges[1:]) - np.maximum(a, edges[:-1])).clip(0)
    naive = overlap / np.diff(edges) @ shape.mass[1:-1] + (low == -END) * shape.mass[0]
    np.testing.assert_allclose(shape.log_p, np.log(naive), atol=1e-6)
    assert abs(shape.normal_scores().mean()) < 0.05


@pytest.mark.parametrize(
    "law", [stats.uniform(), stats.expon(), stats.laplace(), stats.t(3), stats.lognorm(1)]
)
def test_a_learned_shape_is_nearly_as_likely_as_the_true_one(law, rng):
    x = law.rvs(2000, random_state=rng)
    y = around((x - x.mean()) / x.std(), 1e-4)
    best, shape = (law.logpdf(x) + np.log(1e-4 * x.std())).sum(), learn_shape(y.low, y.high)
    assert best - 30 < shape.log_p.sum() - shape.cost < best + 5


def test_gaussian_noise_of_constant_variance_gains_almost_nothing(rng):
    gains, zero = [], np.zeros(500)
    for _ in range(60):
        y = around(rng.normal(size=500), 1e-3)
        groups = [rank_features(x) for x in rng.normal(size=(3, 500))]
        choices = noise.scales(y, zero, zero + 1, zero, groups)
        gains.append(noise.best_noise(y, choices, shaped=True).gain)
    assert np.mean(gains) < 0.5 and max(gains) < 6


def test_the_scale_matches_an_unpenalised_fit(rng):
    x = rng.normal(size=5000)
    size, F = np.exp(0.6 * np.tanh(x)) * np.abs(rng.normal(size=5000)), rank_features(x)
    D = np.column_stack([np.ones(5000), F])
    naive = optimize.minimize(lambda b: np.mean(D @ b + size * np.exp(-D @ b)), np.zeros(6)).x
    found, _ = learn_scale(size, [F, rank_features(rng.normal(size=5000))])
    assert np.abs(np.log(found) - D @ naive).mean() < 0.01


@pytest.mark.parametrize("grouped", [False, True])
def test_a_ridge_fit_is_that_of_its_gaussian_process(grouped, rng):
    groups, w = list(rng.normal(size=(2, 60, 3))), rng.uniform(0.5, 2, 60)
    codes = np.append(np.arange(57) // 3, [np.nan] * 3)
    same = grouped * (codes[:, None] == codes)
    z = groups[0].sum(axis=1) + rng.normal(size=60) + same @ rng.normal(size=60)
    design, intercepts = Design(60, groups, 0.3), Intercepts(codes)
    design.costs[:] = 0
    fit = ridge(design, z, w, 4, 0.8, intercepts if grouped else None)
    K = (design.F * design.a[design.group]) @ design.F.T + intercepts.a * same
    C = 0.8 * (np.diag(1 / w) + K)
    P = np.linalg.inv(C)
    np.testing.assert_allclose(fit.mean, 0.8 * K @ P @ z, atol=1e-6)
    np.testing.assert_allclose(fit.held_out, z - P @ z / P.diagonal(), atol=1e-6)
    np.testing.assert_allclose(fit.variance + 0.8 / w, 1 / P.diagonal(), atol=1e-6)
    held_out = stats.norm(fit.held_out, P.diagonal() ** -0.5).logpdf(z).sum()
    evidence = stats.multivariate_normal(cov=C).logpdf(z) + np.log1p(design.a[0] * w.sum()) / 2
    assert fit.optimism == pytest.approx(held_out - evidence + grouped, abs=1e-4)
    assert design.a[1] > 10 * design.a[2]


@pytest.mark.parametrize(
    "observe",
    [lambda y: y > 1, lambda y: np.maximum(y, 0.3), np.round],
    ids=["0/1", "floor", "round"],
)
def test_a_regression_on_intervals_is_nearly_as_likely_as_the_true_model(observe, rng):
    x = rng.normal(size=1000)
    columns = columns_of(x, observe(x + 0.6 * rng.normal(size=1000)))
    y, line = columns.effects[1], np.column_stack([np.ones(1000), x])

    def loss(p):
        a, b = ((end - line @ p[:2]) / np.exp(p[2]) for end in (y.low, y.high))
        return -np.log(ndtr(b) - ndtr(a) + 1e-300).sum()

    best = -optimize.minimize(loss, [0, 1, 0]).fun
    assert best - 12 < regress(columns, 1, [0], scaled=False, shaped=False).evidence < best


def test_no_fit_to_discrete_parents_beats_their_table_of_shares():
    for seed in range(1000, 1004):
        X = np.random.default_rng(seed).normal(size=(1000, 3))
        X[:, 2] += 1.5 * np.sin(X[:, 0] + X[:, 1])
        X = np.round(X / 1.4)
        counts = pd.DataFrame(X).value_counts()
        best = (counts * np.log(counts / counts.groupby(level=[0, 1]).transform("sum"))).sum()
        score = ProcessScore(RegressionScore(columns_of(*X.T)))
        assert best - 90 < score.fit((0, 1), score.root(2), -np.inf).evidence < best


@pytest.mark.parametrize("law", [stats.norm(), stats.expon()])
@pytest.mark.parametrize("warp", [np.positive, lambda y: np.exp(2 * y)], ids=["plain", "warped"])
def test_the_whole_score_gains_nearly_the_true_information(law, warp, rng):
    x, e = rng.normal(size=600), law.rvs(600, random_state=rng)
    mean, sigma = np.sin(2 * x), 0.4 * np.exp(0.5 * np.tanh(x))
    y = mean + sigma * e
    marginal = (law.pdf((y[:, None] - mean) / sigma) / sigma).mean(axis=1)
    best = (law.logpdf(e) - np.log(sigma * marginal)).sum()
    score = ProcessScore(RegressionScore(columns_of(x, warp(y))))
    root = score.root(1)
    assert 0.6 * best < score.fit((0,), root, -np.inf).evidence - root.evidence < best + 10


def test_a_process_that_only_fits_an_outlier_gains_nothing():
    Z = np.random.default_rng(1003).normal(size=(1000, 8))
    score = ProcessScore(RegressionScore(columns_of(*(np.exp(Z) * (np.linspace(0.8, 2, 8) < Z)).T)))
    root = score.root(6)
    assert score.fit((0,), root, -np.inf).evidence < root.evidence + 5


def test_class_probabilities_match_a_direct_optimisation(rng):
    x = rng.normal(size=(400, 1))
    Y = np.eye(3)[(x * [0, 1, -1] + rng.gumbel(size=(400, 3))).argmax(axis=1)]
    design = Design(400, [x], 1.0)
    _, P = logistic(design, Y, np.zeros((2, 3)))

    def log_p(b):
        return log_softmax(design.F @ np.column_stack([np.zeros(2), b.reshape(2, 2)]), axis=1)

    precision = np.repeat(1 / design.a, 2)
    b = optimize.minimize(lambda b: precision @ b**2 / 2 - (Y * log_p(b)).sum(), np.zeros(4)).x
    np.testing.assert_allclose(P, np.exp(log_p(b)), atol=0.02)


def test_a_score_test_on_orthogonal_features_is_the_explained_sum_of_squares(rng):
    F, E = np.linalg.qr(rng.normal(size=(50, 3)))[0] * [1, 5, 0.1], rng.normal(size=(50, 2))
    assert explained(F, E).sum() == pytest.approx(((F @ np.linalg.lstsq(F, E)[0]) ** 2).sum())


@pytest.mark.parametrize("df", [1, 5, 40])
def test_a_z_score_has_the_tail_of_its_chi_square(df):
    z = np.array([1.0, 2, 4, 8])
    np.testing.assert_allclose(z_score(stats.chi2(df).isf(stats.norm.sf(z)), df), z, atol=0.35)


def test_what_pairs_share_matches_a_least_squares_fit_of_each(rng):
    level = rng.uniform(-2, 2, 600)
    X = np.array([level, np.tanh(level), np.exp(level / 2), 0 * level])
    columns = columns_of(*(X + 0.1 * rng.normal(size=X.shape)))

    def gain(F, y):
        return -300 * np.log(np.mean((y - F @ np.linalg.lstsq(F, y)[0]) ** 2))

    shared, bend = near_copies.pair_evidence(columns)
    for i, j in zip(*np.triu_indices(4, 1), strict=True):
        both = [(columns.smooth[a], columns.points.T[[b, 4 + b]]) for a, b in ((i, j), (j, i))]
        assert shared[i, j] == pytest.approx(max(gain(F, y[1]) for F, y in both))
        assert bend[i, j] == pytest.approx(
            min(gain(F, y[0]) - gain(F[:, :1], y[0]) for F, y in both)
        )
    T = near_copies.near_copy_penalties(columns, shared, bend)
    assert np.array_equal(T, T.T) and T[0, 1] > 50 and not T[3, :3].any()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(1000, 10**6))
def test_tables_that_differ_in_order_signs_and_codes_have_one_form(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=40), *rng.integers(4, size=(3, 40))]).astype(float)
    X[:, 1] = rng.permutation(X[:, 2])
    X[rng.random(X.shape) < 0.1] = np.nan
    other, order, categorical = X * rng.choice([-1, 1], 4), rng.permutation(4), np.arange(4) == 3
    other[:, 3] = (X[:, 3] * 3 + 1) % 4
    form, came_from = canonical(X, categorical)
    other_form, moved = canonical(other[rng.permutation(40)][:, order], categorical[order])
    np.testing.assert_array_equal(form, other_form)
    assert np.array_equal(order[moved], came_from)
