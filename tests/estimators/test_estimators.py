"""The contract that every estimator keeps."""

import pickle
import warnings

import numpy as np
import pytest
from sklearn.base import clone

import score
from score.core import memory
from score.core.graphs import complete_dag
from score.estimators import ordering

WITH_PRIOR = [
    score.SCORE(),
    score.SCORE(pruner="stein"),
    score.SCORE(pruner="pygam"),
    score.SCORE(neighbours=True),
    score.SCORE(pruner=None),
    score.NoGAM(),
    score.CAM(),
    score.CAM(neighbours=False),
    score.ScoreGP(),
    *(score.SortAndPrune(by) for by in ("variance", "r2", "score", "random")),
]
ALL = [*WITH_PRIOR, score.GraNDAG(max_steps=500, neighbours=True, trees=5)]
every = pytest.mark.parametrize("estimator", ALL, ids=repr)


@pytest.fixture(scope="module")
def data():
    return score.simulate("ER1", 5, 200, seed=1001)


def assert_dag(model):
    assert set(np.unique(model.adjacency_)) <= {0, 1}
    assert sorted(model.order_) == list(range(model.n_features_in_))
    assert not (model.adjacency_ & ~complete_dag(model.order_)).any()


@every
def test_contract(estimator, data):
    X = data.samples.copy()
    model = clone(estimator)
    assert model.fit(X) is model
    assert_dag(model)
    assert X.equals(data.samples) and list(model.feature_names_in_) == list(X)
    assert model.get_params() == estimator.get_params()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).adjacency_, model.adjacency_)
    other = clone(estimator).set_params(n_jobs=2).fit(X.to_numpy())
    np.testing.assert_array_equal(other.adjacency_, model.adjacency_)
    np.testing.assert_array_equal(other.order_, model.order_)


@every
def test_awkward_columns_give_a_dag_and_a_warning(estimator, data):
    X = data.samples.assign(flat=3.0, binary=(data.samples.x0 > 0) * 1.0).to_numpy(copy=True)
    X[0, 1], X[100:] = 1e9, X[:100]
    with pytest.warns(score.DataWarning):
        model = clone(estimator).fit(X)
    assert_dag(model)
    assert not model.adjacency_[5].any() and not model.adjacency_[:, 5].any()


@every
def test_few_rows_and_two_columns(estimator):
    with warnings.catch_warnings(action="ignore", category=score.DataWarning):
        for d in (2, 12):
            assert_dag(clone(estimator).fit(np.random.default_rng(d).normal(size=(20, d))))


@every
def test_missing_values_are_refused(estimator, data):
    X = data.samples.copy()
    X.iloc[3, 2] = np.nan
    with pytest.raises(score.InputError, match="x2"):
        clone(estimator).fit(X)


@pytest.mark.parametrize("estimator", WITH_PRIOR, ids=repr)
@pytest.mark.parametrize("seed", range(3))
def test_prior_knowledge_is_honoured(estimator, data, seed):
    a, b, c, d, e = np.random.default_rng(seed).permutation(5).tolist()
    free = clone(estimator).fit(data.samples).adjacency_
    forbidden = [(i, j) for i, j in np.argwhere(free).tolist() if (i, j) != (c, a)][:2]
    prior = score.Prior([(f"x{c}", f"x{a}")], forbidden, tiers=[[a, b], [d], [e]])
    model = clone(estimator).set_params(prior=prior).fit(data.samples)
    assert_dag(model)
    rank = np.argsort(model.order_)
    assert max(rank[[a, b]]) < rank[d] < rank[e]
    assert model.adjacency_[c, a] == 1
    assert not any(model.adjacency_[edge] for edge in forbidden)


