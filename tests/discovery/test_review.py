"""Each warning and mark of ``discover`` comes where it should, and not where it should not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import score
from score.cli import main
from score.plugins import catalogue

pytestmark = pytest.mark.filterwarnings("ignore::score.DataWarning")


def normal(d, n=400, seed=0):
    return np.random.default_rng(seed).normal(size=(d, n))


@pytest.fixture
def told(tmp_path, monkeypatch):
    """Run discover with a baseline that gives these edges, and declares what it is told to."""
    monkeypatch.chdir(tmp_path)
    Path("baselines").mkdir()

    def run(data, edges, declares="", odds=None, **more):
        largest = [float(column.max()) for column in data.values()]
        index = {name: j for j, name in enumerate(data)}
        Path("baselines/told.py").write_text(f"""
import numpy as np, score
{declares}
def fit(X, *, seed, prior=None):
    at = [list(X.max(axis=0)).index(value) for value in {largest}]
    A, W = np.zeros((2, len(at), len(at)))
    for k, (i, j) in enumerate({[(index[a], index[b]) for a, b in edges]}):
        A[at[i], at[j]], W[at[j], at[i]] = 1, -{odds or [0] * len(edges)}[k]
    return score.Estimate(A, scores=W - W.T)
""")
        return score.discover(data, "told", standardize=False, n_jobs=1, **more)

    return run


def doubtful(result):
    table = result.to_frame().query("direction_doubtful")
    return set(table.cause + table.effect)


def test_a_reversed_edge_is_marked_drawn_and_named(told):
    a, e, f = normal(3)
    data = {"a": a, "b": a**2 + e / 2, "c": np.sin(2 * a) + f / 3}
    right, wrong = told(data, ["ab", "ac"]), told(data, ["ba", "ac"])
    assert doubtful(right) == set() and right.warnings == [] and doubtful(wrong) == {"ba"}
    assert "opposite direction fits the data better than 'b' → 'a'" in wrong.warnings[0]
    for result, marked in ((right, False), (wrong, True)):
        result.save("out")
        assert ("dasharray" in Path("out/graph.svg").read_text()) == marked
        assert ("dotted" in Path("out/graph.dot").read_text()) == marked
        assert (">doubtful</td>" in Path("out/report.html").read_text()) == marked


def test_a_methods_own_odds_decide_only_if_declared(told):
    a, e, f = normal(3)
    data = {"a": a, "b": a**2 + e / 2, "c": np.sin(2 * a) + f / 3}
    assert doubtful(told(data, ["ab", "ac"], odds=[1, 9])) == set()
    assert doubtful(told(data, ["ab", "ac"], "SCORES = 'log odds'", odds=[1, 9])) == {"ab"}


def test_a_linear_chain_is_doubtful_whatever_the_odds_but_a_collider_is_not(told):
    a, e, f, g = normal(4)
    sure = {"declares": "SCORES = 'log odds'", "odds": [50] * 3}
    chain = {"a": a, "b": a + e, "c": a + e + f}
    assert doubtful(told(chain, ["ab", "bc"], **sure)) == {"ab", "bc"}
    assert doubtful(told(chain, ["ab", "bc"], **sure, prior={"required": [("a", "b")]})) == set()
    collider = {"a": a, "b": e, "c": a + e + f, "d": a + e + f + g}
    assert doubtful(told(collider, ["ac", "bc", "cd"], **sure)) == set()
    assert told(collider, ["ac", "bc", "cd"], "MODELS = ['equivalence classes']").warnings == []


def test_no_warning_of_what_the_method_models(told):
    a, e, f = normal(3)
    data = {"a": a, "b": np.sin(2 * a) + np.exp(a / 2) * e / 2, "c": np.exp(f)}
    skew, spread = told(data, ["ab"]).warnings[0], told(data, ["ab"]).warnings[-1]
    assert "skewed: 'c'" in skew and "logarithms" in skew and "residuals" in spread
    assert "'a' → 'b'" in spread
    left = told(data, ["ab"], "MODELS = ('non-constant noise', 'non-Gaussian noise')").warnings
    assert skew not in left and spread not in left


def test_mostly_zero_columns_warn_with_their_edges(told):
    a, b, c = normal(3)
    data = {"a": np.r_[1, (a[1:] - 1).clip(0)], "b": b, "c": c}
    said = told(data, ["ab"]).warnings
    assert any("zero: 'a'" in text and text.endswith("'a' → 'b'") for text in said)


TAKE_A_PRIOR = [
    "score",
    "cam",
    "das",
    "nogam",
    "score_gp",
    "score_flex",
    "score_sort",
    "r2sort",
    "random_order",
]


@pytest.mark.parametrize("name", TAKE_A_PRIOR)
def test_a_forbidden_arrow_leaves_an_edge_or_a_word(name):
    rain, e, other = normal(3, 150)
    data = {"rain": rain, "mud": np.tanh(rain) + e / 3, "other": other}
    for arrow in (("mud", "rain"), ("rain", "mud")):
        result = score.discover(
            data, name, n_jobs=1, prior={"forbidden": [arrow, ("other", "mud")]}
        )
        said = [text for text in result.warnings if "is forbidden" in text]
        assert len(said) == (arrow[::-1] not in result.edges) and "'other'" not in "".join(said)


def test_an_estimator_warns_of_a_forbidden_arrow_too():
    rain, e = normal(2, 150)
    frame = pd.DataFrame({"rain": rain, "mud": np.tanh(rain) + e / 3})
    model = score.SortAndPrune([1, 0], prior=score.Prior(forbidden=[("mud", "rain")]))
    with pytest.warns(score.DataWarning, match="'mud' → 'rain' is forbidden"):
        model.fit(frame)


def test_a_forbidden_arrow_that_a_path_explains_is_no_concern(told):
    a, e, f = normal(3)
    data = {"a": a, "b": 2 * np.sin(a) + e / 2, "c": (2 * np.sin(a) + e / 2) ** 2 + f}
    for arrow in ("ac", "ca"):
        assert told(data, ["ab", "bc"], prior={"forbidden": [tuple(arrow)]}).warnings == []


@pytest.mark.parametrize("name", ["score", "empty"])
def test_a_constant_column_keeps_to_its_tier(name):
    a, e = normal(2)
    data = {"flat": np.ones(400), "b": a**2 + e, "a": a}
    assert score.discover(data, name).order[-1] == "flat"
    if catalogue.find("baselines", name).accepts("prior"):
        tiers = [["a"], ["flat"], ["b"]]
        assert score.discover(data, name, prior={"tiers": tiers}).order == ["a", "flat", "b"]


def test_a_local_namesake_is_announced(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("baselines").mkdir()
    Path("baselines/score.py").write_text("def fit(X, *, seed):\n    return [[0, 0], [0, 0]]\n")
    pd.DataFrame(normal(2).T, columns=["a", "b"]).to_csv("data.csv")
    assert main(["discover", "data.csv", "--method", "score", "--out", "out"]) == 0
    assert capfd.readouterr().err.count("replaces the shipped score") == 1
    assert "replaces the shipped score" in Path("out/report.html").read_text()
