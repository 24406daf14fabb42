"""Tables and options as users really pass them to an estimator."""

import inspect
import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

import score
from score.core.graphs import causal_order, complete_dag
from score.core.options import check_choice
from score.estimators.base import expand_estimate
from score.estimators.offsets import offsets

pytestmark = pytest.mark.filterwarnings("ignore:constant")


@pytest.fixture(scope="module")
def X():
    return score.simulate("ER1", 4, 200, seed=1001).samples


@pytest.mark.parametrize(
    "estimator",
    [score.SCORE(), score.CAM(), score.SortAndPrune("r2"), score.SortAndPrune([4, 2, 0, 3, 1])],
    ids=repr,
)
@pytest.mark.parametrize("tier", [None, 0, 1, 2])
def test_a_constant_column_comes_as_late_as_its_tier_allows(estimator, X, tier):
    table = X.copy()
    table.insert(2, "flat", 7.0)
    tiers = [["x1"], [], ["x3"]]
    free = clone(estimator).set_params(prior=score.Prior(tiers=tiers)).fit(table)
    assert free.order_[-1] == 2
    if tier is not None:
        tiers[tier].append("flat")
    model = clone(estimator).set_params(prior=score.Prior(tiers=tiers)).fit(table)
    order = list(table.columns[model.order_])
    assert order[order.index("flat") + 1 :][:1] == (["x3"] if tier in (0, 1) else [])
    assert model.order_[model.order_ != 2].tolist() == free.order_[:-1].tolist()
    np.testing.assert_array_equal(model.adjacency_, free.adjacency_)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1, max_size=8), st.randoms())
def test_placing_keeps_the_methods_order_and_every_tier(kinds, random):
    tier, varies = np.array([(0, True), *kinds]).T
    before = (tier[:, None] < tier) & (tier[:, None] > 0)  # 0 is in no tier
    columns = np.flatnonzero(varies)
    wish = random.sample(range(len(columns)), len(columns))
    inner = causal_order(before[np.ix_(columns, columns)], prefer=wish)
    order = expand_estimate(score.Estimate(order=inner), columns, before).order
    assert not (before & ~complete_dag(order)).any()
    assert order[varies[order] == 1].tolist() == columns[inner].tolist()


def test_an_order_lists_all_columns_or_those_that_vary(X):
    table = np.insert(X.to_numpy(), 1, 7.0, axis=1)
    for by in ([4, 1, 0, 3, 2], [3, 0, 2, 1]):
        model = score.SortAndPrune(by).fit(table)
        assert model.order_.tolist() == [4, 0, 3, 2, 1] and model.by is by
    for by in ([0, 1, 2], [0, 0, 1, 2, 3], [[0], [1, 2]], None):
        with pytest.raises(score.InputError, match="from 0 to 4"):
            score.SortAndPrune(by).fit(table)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (score.SCORE, {"pruner": "stein", "stein": "blocks", "eta": 0.01, "n_jobs": 2}),
        (score.CAM, {"neighbours": False, "correction": "bonferroni", "min_effect": "auto"}),
        (score.SortAndPrune, {"by": "random", "seed": 3, "neighbours": True, "min_effect": 0.1}),
        (score.GraNDAG, {"neighbours": True, "trees": 5, "max_steps": 100}),
    ],
)
def test_numpy_scalars_are_options(kind, options, X):
    plain = kind(**options).fit(X)
    model = kind(**{name: np.array(value)[()] for name, value in options.items()}).fit(X)
    np.testing.assert_array_equal(model.p_values_, plain.p_values_)
    assert model.estimate_.note == plain.estimate_.note


@pytest.mark.parametrize("value", [1, np.int64(1), "True", np.array([True, False])], ids=repr)
def test_what_only_equals_a_choice_is_refused(value):
    with pytest.raises(score.InputError, match="unknown switch"):
        check_choice("switch", value, [True, False])


@pytest.mark.parametrize("kind", [score.SCORE, score.CAM, score.GraNDAG, score.SortAndPrune])
def test_every_parameter_is_checked(kind):
    for name in kind().get_params():
        for bad in ("nonsense", *([] if name == "by" else [np.ones(2)])):
            with pytest.raises(score.InputError):
                kind(**{name: bad}).check_params()


@pytest.mark.parametrize("estimator", [score.GraNDAG(), score.NoGAM()], ids=repr)
def test_an_offset_is_named_and_taken_off(estimator, X):
    centred = X - X.mean()
    expected = clone(estimator).fit(centred)
    with pytest.warns(score.DataWarning, match=r"offset in 'x1' \(100\), 'x3' \(-300\):") as caught:
        model = clone(estimator).fit(centred + [0, 100, 0, -300])
    assert caught[0].filename == __file__
    np.testing.assert_array_equal(model.adjacency_, expected.adjacency_)


def test_ordinary_means_are_no_offsets(X):
    Z = ((X - X.mean()) / X.std()).to_numpy()
    np.testing.assert_allclose(offsets(Z + [0, 4.9, -4.9, 5.1]), [0, 0, 0, 5.1])


@pytest.mark.filterwarnings("error::score.DataWarning")
@pytest.mark.parametrize(
    "estimator",
    [score.SCORE(pruner="stein"), score.SCORE(pruner="pygam"), score.CAM(), score.SortAndPrune()],
    ids=repr,
)
def test_an_offset_changes_nothing_elsewhere(estimator, X):
    expected = clone(estimator).fit(X).adjacency_
    np.testing.assert_array_equal(clone(estimator).fit(X + 1e9).adjacency_, expected)


@pytest.mark.parametrize("kind", [pa.Table, pa.RecordBatch])
def test_an_arrow_table_gives_its_names(kind, X):
    table = kind.from_pandas(X.set_axis(list("abcd"), axis=1))
    model = score.CAM(prior=score.Prior([("d", "a")])).fit(table)
    assert list(model.feature_names_in_) == list("abcd") and model.adjacency_[3, 0] == 1


@pytest.mark.parametrize("name", ["SCORE", "NoGAM", "CAM", "GraNDAG", "SortAndPrune"])
def test_docstrings_list_the_parameters_and_attributes(name, X):
    model = getattr(score, name)().fit(X)
    listed = re.findall(r"^(\w+) : ", inspect.getdoc(model), re.MULTILINE)
    assert sorted(listed) == sorted(vars(model))
