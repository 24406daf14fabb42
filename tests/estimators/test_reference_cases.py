"""Our methods against frozen outputs of the SCORE authors' program, mgcv and R's CAM."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import score
from score.estimators.ordering import hessian_variance

FOLDER = Path(__file__).parents[1] / "reference"
pytestmark = pytest.mark.parametrize("case", sorted(path.name for path in FOLDER.glob("er*")))


@cache
def load(case):
    expected = json.loads((FOLDER / case / "expected.json").read_text())
    return pd.read_csv(FOLDER / case / "data.csv"), expected


@cache
def fitted_score(case):
    return score.SCORE().fit(load(case)[0])


def named_edges(model):
    names = model.feature_names_in_
    return {(names[i], names[j]) for i, j in np.argwhere(model.adjacency_)}


def assert_close_graphs(model, reference):
    expected = set(zip(reference.cause, reference.effect, strict=True))
    assert len(named_edges(model) ^ expected) <= max(2, 0.05 * len(expected))


def test_first_step_variances(case):
    data, expected = load(case)
    variances = hessian_variance(data.to_numpy(), eta=0.001)
    np.testing.assert_allclose(variances, expected["first_step_variance"], rtol=1e-6)


def test_order(case):
    data, expected = load(case)
    assert list(data.columns[fitted_score(case).order_]) == expected["order"]


def test_pruning_follows_mgcv(case):
    reference = pd.read_csv(FOLDER / case / "mgcv_p_values.csv")
    assert_close_graphs(fitted_score(case), reference[reference.p_value < 0.001])


def test_cam_follows_r(case):
    model = score.CAM().fit(load(case)[0])
    assert_close_graphs(model, pd.read_csv(FOLDER / case / "cam_edges.csv"))
