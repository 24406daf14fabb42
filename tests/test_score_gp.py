import numpy as np
import pytest
from scipy.spatial.distance import cdist

import score
from score.core.prior import Constraints
from score.estimators.score_gp import evidence
from score.estimators.score_gp.start import OrderSearch
from score.numerics.additive import AdditiveModels


@pytest.fixture(scope="module")
def joint():
    """Column 3 depends on columns 0 and 1, and on neither alone."""
    X = np.random.default_rng(0).normal(size=(300, 4))
    X[:, 3] = 2 * np.sin(X[:, 0]) * np.sin(X[:, 1]) + 0.4 * X[:, 3]
    return X


def naive_likelihood(model, theta):
    g, w, a = np.split(np.exp(theta), [1, 3])
    U, y = model.X[:, :2] * np.sqrt(w), model.X[:, 3]
    C = np.eye(len(y)) + g * np.exp(-cdist(U, U, "sqeuclidean") / 2)
    C += sum(a[c] * model.Phi[c] @ model.Phi[c].T for c in (0, 1))
    n = len(y)
    return -(n * np.log(y @ np.linalg.solve(C, y) / n) + np.linalg.slogdet(C)[1]) / 2


@pytest.mark.parametrize("log_g", [0.5, 6.0])  # single and double precision
def test_likelihood_and_gradient_match_the_dense_formulas(joint, log_g, monkeypatch):
    model, theta = evidence.Evidence(joint), np.array([log_g, 0.8, -0.9, -2, -1])
    model.probes = np.eye(300)  # a full set of probes makes the traces exact
    monkeypatch.setattr(evidence, "WEIGHTS", np.append(1, -np.ones(300)).astype("f4"))
    value, gradient, _, _ = model.likelihood(3, (0, 1), theta)
    assert value == pytest.approx(naive_likelihood(model, theta), abs=0.01)
    slopes = [
        (naive_likelihood(model, theta + step) - naive_likelihood(model, theta - step)) / 2e-5
        for step in 1e-5 * np.eye(5)
    ]
    np.testing.assert_allclose(gradient, slopes, atol=0.01)


def test_screening_finds_a_parent_that_acts_only_jointly(joint):
    model = evidence.Evidence(joint)
    z = model.screen(model.fit((0,), model.root(3)), np.array([1, 2]))
    assert z[0] > 10 > 3 > z[1]


def test_stepwise_score_matches_least_squares():
    X = score.simulate("ER2", 6, 300, seed=1000).samples.to_numpy()
    features = [AdditiveModels(X).basis(c, 10).columns for c in range(6)]
    search, Z = OrderSearch(features, Constraints.none(6)), np.vstack(features)
    for j in range(6):
        value, columns = search.fit(j, np.arange(6) != j)
        y = features[j][0]
        residual = y - Z[columns].T @ np.linalg.lstsq(Z[columns].T, y)[0]
        size = len(columns) + len(set(search.owner[columns]))
        assert value == pytest.approx(-150 * np.log(residual @ residual) - np.log(300) / 2 * size)


def test_beats_score_on_a_dense_graph_whatever_the_units():
    data = score.simulate("ER2", 8, 500, seed=1000)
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
