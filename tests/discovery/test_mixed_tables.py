"""Categories, and several methods at once, through ``discover``."""

import csv
import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import score
from score.cli import main
from score.discovery.agreement import compare

pytestmark = pytest.mark.filterwarnings("ignore::score.DataWarning")
# It joins the category to every other column, once it has seen that the codes are as promised.
STAR = """
import numpy as np
def fit(X, *, seed, categorical=()):
    (j,) = categorical
    codes = list(dict.fromkeys(X[:, j]))
    assert codes == list(range(len(codes))) and len(codes) > 2
    return np.outer(np.arange(X.shape[1]) == j, np.arange(X.shape[1]) != j)
"""


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    soil, (e, f) = rng.integers(4, size=300), rng.normal(size=(2, 300))
    return pd.DataFrame(
        {
            "crop": np.array([0, 4, -2, 1])[soil] + e,
            "soil": np.array(["sand", "clay", "<peat>", "loam"])[soil],
            "price": np.array([3, -1, 0, 5])[soil] + f,
        }
    )


@pytest.fixture
def star(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("baselines").mkdir()
    Path("baselines/star.py").write_text(STAR)


def test_a_category_reaches_the_method_its_refits_and_the_report(frame, star):
    frame.loc[0, "soil"] = "chalk"  # half of the refits lack this level
    frame.insert(0, "flat", 1.0)
    result = score.discover(pa.table(frame), "star", bootstrap=4, n_jobs=1)
    table = result.to_frame().set_index("effect")
    assert set(table.cause) == {"soil"} and result.settings["bootstrap"] == 4
    assert table.sign.isna().all() and (table.stability == 1).all()
    means = frame.groupby("soil").crop.transform("mean")
    assert table.strength["crop"] == pytest.approx(means.var() / frame.crop.var(), abs=0.03)
    assert "'soil' (5 levels)" in result.notes[0] and "'chalk'" in result.warnings[0]
    pickle.loads(pickle.dumps(result)).save("out")
    page = Path("out/report.html").read_text("utf-8")
    assert "&lt;peat&gt;</text>" in page and "independent rows" in page


def test_score_flex_leaves_no_edge_between_a_categorys_effects_whatever_its_levels_names(frame):
    table = score.discover(frame, "score_flex", n_jobs=1).to_frame()
    assert set(map(frozenset, zip(table.cause, table.effect, strict=True))) == {
        frozenset(("soil", name)) for name in ("crop", "price")
    }
    renamed = pd.Categorical(frame.soil.str[::-1], ["dnas", "maol", ">taep<", "yalc"])
    again = score.discover(frame.assign(soil=renamed), "score_flex", n_jobs=1)
    pd.testing.assert_frame_equal(again.to_frame(), table, atol=1e-4)
    assert again.warnings == []


def test_other_methods_point_to_score_flex(frame, star):
    for method in ("cam", ["star", "cam"]):
        with pytest.raises(score.InputError, match="'soil'.*score_flex"):
            score.discover(frame, method)


def test_the_sign_of_two_level_text_follows_the_note():
    e, f = np.random.default_rng(0).normal(size=(2, 300))
    for rows in (slice(None), slice(None, None, -1)):
        data = pd.DataFrame({"treated": np.where(e > 0, "yes", "no"), "pain": f - 2 * (e > 0)})[
            rows
        ]
        result = score.discover(data, "score")
        assert "('no' is 0, 'yes' is 1)" in result.notes[0]
        assert result.to_frame().sign.tolist() == [-1]


def test_the_comparison_lists_each_pair_once():
    def graph(*edges):
        return [[a + b in edges for b in "abc"] for a in "abc"]

    graphs = {"p": graph("ab"), "q": graph("ba", "cb"), "r": graph("ab", "ba", "bc", "cb")}
    assert compare(graphs, list("abc"), np.arange(3)).to_numpy().tolist() == [
        ["a", "b", 2 / 3, "yes", "reversed", "undirected"],
        ["c", "b", 2 / 3, "no", "yes", "undirected"],
    ]


def test_several_methods_give_the_firsts_edges(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    a, e = np.random.default_rng(0).normal(size=(2, 200))
    pd.DataFrame({"a": a, "b": a**2 + e / 2}).to_csv("data.csv")
    words = ["discover", "data.csv", "--out", "out", "--set", "cutoff=0.01"]
    assert main([*words, "--method", "cam, empty,score"]) == 0
    out, err = capfd.readouterr()
    (row,) = csv.DictReader(io.StringIO(out))
    assert list(row.items())[-1] == ("agreement", "0.6667") and "score_flex" not in err
    assert Path("out/agreement.csv").read_text().endswith("a,b,0.6667,yes,no,yes\n")
    assert "Where the methods differ" in Path("out/report.html").read_text("utf-8")
    assert main([*words, "--method", "score"]) == 0
    assert not Path("out/agreement.csv").exists()


@pytest.mark.parametrize(
    "method, message",
    [([], "list of names"), (None, "list of names"), ("cam,cam", "twice"), ("cam,scor", "'score'")],
)
def test_a_bad_list_is_refused(frame, method, message):
    with pytest.raises(score.InputError, match=message):
        score.discover(frame, method)
