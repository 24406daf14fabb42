"""``score.discover`` and its command, as an analyst uses them."""

import base64
import csv
import io
import json
import os
import pickle
import pty
import re
import shutil
import subprocess
import sys
import termios
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import score
from score.cli import main
from score.reading import read_graph

pytestmark = pytest.mark.filterwarnings("ignore::score.DataWarning")
CHAIN = {("rain", "mud"), ("mud", "delay")}
ODD = ["Température", "<b>x</b> & y_1", '=SUM("$a$", \\frac) 体\\', "[%]#α{"]


@pytest.fixture
def frame():
    rain, e1, e2, other = np.random.default_rng(0).normal(size=(4, 300))
    mud = rain**2 + 0.7 * e1
    return pd.DataFrame({"delay": np.sin(mud) + 0.7 * e2, "rain": rain, "other": other, "mud": mud})


@pytest.fixture
def command(frame, tmp_path, monkeypatch, capfd):
    """Run ``score`` in a folder that holds data.csv, with SCORE unless another method is named."""
    monkeypatch.chdir(tmp_path)
    frame.to_csv("data.csv")

    def run(*words):
        quick = ["--method", "score"] * (words[0] == "discover" and "--method" not in words)
        return main([*words, *quick]), *capfd.readouterr()

    return run


@pytest.fixture
def method(tmp_path, monkeypatch):
    """Write a user's baseline, named mine."""
    monkeypatch.chdir(tmp_path)
    Path("baselines").mkdir()
    head = "import os, numpy as np, score\ndef fit(X, *, seed{}):\n    d = X.shape[1]\n    {}\n"
    return lambda body, more="": Path("baselines/mine.py").write_text(head.format(more, body))


def pairs(out):
    return {(row["cause"], row["effect"]) for row in csv.DictReader(io.StringIO(out))}


def test_the_answer_and_its_conversions(frame):
    before = frame.copy()
    result = score.discover(frame, "score")
    assert set(result.edges) == CHAIN and result.warnings == [] and frame.equals(before)
    table, graph = result.to_frame(), result.to_networkx()
    assert list(table) == ["cause", "effect", "p_value", "strength", "sign", "direction_doubtful"]
    assert (table.p_value < 1e-3).all()
    assert set(graph.edges) == CHAIN and set(graph) == set(frame)
    assert result.adjacency.loc["rain", "mud"] == 1
    assert pickle.loads(pickle.dumps(result)).edges == result.edges
    assert "<img" in result._repr_html_() and "rain" in repr(result)
    x = {text.get_text(): text.get_position()[0] for text in result.plot().axes[0].texts}
    assert x["rain"] < x["mud"] < x["delay"]


@pytest.mark.parametrize("name", ["score", "cam", "grandag", "random_order", "varsort"])
def test_units_positions_and_names_change_nothing(frame, name):
    other = frame.assign(mud=frame.mud * 1000, rain=frame.rain / 7 + 32).iloc[:, ::-1]
    first, second = score.discover(frame, name), score.discover(other.to_numpy(), name)
    assert np.array_equal(first.adjacency, second.adjacency.to_numpy()[::-1, ::-1])
    assert first.order == [other.columns[int(x[1:])] for x in second.order]


def test_without_standardising_it_is_the_estimator(frame):
    frame["mud"] *= 30
    model, result = score.SCORE().fit(frame), score.discover(frame, "score", standardize=False)
    assert result.order == list(frame.columns[model.order_]) != score.discover(frame, "score").order
    assert np.array_equal(result.adjacency, model.adjacency_)


def test_doubtful_data_run_with_one_warning_each(frame):
    frame = pd.concat([frame, frame[:20]]).assign(flat=3.0, coin=lambda f: f.other > 0)
    frame.iloc[50, :4] = 1e30
    with pytest.warns(score.DataWarning) as caught:
        result = score.discover(frame, "score")
    said = [str(warning.message) for warning in caught]
    assert said == result.warnings
    for word in ("constant", "few distinct", "outliers"):
        assert sum(word in message for message in said) == 1
    assert "20 of 320 rows repeat" in result.notes[0]
    assert set(result.edges) >= CHAIN and np.isfinite(result.to_frame().p_value).all()
    assert "flat" in result.order and result.to_networkx().degree["flat"] == 0


def test_a_linear_gaussian_edge_warns_unless_its_direction_is_known():
    x, e = np.random.default_rng(0).normal(size=(2, 400))
    data = {"x": x, "y": x + e}
    assert "not identifiable" in score.discover(data, "score").warnings[0]
    assert score.discover(data, "score", prior={"tiers": [["x"], ["y"]]}).warnings == []