@pytest.mark.parametrize("estimator", [*WITH_PRIOR, score.ScoreGP(noise="learned")], ids=repr)
def test_roots_and_leaves_are_honoured_against_the_data(estimator):
    a, e, f = np.random.default_rng(0).normal(size=(3, 100))
    X = np.column_stack([a, a + np.tanh(a) + e / 3, a + np.tanh(a) + e / 3 + f / 3])
    model = clone(estimator).set_params(prior=score.Prior(roots=[2], leaves=["x0"])).fit(X)
    assert model.order_.tolist() == [2, 1, 0]
    assert model.adjacency_[2, 1] and model.adjacency_[1, 0] and not np.triu(model.adjacency_).any()


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        (score.Prior([("x0", "x1")], roots=["x1"]), "'x0' → 'x1' points to a root"),
        (score.Prior([("x0", "x1")], leaves="x0"), "'x0' → 'x1' starts from a leaf"),
        (score.Prior(leaves=["X1"]), "did you mean 'x1'"),
        (score.Prior(roots=1), "not a list of variables"),
        (score.Prior([("x0", "x1")], [("x0", "x1")]), "'x0' → 'x1' is also forbidden"),
        (score.Prior([("x0", "x1"), ("x1", "x0")]), "cycle"),
        (score.Prior([("x1", "x0")], tiers=[["x0"], ["x1"]]), "earlier tier"),
        (score.Prior([("x1", "x2"), ("x2", "x0")], tiers=[["x0"], ["x1"]]), "chain"),
        (score.Prior(tiers=[["x0"], ["x0"]]), "two tiers"),
        (score.Prior([("x0", "X1")]), "did you mean 'x1'"),
        (score.Prior(["x0"]), "pair"),
    ],
)
def test_bad_prior_knowledge_is_refused_by_name(data, prior, message):
    with pytest.raises(score.InputError, match=message):
        score.SCORE(prior=prior).fit(data.samples)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (score.SCORE(pruner="pygm"), "did you mean 'pygam'"),
        (score.SCORE(eta=0), "eta"),
        (score.CAM(cutoff=2), "cutoff"),
        (score.GraNDAG(trees=0.5), "trees"),
        (score.ScoreGP(n_jobs=0), "n_jobs"),
    ],
)
def test_bad_parameters_are_refused_at_fit(data, estimator, message):
    with pytest.raises(score.InputError, match=message):
        estimator.fit(data.samples)


def test_values_too_large_to_square_are_refused(data):
    with pytest.raises(score.InputError, match="rescale"):
        score.SCORE().fit(data.samples * 1e200)


def test_what_cannot_fit_is_refused_with_the_estimate_and_the_remedy(monkeypatch):
    monkeypatch.setattr(memory, "capacity", lambda: 8e9)
    X = np.random.default_rng(0).normal(size=(100_000, 3))
    with pytest.raises(score.InputError, match=r"120\.0 GB.*8\.0 GB.*stein=blocks"):
        score.SCORE(stein="exact").fit(X)


def test_many_rows_switch_to_blocks_and_say_so():
    data = score.simulate("ER1", 4, ordering.EXACT_ROWS + 1000, seed=1000)
    model = score.SCORE().fit(data.samples)
    assert "block Stein estimator (6 × 1000 rows)" in model.estimate_.note
    assert score.evaluate(data.adjacency, model.adjacency_)["shd"] <= 1


def test_many_variables_select_neighbours_and_correct_the_cutoff():
    model = score.SortAndPrune().fit(np.random.default_rng(0).normal(size=(150, 51)))
    assert model.estimate_.note == "neighbour selection; cutoff corrected to 2e-05"
    assert np.isfinite(model.p_values_).sum(axis=0).max() <= 10
    np.testing.assert_array_equal(model.adjacency_, model.p_values_ < 2e-5)


@pytest.mark.parametrize("estimator", [score.NoGAM(), score.SCORE(pruner="stein")], ids=repr)
def test_variants_of_score_find_a_chain(estimator):
    x, e1, e2, *alone = np.random.default_rng(0).normal(size=(5, 600))
    y = 2 * np.sin(1.5 * x) + 0.6 * e1
    X = np.column_stack([y**2 / 2 + 0.6 * e2, x, y, *alone])
    assert np.argwhere(estimator.fit(X).adjacency_).tolist() == [[1, 2], [2, 0]]
