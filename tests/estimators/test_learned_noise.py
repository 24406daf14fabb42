"""ScoreGP(noise="learned") as a whole. Its parts are in test_flex_likelihood.py."""

import numpy as np
import pandas as pd
import pytest

import score
from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.flex import near_copies

pytestmark = pytest.mark.filterwarnings("ignore::score.DataWarning", "error::RuntimeWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(1000)


def flex(X, **options):
    return score.ScoreGP(noise="learned", **options).fit(X)


def pairs(matrix):
    return np.argwhere(matrix).tolist()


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


def test_units_signs_threads_and_the_order_of_rows_and_columns_change_nothing(device, rng):
    (X, model), order = device, [3, 0, 4, 2, 1]
    moved = (X * [1e-6, -3, 1e7, -0.1, 2] + [0, 5, 0, 100, -7])[rng.permutation(len(X))][:, order]
    moved, block = flex(moved, n_jobs=2).estimate_, np.ix_(order, order)
    assert np.array_equal(moved.adjacency, model.adjacency_[block])
    assert np.array_equal(moved.settled, model.estimate_.settled[block])
    np.testing.assert_allclose(moved.scores, model.scores_[block], atol=0.05)


def test_the_order_of_rows_does_not_choose_the_subsample(rng):
    X = np.round(rng.normal(size=(400, 3)).cumsum(axis=1))
    first, second = (flex(rows, max_rows=100).scores_ for rows in (X, X[::-1]))
    np.testing.assert_array_equal(first, second)


def test_prior_knowledge_is_honoured(device):
    prior = score.Prior(required=[(4, 3)], forbidden=[(1, 3)], tiers=[[2], [0]])
    found = flex(device[0], prior=prior).estimate_
    A = found.adjacency
    assert (A[4, 3], A[1, 3], A[0, 2]) == (1, 0, 0)
    assert A[2, 0] + found.confounded[2, 0] == 1


def test_rows_that_the_processes_do_not_see_are_used(rng):
    X = rng.uniform(size=(3000, 8))
    X[:, 4:] += X[:, :4]  # Only the noise's shape tells the directions, and 25 rows show no shape.
    assert pairs(flex(X, max_rows=25, penalty=1).adjacency_) == [[j, j + 4] for j in range(4)]


def test_independent_awkward_columns_stay_apart(rng):
    size = (300, 3)
    zeros = rng.exponential(size=size) * (rng.random(size) < 0.15)
    X = np.hstack([np.exp(1.5 * rng.normal(size=size)), rng.standard_t(2, size), zeros])
    assert flex(X).adjacency_.sum() == 0


@pytest.mark.parametrize("seed", [1012])
def test_mostly_zero_columns_are_joined_only_where_they_depend(seed):
    Z = np.random.default_rng(seed).normal(size=(1000, 10))
    Z[:, 0] = (Z[:, 0] + Z[:, 2]) / np.sqrt(2)
    A = flex(np.exp(Z) * (Z > 0.84)).adjacency_
    assert np.argwhere(np.triu(A + A.T)).tolist() == [[0, 2]]


def test_lumpy_columns_stay_apart(rng):
    X, heaped = rng.normal(50, 10, (800, 8)), rng.random((800, 8)) < 0.6
    X = np.where(heaped, np.where(np.arange(8) < 4, np.round(X / 5) * 5, 50), np.round(X, 1))
    assert flex(X).adjacency_.sum() == 0


@pytest.mark.parametrize("count", [1, 4])
def test_a_few_wild_rows_join_nothing(count, rng):
    X = rng.normal(size=(400, 5))
    X[:count] = 20 + 3 * X[:count]
    found = flex(X).estimate_
    assert found.adjacency.sum() == found.confounded.sum() == 0
    assert f"wild values in several columns: {count}" in found.note


def factory(rng, n=600):
    """Two settings give an output, which gives a profit. The last column is unrelated."""
    X = rng.normal(size=(n, 5))
    X[:, 2] = 2 * np.tanh(1.5 * X[:, 0]) + 0.6 * X[:, 1] ** 2 + 0.5 * X[:, 2]
    X[:, 3] = np.sin(X[:, 2]) + 0.5 * X[:, 2] + 0.35 * X[:, 3]
    return X


def with_random_gaps(X, rng):
    X[rng.random(X.shape) < 0.25] = np.nan


def with_gaps_that_follow_the_output(X, rng):
    X[(X[:, 2] > 0.5) & (rng.random(len(X)) < 0.6), 4] = np.nan


def with_a_floor_and_a_ceiling(X, rng):
    X[:, 2] = X[:, 2].clip(min=np.quantile(X[:, 2], 0.35))
    X[:, 3] = X[:, 3].clip(max=np.quantile(X[:, 3], 0.7))


@pytest.mark.parametrize(
    "spoil", [with_random_gaps, with_gaps_that_follow_the_output, with_a_floor_and_a_ceiling]
)
def test_cells_that_are_not_known_exactly_lose_no_edge_and_add_none(spoil, rng):
    spoil(X := factory(rng), rng)
    found = flex(X).estimate_
    assert pairs(found.adjacency) == pairs(found.settled) == [[0, 2], [1, 2], [2, 3]]
    assert not found.confounded.any()


def test_a_grouping_of_many_levels_is_a_cause_and_joins_nothing_else(rng):
    X, group = factory(rng, 800), np.arange(800) // 4
    X[:, 3:] += 1.5 * rng.normal(size=(200, 2))[group]
    A = flex(np.column_stack([X, group]), categorical=[5]).adjacency_
    assert pairs(A) == [[0, 2], [1, 2], [2, 3], [5, 3], [5, 4]]


@pytest.mark.parametrize("seed", [1010, 1011])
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


def test_a_second_reading_of_a_cause_is_not_a_second_cause(rng, monkeypatch):
    X = readings(rng)
    assert flex(X).adjacency_.sum() == 2
    monkeypatch.setattr(near_copies, "SHARE", 0)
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


def test_effects_that_only_share_noise_are_confounded(rng):
    found = flex(X := flickering(rng)).estimate_
    assert pairs(found.adjacency) == [[0, 1], [0, 2]]
    assert pairs(found.confounded) == [[1, 2], [2, 1]]
    required = flex(X, prior=score.Prior(required=[(1, 2)])).estimate_
    assert required.adjacency[1, 2] and not required.confounded.any()


def test_hidden_causes_are_told_from_arrows():
    data = score.simulate("ER1", 10, 800, seed=1000, hidden=0.15)
    measured = score.evaluate(data, flex(data.samples).estimate_, metrics=["shd", "confounded_f1"])
    assert measured["shd"] <= 2 and measured["confounded_f1"] >= 0.5


def test_a_linear_gaussian_chain_is_doubtful_and_a_collider_settles_what_follows_it(rng):
    X = rng.normal(size=(800, 7))
    X[:, :3] = X[:, :3].cumsum(axis=1)
    X[:, 5] += X[:, 3] - X[:, 4]
    X[:, 6] += X[:, 5]
    found = flex(X).estimate_
    assert found.adjacency.sum() == 5 and not found.confounded.any()
    assert pairs(found.settled) == [[3, 5], [4, 5], [5, 6]]


def test_an_arrow_is_doubtful_if_a_near_copy_of_its_cause_would_do(rng):
    X = rng.normal(size=(500, 3))
    X[:, 2] += 2 * np.cos(2 * X[:, 0])
    assert pairs(flex(X).estimate_.settled) == [[0, 2]]
    X[:, 1] = X[:, 0] + 0.03 * X[:, 1]
    found = flex(X).estimate_
    assert found.adjacency[:, 2].sum() == 1 and not found.settled.any()


def test_a_prior_settles_a_direction_but_not_a_weak_edge(rng):
    X = rng.normal(size=(500, 3))
    X[:, 1] += X[:, 0]
    x = standardised(X[:, 0])
    X[:, 2] += (0.19 - x @ X[:, 2] / 500) * x  # Its evidence barely pays the penalty.
    found = flex(X, penalty=3, prior=score.Prior(roots=[0], forbidden=[(1, 2), (2, 1)])).estimate_
    assert pairs(found.adjacency) == [[0, 1], [0, 2]] and pairs(found.settled) == [[0, 1]]


@pytest.mark.parametrize("mechanism", [np.sin, np.positive])
def test_a_true_edge_between_siblings_stays(mechanism, rng):
    X = rng.uniform(-1.5, 1.5, (600, 3))
    X[:, 1] += X[:, 0]
    X[:, 2] += X[:, 0] + 2 * mechanism(X[:, 1])
    assert np.argwhere(flex(X).adjacency_).tolist() == [[0, 1], [0, 2], [1, 2]]


@pytest.mark.parametrize("share", [0.15, 0.35])
def test_a_mediator_below_a_detection_limit_stays_between_its_cause_and_its_effect(share):
    for seed in (1, 2):
        X = np.random.default_rng(seed).uniform(-1, 1, (800, 3)).cumsum(axis=1)
        X[:, 1] = np.maximum(X[:, 1], np.quantile(X[:, 1], share))
        found = score.ScoreGP(noise="learned").fit(X).adjacency_
        assert np.argwhere(found).tolist() == [[0, 1], [1, 2]]