@pytest.mark.parametrize("name", ["score", "cam"])
def test_priors_are_honoured(frame, name):
    prior = score.Prior([("other", "rain")], [("rain", "mud")], [["delay"], ["mud"]])
    result = score.discover(frame, name, prior=prior)
    assert ("other", "rain") in result.edges and not CHAIN & set(result.edges)
    assert result.order.index("delay") < result.order.index("mud")


def test_a_prior_may_mention_columns_that_are_left_out(command):
    Path("prior.yaml").write_text("forbidden: [other -> mud]\ntiers: [[other, delay], [mud]]")
    words = ("discover", "--exclude", "other", "data.csv", "--prior", "prior.yaml")
    status, out, _ = command(*words, "--require", "delay,rain")
    assert status == 0 and ("delay", "rain") in pairs(out) and ("mud", "delay") not in pairs(out)


def test_bootstrap_is_seeded_whatever_the_cores(frame):
    one, two, reseeded = (
        score.discover(frame, "score", bootstrap=6, seed=seed, n_jobs=jobs, cutoff=0.3)
        for seed, jobs in ((0, 1), (0, 2), (1, 1))
    )
    assert one.stability.equals(two.stability) and not one.stability.equals(reseeded.stability)
    table = one.to_frame().set_index(["cause", "effect"])
    assert table.stability["rain", "mud"] == 1 and table.direction_stability["rain", "mud"] > 0.5
    assert (table.direction_stability <= table.stability).all()


def test_resamples_repeat_no_row_and_failures_are_counted(frame, method):
    method(
        "assert len(np.unique(X, axis=0)) == len(X) in (150, 300); assert seed % 2 == 0; "
        "return np.eye(d, k=1)"
    )
    result = score.discover(frame, "mine", bootstrap=12, n_jobs=1)
    fits = result.settings["bootstrap"]
    assert 0 < fits < 12 and f"{12 - fits} of 12 resamples failed" in result.warnings[-1]


def test_an_order_alone_is_pruned(frame, method):
    method("return score.Estimate(order=score.SCORE().fit(X).order_)")
    result = score.discover(frame, "mine")
    assert set(result.edges) == CHAIN and "only an order" in result.notes[0]


def test_undirected_edges_and_a_chatty_method(command, frame, method):
    method("print('hello'); os.write(1, b'again'); assert d == 2; return 1 - np.eye(d)")
    frame.assign(flat=1).to_csv("data.csv")
    words = ("--method", "mine", "--columns", "rain,mud", "flat", "--out", "out")
    _, out, err = command("discover", "data.csv", *words)
    assert sorted(out.split())[1:] == ["mud,rain,False,,,True", "rain,mud,False,,,True"]
    assert "hello" in err and "again" in err
    assert Path("out/graph.dot").read_text().count("dir=none") == 1


def test_a_cycle_is_drawn_with_a_warning(frame, method):
    method("return np.roll(np.eye(d), 1, axis=1)")
    result = score.discover(frame, "mine")
    assert len(result.edges) == 4 and "cycle" in result.warnings[0]
    assert "<img" in result._repr_html_()


def test_a_method_that_ignores_its_prior_is_caught(frame, method):
    method("return np.zeros((d, d))", ", prior=None")
    with pytest.raises(score.InputError, match="lacks the required edge 'rain' → 'mud'"):
        score.discover(frame, "mine", prior={"required": [("rain", "mud")]})


@pytest.mark.parametrize(
    "words, message",
    [
        ("--method scor", "did you mean 'score'"),
        ("--method oracle_order", "needs the true graph"),
        ("--method mine", "'mine' failed: ZeroDivisionError.*line 4"),
        ("--method mine --forbid rain,mud", "'mine' cannot honour"),
        ("--set cutof=1e-2", "did you mean 'cutoff'"),
        ("--set cutoff", "KEY=VALUE"),
        ("--set cutoff=-1", "cutoff must be"),
        ("--columns rain", "at least 2 columns"),
        ("--exclude rian", "did you mean 'rain'"),
        ("--require rain,mud --forbid rain->mud", "'rain' → 'mud' is also forbidden"),
        ("--require rain,mud --tier mud --tier rain", "earlier tier"),
        ("--require rain,mud --exclude mud", "'mud', which is constant or left out"),
        ("--forbid rain,snow", "unknown variable 'snow'"),
        ("--prior absent.yaml", "absent.yaml: No such file"),
        ("--bootstrap -1", "bootstrap must be"),
        ("--jobs 0", "number of jobs"),
        ("--out data.csv/out", "is a file"),
        ("--out . --prior edges.csv", "would overwrite"),
    ],
)
def test_mistakes_are_named(command, method, words, message):
    method("return 1 / 0")
    status, out, err = command("discover", "data.csv", *words.split())
    assert status == 2 and out == "" and re.search(message, err)


