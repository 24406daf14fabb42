import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import score
from score.core.prior import Constraints
from score.estimators.score_gp import evidence, factors, pairs, start, stepwise
from score.estimators.score_gp.start import OrderSearch
from score.numerics.additive import AdditiveModels


@pytest.fixture(scope="module")
def joint():
    """Column 3 depends on columns 0 and 1, and on neither alone."""
    X = np.random.default_rng(0).normal(size=(300, 4))
    X[:, 3] = 2 * np.sin(X[:, 0]) * np.sin(X[:, 1]) + 0.4 * X[:, 3]
    return X


def naive_covariance(model, theta, parents=(0, 1)):
    g, w, a = np.split(np.exp(theta), [1, 1 + len(parents)])
    U = model.X[:, parents] * np.sqrt(w)
    C = np.eye(len(U)) + g * np.exp(-cdist(U, U, "sqeuclidean") / 2)
    return C + sum(a_c * model.Phi[c] @ model.Phi[c].T for a_c, c in zip(a, parents, strict=True))


def naive_likelihood(model, theta, parents=(0, 1)):
    C, y = naive_covariance(model, theta, parents), model.X[:, 3]
    n = len(y)
    return -(n * np.log(y @ np.linalg.solve(C, y) / n) + np.linalg.slogdet(C)[1]) / 2


@pytest.fixture(params=[factors.Whole, factors.LowRank])
def either_factor(request, monkeypatch):
    def factorised(U, log_g, Phi):
        if request.param is factors.Whole:
            return factors.Whole(pairs.covariance(U, log_g, Phi))
        return factors.LowRank(
            np.vstack([pairs.pivoted_factor(U, log_g, 0.01, 200), Phi.T], dtype=float)
        )

    monkeypatch.setattr(evidence, "factorised", factorised)


@pytest.mark.parametrize("log_g", [0.5, 6.0])  # single and double precision
def test_likelihood_and_gradient_match_the_dense_formulas(joint, log_g, either_factor, monkeypatch):
    model, theta = evidence.Evidence(joint), np.array([log_g, 0.8, -0.9, -2, -1])
    model.probes = np.eye(600)  # a full set of probes makes the traces exact
    monkeypatch.setattr(evidence, "WEIGHTS", np.append(1, -np.ones(600)).astype("f4"))
    value, gradient, information, _ = model.likelihood(3, (0, 1), theta)
    assert value == pytest.approx(naive_likelihood(model, theta), abs=0.01)
    slopes = [
        (naive_likelihood(model, theta + step) - naive_likelihood(model, theta - step)) / 2e-5
        for step in 1e-5 * np.eye(5)
    ]
    np.testing.assert_allclose(gradient, slopes, atol=0.01)
    C, y = naive_covariance(model, theta), model.X[:, 3]
    alpha = np.linalg.solve(C, y)
    D = np.array([(naive_covariance(model, theta + h) - C) @ alpha * 1e6 for h in 1e-6 * np.eye(5)])
    P = np.linalg.inv(C) - np.outer(alpha, alpha) / (y @ alpha)
    np.testing.assert_allclose(information, 150 * D @ P @ D.T / (y @ alpha), rtol=0.01, atol=0.01)


@pytest.mark.parametrize(
    ("parents", "log_w", "kind"),
    [((0,), 1, "LowRank"), ((0, 1), -1, "LowRank"), ((0, 1), 3, "Whole"), ((0, 1, 2), 0, "Whole")],
)
def test_features_replace_the_kernel_only_where_they_are_few_and_close(joint, parents, log_w, kind):
    model, theta = evidence.Evidence(joint), evidence._prior(len(parents))[0]
    theta[1 : 1 + len(parents)] = log_w
    assert type(model._factorised(parents, theta)[-1]).__name__ == kind
    value = model.likelihood(3, parents, theta)[0]
    assert value == pytest.approx(naive_likelihood(model, theta, parents), abs=0.1)


@pytest.mark.parametrize("parents", [(), (0,)])
def test_screening_matches_the_dense_formula(joint, parents):
    model = evidence.Evidence(joint)
    fitted = model.fit(parents, model.root(3))
    Z, U = fitted.Z.astype(float), model.X[:, parents] * np.exp(fitted.theta[1:2] / 2)
    W = (Z * evidence.WEIGHTS) @ Z.T
    M = np.triu(W * np.exp(-((U[:, None] - U) ** 2).sum(axis=2) / 2), 1)
    for c, z in zip([1, 2], model.screen(fitted, np.array([1, 2])), strict=True):
        K = model.screen_features[:, c] @ model.screen_features[:, c].T
        tests = np.vdot(M, K) / np.linalg.norm(M), np.vdot(W, K) / (2**0.5 * Z[:, 0] @ Z[:, 0])
        assert z == pytest.approx(max(tests), abs=1e-3)


def test_screening_finds_a_parent_that_acts_only_jointly(joint):
    model = evidence.Evidence(joint)
    z = model.screen(model.fit((0,), model.root(3)), np.array([1, 2]))
    assert z[0] > 10 > 3 > z[1]


def order_search(d, categorical=(), X=None):
    X = score.simulate("ER2", d, 300, seed=1000).samples.to_numpy() if X is None else X
    features = [AdditiveModels(X).basis(c, 10).columns for c in range(d)]
    return OrderSearch(features, Constraints.none(d), categorical), np.vstack(features)


