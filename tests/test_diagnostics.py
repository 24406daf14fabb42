"""The assumption checks stay quiet where the model holds, and speak where it does not."""

import numpy as np
import pytest

import score
from score.discovery.diagnostics import diagnose

EDGE = np.array([[0, 1], [0, 0]])


def rates(**options):
    """The shares of true edges called linear, and of children called dependent."""
    linear, dependent = [], []
    for seed in range(4):
        data = score.simulate("ER1", d=10, n=1000, seed=seed, **options)
        found = diagnose(data.samples.to_numpy(), data.adjacency)
        linear += [effect.linear_gaussian for effect in found.effects.values()]
        dependent += [j in found.dependent for j in np.flatnonzero(data.adjacency.any(axis=0))]
    return np.mean(linear), np.mean(dependent)


def test_few_alarms_on_the_papers_data():
    linear, dependent = rates(mechanism="gp")
    assert linear <= 0.2 and dependent <= 0.05


def test_linear_edges_are_flagged_only_with_gaussian_noise():
    assert rates(mechanism="linear")[0] >= 0.9
    assert rates(mechanism="linear", noise="laplace")[0] <= 0.05


@pytest.mark.parametrize(
    "effect, graph, child",
    [
        (lambda x, e: np.sin(2 * x) + np.exp(0.3 * x) * e, EDGE, 1),
        (lambda x, e: np.exp(x + e / 2), EDGE, 1),
        (lambda x, e: x**2 + e / 2, EDGE.T, 0),
    ],
    ids=["growing noise", "noise inside the function", "reversed edge"],
)
def test_dependent_residuals_are_found(effect, graph, child):
    for seed in range(10):
        x, e = np.random.default_rng(seed).normal(size=(2, 1000))
        assert diagnose(np.column_stack([x, effect(x, e)]), graph).dependent == [child]


def test_an_interaction_is_not_dependence():
    a, b, e = np.random.default_rng(0).normal(size=(3, 1000))
    A = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]])
    assert diagnose(np.column_stack([a, b, a * b + e / 2]), A).dependent == []


def test_the_curve_is_in_the_datas_units():
    rng = np.random.default_rng(0)
    x = rng.uniform(100, 400, 1000)
    X = np.column_stack([x, 50 + 10 * np.sin(x / 50) + rng.normal(size=1000)])
    effect = diagnose(X, EDGE).effects[0, 1]
    assert effect.y == pytest.approx(50 + 10 * np.sin(effect.x / 50), abs=0.6)
    assert effect.points[:, 0] == pytest.approx(X[0])
