from itertools import product
from math import comb, log

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

import score
from score.core.prior import Constraints
from score.estimators.score_gp import joint
from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.evidence import Evidence, Process
from score.estimators.score_gp.search import Search
from score.estimators.score_gp.spectrum import DEGREE, Spectrum


def kernel(X, w):
    return np.exp(-cdist(X * np.sqrt(w), X * np.sqrt(w), "sqeuclidean") / 2)


@pytest.fixture
def sample():
    rng = np.random.default_rng(1000)
    return rng.normal(size=(200, 8)), rng.normal(size=200), rng.uniform(0.5, 2, 8)


def test_the_spectrum_is_that_of_the_kernel():
    x, w = np.random.default_rng(1000).normal(size=(600, 1)), np.array([1.3])
    spectrum = Spectrum(x, x[:, 0], w, 1.0)
    values, vectors = np.linalg.eigh(kernel(x, w) / 600)
    np.testing.assert_allclose(spectrum.eigenvalues[:, 0], values[::-1][: DEGREE + 1], rtol=0.15)
    for h, vector in zip(spectrum.h[:, 0], vectors.T[::-1, spectrum.rows], strict=False):
        assert abs(h @ vector) / (vector @ vector) == pytest.approx(600**0.5, rel=0.1)


def test_guesses_match_the_sum_over_every_product(sample):
    X, y, w = sample
    spectrum, sets = Spectrum(X, y, w, 0.6), [(1, 4, 6), (), (1, 4, 5), (1, 2)]
    guesses, y = spectrum.additions(sets, unknown=2), y[spectrum.rows]
    scale = 200 * 0.6 * spectrum.eigenvalues[0, :8].mean() ** 2
    for (s, members), new in product(enumerate(sets), [0, 7, 8]):  # The last stands for none.
        columns, expected = [*members, new], 0.0
        every = [m for m in product(range(DEGREE + 1), repeat=len(columns)) if sum(m) <= DEGREE]
        for last in range(DEGREE + 1 if new < 8 else 1):
            degrees = [m for m in every if m[-1] == last]
            F = np.array([y * spectrum.h[m, columns].prod(axis=0) for m in degrees])
            lam = scale * np.array([spectrum.eigenvalues[m, columns].prod() for m in degrees])
            z2 = F.sum(axis=1) ** 2 / (F**2).sum(axis=1).mean()
            expected += np.sum(z2 * lam / (1 + lam) - np.log1p(lam)) / 2
        assert guesses[s, new] == pytest.approx(expected, abs=1e-3)
        assert (guesses[s, [*members]] == -np.inf).all()


def test_a_value_is_the_log_likelihood_ratio_less_the_cost(sample):
    X, y, w = sample
    sets, members = joint.JointSets(X, y, w), [0, 1, 2, 4, 5, 6, 7]
    C, y = np.eye(200) + joint.SIGNAL * kernel(X[:, members], w[members]), sets.y
    C *= y @ np.linalg.solve(C, y) / 200
    ratio = multivariate_normal(cov=C).logpdf(y) - multivariate_normal(cov=np.eye(200)).logpdf(y)
    expected = ratio - log(comb(8, 7)) - joint.SIZE_COST
    assert sets.value(tuple(members)) == pytest.approx(expected, abs=0.01)


def test_neighbours_are_all_the_sets_one_change_away_even_among_coarse_columns(sample):
    X, y, w = sample
    X[:, 0], X[:, 1] = np.sign(X[:, 0]), 0
    found = list(joint.JointSets(X, y, w).neighbours(tuple(range(7))))
    assert len(found) == len({*found}) == 7 + 1 + 7  # drops, the addition and exchanges
    assert all(len({*each} ^ {*range(7)}) in (1, 2) for each in found)


def test_a_column_takes_its_length_scale_from_its_other_effects():
    def process(node, weights):
        theta = np.log([1, *weights.values(), *[0.01] * len(weights)])
        return Process(node, tuple(weights), 100.0, -np.inf, theta, np.empty(0))

    models = [process(0, {}), process(1, {}), process(2, {0: 0.5, 1: 2}), process(3, {2: 4})]
    expected = [0.5 ** (2 / 3), 2 ** (2 / 3), 1, 1]
    np.testing.assert_allclose(joint.length_weights(models), expected)


def test_seven_joint_parents_are_found_only_as_a_set():
    rng = np.random.default_rng(1000)
    X = rng.normal(size=(800, 24))
    X[:, 23] = np.linalg.cholesky(kernel(X[:, :7], 1.6) + 0.2 * np.eye(800)) @ X[:, 23]
    roots = [(i, j) for i in range(24) for j in range(23) if i != j]
    prior = score.Prior(forbidden=roots, tiers=[range(23), [23]])
    found, grown = (score.ScoreGP(joint=on, prior=prior).fit(X) for on in (True, False))
    assert np.flatnonzero(found.adjacency_[:, 23]).tolist() == list(range(7))
    assert grown.adjacency_.sum() < 4


def test_independent_columns_get_no_set_nor_does_a_constant_one():
    X = np.random.default_rng(1000).normal(size=(300, 12))
    X[:, 0] = 0
    search = Search(Evidence(X), 5.0, Constraints.none(12), 1)
    joint.add_joint_parents(search, standardised(X), np.ones(12, bool))
    assert not search.graph().any()