@pytest.mark.parametrize(
    "data",
    [None, [1, 2], [[1, 2], [3]], np.zeros((0, 3)), np.broadcast_to(0.0, (10**6, 10**6))],
    ids=["nothing", "one column", "ragged", "no rows", "terabytes"],
)
def test_what_is_no_usable_table_is_refused(data):
    with pytest.raises(score.InputError):
        score.discover(data, "score")


def test_missing_rows_and_options(command, frame):
    frame.loc[:4, "mud"] = np.nan
    frame.to_csv("data.csv")
    assert "'mud' (5)" in command("discover", "data.csv")[2]
    status, out, err = command(
        "discover",
        "data.csv",
        "--missing",
        "drop",
        "--set",
        "pruner=none",
        "--set",
        "correction=none",
    )
    assert status == 0 and len(pairs(out)) == 6 and err.count("dropped 5 of 300 rows") == 1


@pytest.fixture
def out(command, frame):
    frame.set_axis(ODD, axis=1).to_csv("data.csv", index=False)
    words = ("--require", f"{ODD[2]} -> {ODD[0]}", "--bootstrap", "2", "--jobs", "1")
    status, printed, _ = command("discover", "data.csv", "--out", "out", *words)
    assert status == 0
    return pairs(printed)


def test_odd_names_are_kept_and_inert(out, command):
    assert {name for edge in out for name in edge} == set(ODD)
    assert set(nx.read_graphml("out/graph.graphml").edges) == out
    for name in ("edges.csv", "adjacency.csv"):
        graph = read_graph(Path("out", name), ODD)
        assert set(nx.from_pandas_adjacency(graph, nx.DiGraph).edges) == out
    assert json.loads(command("evaluate", "out/adjacency.csv", "out/edges.csv")[1])["shd"] == 0
    for path in Path("out").glob("*.csv"):
        cells = [cell for row in csv.reader(io.StringIO(path.read_text("utf-8"))) for cell in row]
        assert "'" + ODD[2] in cells and ODD[2] not in cells

    page = Path("out/report.html").read_text("utf-8")
    assert escape(ODD[1]) in page and "<b>" not in page and page.count("<figure ") == len(out)
    (source,) = re.findall(r'(?:src|href)="([^"#]*)"', page)
    picture = ElementTree.fromstring(base64.b64decode(source.split(",")[1]))
    assert set(ODD) <= {text.text for text in picture.findall(".//{*}text")}

    command("discover", "data.csv", "--out", "out")
    assert not Path("out/stability.csv").exists()


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_the_names(out):
    svg = subprocess.run(["dot", "-Tsvg", "out/graph.dot"], capture_output=True, check=True).stdout
    assert {text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")} == set(ODD)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_sets_any_name(tmp_path):
    from score.writing.tables import edges_latex

    names = [*ODD, *map(chr, range(0x400))]
    table = edges_latex(pd.DataFrame({"cause": names, "effect": names}))
    page = rf"\documentclass{{article}}\begin{{document}}{table}\end{{document}}"
    (tmp_path / "t.tex").write_text(page, encoding="utf-8")
    latex = subprocess.run(["pdflatex", "-halt-on-error", "t"], cwd=tmp_path, capture_output=True)
    assert latex.returncode == 0, latex.stdout[-400:]


@pytest.mark.parametrize("terminal", [True, False])
def test_stdin_and_progress_on_a_terminal_only(frame, terminal):
    screen, stderr = pty.openpty() if terminal else os.pipe()
    if terminal:
        termios.tcsetwinsize(stderr, (24, 80))
    words = [sys.executable, "-m", "score", "discover", "-", "--method", "score"]
    data = frame.to_csv(sep=";", decimal=",").encode("utf-16")
    done = subprocess.run(words, input=data, stdout=subprocess.PIPE, stderr=stderr, check=True)
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    os.close(stderr)
    assert pairs(done.stdout.decode()) == CHAIN and (b"%|" in shown) == terminal


def test_simulate_writes_data_and_truth(command):
    words = ("simulate", "-d", "5", "-n", "50", "--seed", "3")
    data = score.simulate(d=5, n=50, seed=3)
    assert command(*words, "--out", "sim")[0] == 0
    assert command(*words)[1] == Path("sim/data.csv").read_text()
    assert np.allclose(pd.read_csv("sim/data.csv"), data.samples)
    assert np.array_equal(read_graph("sim/truth.csv", list(data.samples)), data.adjacency)