def test_stepwise_score_matches_least_squares():
    X = np.random.default_rng(1000).normal(size=(300, 6))
    X[:, 2] += np.sin(2 * X[:, 3])
    X[:, 4:] = X[:, :2].sum(axis=1)[:, None] + X[:, 4:] / 2  # each is chosen first for the other
    (search, Z), dropped = order_search(6, X=X), 0
    for j, y in enumerate(Z[::9]):
        roles, columns = np.empty(6, np.int8), np.flatnonzero(np.arange(54) // 9 != j)
        chosen, rss = stepwise.forward(search.gram, 9 * j, columns.astype(np.uint32))
        kept = chosen[:-1][stepwise.backward(search.gram, chosen, rss)[1] > 0]
        dropped += len(chosen) - 1 - len(kept)
        residual = y - Z[kept].T @ np.linalg.lstsq(Z[kept].T, y)[0]
        cost = np.log(300) / 2 * (len(kept) + len({*kept // 9}))
        value = stepwise.regress(search.gram, j, np.ones(6, bool), roles)
        assert value == pytest.approx(-150 * np.log(residual @ residual) - cost)
        assert {*np.flatnonzero(roles == stepwise.KEPT)} == {*kept // 9}
    assert dropped


@pytest.mark.parametrize("judged", [False, True])
@pytest.mark.parametrize("neighbours", [None, 2])
def test_a_node_moves_to_where_the_whole_order_scores_best(judged, neighbours, monkeypatch):
    if neighbours:
        monkeypatch.setattr(start, "MANY_VARIABLES", 0)
        monkeypatch.setattr(start, "NEIGHBOURS", neighbours)
    search, order = order_search(9, categorical=[4])[0], np.arange(9)
    assert (search.linked.sum() < 72) == bool(neighbours)
    if judged:
        search.judge = lambda j, parents: sum(np.sin(7 * j + c) + 1 for c in parents)
    now, had = search.along(order)
    for v in 2 * list(range(9)):
        best = max(search.score(np.insert(order[order != v], at, v)) for at in range(9))
        order = search._moved(v, order, now, had)
        assert search.score(order) == pytest.approx(best, abs=0.011)
        np.testing.assert_allclose(now, search.along(order)[0])
        np.testing.assert_array_equal(had, search.along(order)[1])


@pytest.mark.parametrize("seed", [1000, 1001, 1002])
def test_beats_score_on_a_dense_graph_whatever_the_units(seed):
    data = score.simulate("ER2", 8, 400, seed=seed)
    A = score.ScoreGP().fit(data.samples).adjacency_
    baseline = score.SCORE().fit(data.samples).adjacency_
    assert (
        score.evaluate(data.adjacency, A)["shd"] < score.evaluate(data.adjacency, baseline)["shd"]
    )
    rescaled = data.samples * np.logspace(-3, 4, 8) + 5
    np.testing.assert_array_equal(score.ScoreGP().fit(rescaled).adjacency_, A)


def test_many_rows_are_subsampled_and_the_note_says_so():
    X = score.simulate("ER1", 4, 400, seed=1000).samples
    assert "on 100 of the 400 rows" in score.ScoreGP(max_rows=100).fit(X).estimate_.note


def test_evidence_matches_an_integral_over_the_hyperparameters(joint):
    X = joint[:80].copy()
    X[:, 3] = np.sin(2 * X[:, 0]) + 0.5 * X[:, 2]
    model = evidence.Evidence(X)
    fitted = model.fit((0,), model.root(3))
    mean, covariance = evidence._prior(1)
    draws = multivariate_normal(mean, covariance, seed=0).rvs(1500)
    integral = logsumexp([naive_likelihood(model, theta, (0,)) for theta in draws]) - np.log(1500)
    assert integral > 10
    assert fitted.evidence == pytest.approx(integral, abs=1.5)


def test_leave_one_out_and_prediction_match_refitting(joint, either_factor):
    rows = np.arange(100, 200)
    model = evidence.Evidence(joint[rows])
    fitted = model.fit((0, 1), model.root(3))
    C, y = naive_covariance(model, fitted.theta), model.X[:, 3]
    residual, variance = model.leave_one_out(fitted)
    for a in (0, 57):
        weights = np.linalg.solve(np.delete(np.delete(C, a, 0), a, 1), np.delete(C[a], a))
        assert residual[a] == pytest.approx(y[a] - weights @ np.delete(y, a), abs=1e-3)
        assert variance[a] == pytest.approx(C[a, a] - weights @ np.delete(C[a], a), rel=1e-3)
    U = (
        (joint - joint[rows].mean(0))[:, :2]
        / joint[rows].std(0)[:2]
        * np.exp(fitted.theta[1:3] / 2)
    )
    K = np.exp(fitted.theta[0] - cdist(U[:100], U[rows], "sqeuclidean") / 2)
    f = model.predict(fitted, np.vstack([joint[rows], joint[:100]]))
    np.testing.assert_allclose(f[100:], K @ np.linalg.solve(C, y), atol=1e-3)


@pytest.mark.filterwarnings("ignore::score.DataWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("noise", ["gaussian", "learned"])
def test_an_indicator_that_is_constant_in_the_subsample_gets_no_edge(noise):
    X = np.random.default_rng(0).normal(size=(1000, 3))
    X[:, 1] += 2 * np.sin(2 * X[:, 0])
    seen = np.random.default_rng(0).choice(1000, 100, replace=False)
    X[:, 2] = np.arange(1000) == np.setdiff1d(np.arange(1000), seen)[0]
    model = score.ScoreGP(noise=noise, max_rows=100).fit(X)
    assert np.isfinite(model.scores_).all()
    assert np.argwhere(model.adjacency_).tolist() == [[0, 1]]
