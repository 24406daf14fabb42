import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from threadpoolctl import threadpool_limits

import score
from score.core.graphs import is_dag
from score.simulation import mechanisms
from score.simulation.random_graphs import random_dag


@settings(derandomize=True, deadline=None, max_examples=40)
@given(d=st.integers(9, 40), k=st.integers(1, 4), seed=st.integers(0, 10**6))
def test_random_graphs_are_dags_with_the_stated_edges(d, k, seed):
    rng = np.random.default_rng(seed)
    er, sf = random_dag(f"ER{k}", d, rng), random_dag(f"SF{k}", d, rng)
    assert is_dag(er) and er.sum() == k * d
    assert is_dag(sf) and sf.sum(axis=0).tolist() == [min(j, k) for j in range(d)]


def test_scale_free_graphs_have_hubs():
    rng = np.random.default_rng(0)
    assert random_dag("SF1", 500, rng).sum(1).max() > 2 * random_dag("ER1", 500, rng).sum(1).max()


def test_a_seed_fixes_the_data_whatever_the_threads():
    with threadpool_limits(1):
        one = score.simulate("ER2", 6, 400, seed=3)
    with threadpool_limits(2):
        two = score.simulate("ER2", 6, 400, seed=3)
    assert one.samples.equals(two.samples)
    assert not one.samples.equals(score.simulate("ER2", 6, 400, seed=4).samples)


def test_columns_are_shuffled():
    A = score.simulate("ER4", 30, 20).adjacency
    assert min(np.triu(A).sum(), np.tril(A).sum()) > 20


@pytest.mark.parametrize(
    ("noise", "skew", "kurtosis"), [("gauss", 0, 0), ("laplace", 0, 3), ("gumbel", 1.14, 2.4)]
)
def test_noise_has_its_shape_and_variance(noise, skew, kurtosis):
    X = score.simulate("ER0", 20, 40_000, noise).samples.to_numpy()
    assert 0.38 < X.var(axis=0).min() < 0.5 and 0.7 < X.var(axis=0).max() < 0.83
    assert np.abs(X.mean(axis=0)).max() < 0.02
    assert stats.skew(X).mean() == pytest.approx(skew, abs=0.05)
    assert stats.kurtosis(X).mean() == pytest.approx(kurtosis, abs=0.2)


@pytest.mark.parametrize(("rule", "low", "high"), [("unit", 1, 1), ("roots", 1, 2)])
def test_variance_rules(rule, low, high):
    variances = score.simulate("ER0", 10, 40_000, variance=rule).samples.var()
    assert variances.between(0.97 * low, 1.03 * high).all()


@pytest.mark.parametrize("draw", [mechanisms.gaussian_process, mechanisms.fourier_features])
def test_draws_have_the_joint_rbf_covariance(draw):
    P, rng = np.array([[0.0, 0], [1, 0], [1, 1], [3, -2]]), np.random.default_rng(0)
    expected = np.exp(-((P[:, None] - P) ** 2).sum(axis=2) / 2)
    np.testing.assert_allclose(
        np.cov([draw(P, rng) for _ in range(3000)], rowvar=False), expected, atol=0.08
    )


@pytest.mark.parametrize("mechanism", mechanisms.MECHANISMS)
def test_standardising_after_and_during(mechanism):
    raw, after, during = (
        score.simulate("ER2", 6, 200, mechanism=mechanism, standardize=when).samples
        for when in ("none", "after", "during")
    )
    np.testing.assert_allclose(after, (raw - raw.mean()) / raw.std(ddof=0), atol=1e-12)
    np.testing.assert_allclose(during.std(ddof=0), 1)
    assert not np.allclose(after, during, atol=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"graph": "ER4", "d": 5}, "20 edges, but there are only 10 pairs"),
        ({"graph": "er4"}, "did you mean 'ER4'"),
        ({"noise": "gaussian"}, "did you mean 'gauss'"),
        ({"n": 10.5}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"n": 10**13}, "GB"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(score.InputError, match=message):
        score.simulate(**options)
