"""ScoreGP(noise="learned"): each part of the score against a naive twin, then the whole."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import log_softmax

import score
from score.estimators.score_gp import density, noise, smooth, tolls
from score.estimators.score_gp.columns import Columns, rank_features, spread, standardised
from score.estimators.score_gp.learned import WARP_COST, LearnedScore, SmoothScore
from score.estimators.score_gp.ridge import Design, explained, ridge

pytestmark = pytest.mark.filterwarnings("ignore::score.DataWarning", "error::RuntimeWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(1000)


def flex(X, **options):
    return score.ScoreGP(noise="learned", **options).fit(X)


def test_the_log_spline_likelihood_is_that_of_a_normalised_density(rng):
    e = np.sort(standardised(rng.gumbel(size=500)))
    knots = density.knots_of(e)
    value, _, c = density.log_spline(e, knots)

    def log_p(t):
        return np.interp(t, knots, c[:-1]) + c[-1] * t**2

    grid = np.linspace(e[0], e[-1], 100_000)
    naive = log_p(e).sum() - 500 * np.log(np.trapezoid(np.exp(log_p(grid)), grid))
    assert value == pytest.approx(naive, abs=0.01)


@pytest.mark.parametrize(
    "law", [stats.uniform(), stats.expon(), stats.laplace(), stats.t(3), stats.lognorm(1)]
)
def test_the_shape_gain_is_nearly_that_of_the_true_density(law, rng):
    e = law.rvs(2000, random_state=rng)
    best = law.logpdf(e).sum() - stats.norm(e.mean(), e.std()).logpdf(e).sum()
    assert best - 25 < density.shape_gain(e) < best + 5


def test_gaussian_noise_of_constant_variance_gains_almost_nothing(rng):
    shapes, scales = [], []
    for _ in range(100):
        r, groups = rng.normal(size=500), [rank_features(x) for x in rng.normal(size=(3, 500))]
        shapes.append(density.shape_gain(r))
        scales.append(noise.noise_gain(r, noise.learn_scale(r, groups), shape=False))
    assert np.mean(shapes) < 0.5 and np.quantile(shapes, 0.95) < 3
    assert np.mean(scales) < 0.1 and max(scales) < 5


def test_the_scale_matches_an_unpenalised_fit_and_the_truth(rng):
    x = rng.normal(size=5000)
    sigma, F = np.exp(0.6 * np.tanh(x)), rank_features(x)
    r, D = sigma * rng.normal(size=5000), np.column_stack([np.ones(5000), F])
    naive = optimize.minimize(lambda b: np.mean(D @ b + abs(r) * np.exp(-D @ b)), np.zeros(6)).x
    scale = noise.learn_scale(r, [F, rank_features(rng.normal(size=5000))])
    assert np.std(np.log(scale.sigma) - D @ naive) < 0.01
    best = stats.norm(0, sigma).logpdf(r).sum() - stats.norm(0, r.std()).logpdf(r).sum()
    assert best - 25 < noise.noise_gain(r, scale) < best + 5


def test_ridge_evidence_is_a_gaussian_likelihood(rng):
    groups, w = list(rng.normal(size=(2, 60, 3))), rng.uniform(0.5, 2, 60)
    y, design = groups[0].sum(axis=1) + rng.normal(size=60), Design(60, groups, 0.3)
    design.costs[:] = 0
    fit = ridge(design, y, w, updates=4)
    C = np.diag(1 / w) + (design.F * design.a[design.group]) @ design.F.T
    naive = -(60 * np.log(y @ np.linalg.solve(C, y) / 60) + np.linalg.slogdet(C)[1]) / 2
    assert fit.evidence - np.log1p(60 * design.a[0]) / 2 == pytest.approx(naive, abs=1e-4)
    assert design.a[1] > 10 * design.a[2]


def test_a_score_test_on_orthogonal_features_is_the_explained_sum_of_squares(rng):
    F, E = np.linalg.qr(rng.normal(size=(50, 3)))[0] * [1, 5, 0.1], rng.normal(size=(50, 2))
    assert explained(F, E).sum() == pytest.approx(((F @ np.linalg.lstsq(F, E)[0]) ** 2).sum())


def test_class_probabilities_match_a_direct_optimisation(rng):
    x = rng.normal(size=(400, 1))
    Y = np.eye(3)[(x * [0, 1, -1] + rng.gumbel(size=(400, 3))).argmax(axis=1)]
    design = Design(400, [x], 1.0)
    _, P = smooth._logistic(design, Y, np.zeros((2, 3)))

    def log_p(b):
        return log_softmax(design.F @ np.column_stack([np.zeros(2), b.reshape(2, 2)]), axis=1)

    precision = np.repeat(1 / design.a, 2)
    b = optimize.minimize(lambda b: precision @ b**2 / 2 - (Y * log_p(b)).sum(), np.zeros(4)).x
    np.testing.assert_allclose(P, np.exp(log_p(b)), atol=0.02)


def test_classes_and_numbers_are_scored_on_one_scale(rng):
    columns = Columns(rng.integers(6, size=(2000, 1)).astype(float), [])  # spread, it is uniform
    evidence = [fit(columns, 0, ()).evidence for fit in (smooth.classify, smooth.regress)]
    uniform = 2000 * (np.log(2 * np.pi * np.e) / 2 - np.log(np.ptp(columns.y[:, 0])))
    assert evidence == pytest.approx([noise.TRUST * uniform] * 2, abs=12)


def test_the_warp_is_credited_with_its_jacobian(rng):
    y = np.exp(0.7 * rng.normal(size=2000))
    jacobian = np.log(y.std() / (np.log(y).std() * y)).sum()
    credit = SmoothScore(y[:, None], []).credit(1) + WARP_COST
    assert credit / noise.TRUST == pytest.approx(jacobian, abs=20)


@pytest.mark.parametrize("noise_law", [stats.norm(), stats.expon()])
def test_the_whole_score_is_nearly_the_true_likelihood(noise_law, rng):
    x, e = rng.normal(size=600), noise_law.rvs(600, random_state=rng)
    sigma = 0.4 * np.exp(0.5 * np.tanh(x))
    X = np.column_stack([x, np.sin(2 * x) + sigma * e])
    y = X[:, 1]
    best = (noise_law.logpdf(e) - np.log(sigma) - stats.norm(y.mean(), y.std()).logpdf(y)).sum()
    learned = LearnedScore(X, [], SmoothScore(X, []))
    assert 0.75 * best < learned.fit((0,), learned.root(1), -np.inf).evidence < best


def test_ties_are_spread_in_order_and_a_heap_gets_room(rng):
    x = np.round(rng.normal(size=1000) * 4)
    y, width = spread(x, rng)
    assert len(np.unique(y)) == 1000 and np.array_equal(np.round(y), x)
    assert np.median(width) == 1
    x = rng.exponential(size=1000) * (rng.random(1000) < 0.2)
    y, _ = spread(x, rng)
    assert np.ptp(y[x == 0]) > 0.2 and y[x == 0].max() < y[x > 0].min()


@pytest.fixture(scope="module")
def device():
    """Uniform, rounded settings, and linear readings whose noise grows with the signal."""
    rng = np.random.default_rng(1000)
    X = rng.integers(50, size=(500, 5)).astype(float)
    for j, signal in ((2, X[:, 0] + 2 * X[:, 1]), (3, X[:, 1])):
        X[:, j] = (signal + 10) * (1 + 0.25 * rng.normal(size=500))
    return X, flex(X)


def test_a_device_that_misleads_gaussian_noise_is_recovered(device):
    X, model = device
    assert np.argwhere(model.adjacency_).tolist() == [[0, 2], [1, 2], [1, 3]]
    assert not np.array_equal(score.ScoreGP().fit(X).adjacency_, model.adjacency_)
    assert np.array_equal(model.scores_ > 0, model.adjacency_ == 1)


def test_units_signs_column_order_and_threads_change_nothing(device):
    (X, model), order = device, [3, 0, 4, 2, 1]
    moved = flex((X * [1e-6, -3, 1e7, -0.1, 2] + [0, 5, 0, 100, -7])[:, order], n_jobs=2)
    assert np.array_equal(moved.adjacency_, model.adjacency_[np.ix_(order, order)])
    np.testing.assert_allclose(moved.scores_, model.scores_[np.ix_(order, order)], atol=0.05)


def test_prior_knowledge_is_honoured(device):
    prior = score.Prior(required=[(4, 3)], forbidden=[(1, 3)], tiers=[[2], [0]])
    A = flex(device[0], prior=prior).adjacency_
    assert (A[4, 3], A[1, 3], A[0, 2]) == (1, 0, 0)
    assert A[2, 0] == 1


def test_rows_that_the_processes_do_not_see_are_used(rng):
    X = rng.uniform(size=(3000, 3))
    seen = np.isin(np.arange(3000), np.random.default_rng(0).choice(3000, 200, replace=False))
    X[:, 1] = np.where(seen, X[:, 1], X[:, 1] + X[:, 0] - 0.5)
    assert flex(X[seen]).adjacency_.sum() == 0
    assert np.argwhere(flex(X, max_rows=200).adjacency_).tolist() == [[0, 1]]


def test_independent_awkward_columns_stay_apart(rng):
    size = (300, 3)
    zeros = rng.exponential(size=size) * (rng.random(size) < 0.15)
    X = np.hstack([np.exp(1.5 * rng.normal(size=size)), rng.standard_t(2, size), zeros])
    assert flex(X).adjacency_.sum() == 0


@pytest.mark.parametrize("seed", [1009, 1012, 1014])
def test_mostly_zero_columns_are_joined_only_where_they_depend(seed):
    Z = np.random.default_rng(seed).normal(size=(1000, 10))
    Z[:, 0] = (Z[:, 0] + Z[:, 2]) / np.sqrt(2)
    A = flex(np.exp(Z) * (Z > 0.84)).adjacency_
    assert np.argwhere(np.triu(A + A.T)).tolist() == [[0, 2]]


def test_a_prediction_over_tied_parents_does_not_give_the_row_away():
    rng = np.random.default_rng(3001)
    X = (rng.lognormal(size=(1000, 20)) * (rng.random((1000, 20)) > 0.95))[:, [14, 2, 15]]
    score = LearnedScore(X, [], SmoothScore(X, []))
    root = score.root(0)
    assert score.fit((1, 2), root, -np.inf).evidence < root.evidence + 10


@pytest.mark.parametrize("seed", [1010, 1011, 1012, 1013])
def test_coarsely_rounded_columns_are_directed_as_numbers(seed):
    data = score.simulate("ER1", 8, 1000, seed=seed, levels=6)
    assert score.evaluate(data.adjacency, flex(data.samples).adjacency_)["shd"] <= 2


@pytest.mark.parametrize("levels", [3, 20])
def test_a_category_is_one_node_whatever_its_levels_are_called(levels, rng):
    cause, x = rng.integers(levels, size=500), rng.uniform(-2, 2, 500)
    a, b = (1.5 * standardised(rng.normal(size=levels))[cause] + rng.normal(size=500) for _ in "ab")
    effect = (np.outer(x, [0, 2, -2]) + rng.gumbel(size=(500, 3))).argmax(axis=1)
    table = pd.DataFrame({"cause": cause, "a": a, "b": b, "x": x, "effect": effect})
    coded = flex(table, categorical=[0, 4])
    assert np.argwhere(coded.adjacency_).tolist() == [[0, 1], [0, 2], [3, 4]]
    names = np.array([f"level {k}" for k in rng.permutation(20)])
    named = flex(table.assign(cause=names[cause], effect=names[effect]))
    np.testing.assert_allclose(named.scores_, coded.scores_)


def test_gaussian_noise_refuses_categories():
    with pytest.raises(score.InputError, match="score_flex"):
        score.ScoreGP(categorical=[0]).check_params()


def readings(rng, n=600):
    """A level, read with error, and two things that follow the level itself."""
    level = rng.uniform(-2, 2, n)
    clean = np.column_stack([level, np.tanh(level), np.exp(level / 2)])
    return standardised(clean) + [0.1, 0.15, 0.15] * rng.normal(size=(n, 3))


def test_tolls_match_a_least_squares_fit_of_each_pair(rng):
    columns = Columns(np.column_stack([readings(rng), rng.normal(size=600)]), [])

    def gain(F, y):
        return -300 * np.log(np.mean((y - F @ np.linalg.lstsq(F, y)[0]) ** 2))

    def naive(i, j):
        both = [(columns.smooth[a], b) for a, b in ((i, j), (j, i))]
        shared = max(gain(F, columns.y[:, 4 + b]) for F, b in both)
        bend = min(gain(F, columns.y[:, b]) - gain(F[:, :1], columns.y[:, b]) for F, b in both)
        most = tolls.BEND_FACTOR * (bend - tolls.CHANCE_BEND)
        return max(min(tolls.SHARE * shared - tolls.FREE, most), 0)

    pairs = np.triu_indices(4, 1)
    T = tolls.tolls(columns)
    np.testing.assert_allclose(T[pairs], [naive(i, j) for i, j in zip(*pairs, strict=True)])
    assert np.array_equal(T, T.T) and T[0, 1] > 50 and not T[3, :3].any()


def test_a_second_reading_of_a_cause_is_not_a_second_cause(rng, monkeypatch):
    X = readings(rng)
    assert flex(X).adjacency_.sum() == 2
    monkeypatch.setattr(tolls, "SHARE", 0)
    assert flex(X).adjacency_.sum() == 3


def test_near_copies_in_a_linear_system_are_both_causes(rng):
    X = rng.uniform(-1, 1, (1000, 3))
    X[:, 1] += 5 * X[:, 0]
    X[:, 2] += 2 * X[:, 0] + X[:, 1]
    assert np.argwhere(flex(X).adjacency_).tolist() == [[0, 1], [0, 2], [1, 2]]


def flickering(rng, n=1000):
    """A setting that splits one unsteady light between two sensors."""
    share, light = rng.uniform(1, 5, (n, 1)), 1 + 0.15 * rng.normal(size=(n, 1))
    sensors = np.hstack([share, 6 - share]) * (light + 0.1 * rng.normal(size=(n, 2)))
    return np.hstack([share, sensors])


def test_effects_that_only_share_noise_are_parted(rng):
    model = flex(X := flickering(rng))
    assert np.argwhere(model.adjacency_).tolist() == [[0, 1], [0, 2]]
    assert "shared noise" in model.estimate_.note
    assert flex(X, prior=score.Prior(required=[(1, 2)])).adjacency_[1, 2]


@pytest.mark.parametrize("mechanism", [np.sin, np.positive])
def test_a_true_edge_between_siblings_stays(mechanism, rng):
    X = rng.uniform(-1.5, 1.5, (600, 3))
    X[:, 1] += X[:, 0]
    X[:, 2] += X[:, 0] + 2 * mechanism(X[:, 1])
    assert np.argwhere(flex(X).adjacency_).tolist() == [[0, 1], [0, 2], [1, 2]]
