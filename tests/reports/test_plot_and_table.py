"""`score plot` and `score table`, and the same from Python."""

import re
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from invented import FOUR, HOSTILE, PAPER, data_sets, study, summary, with_graphs
from matplotlib.text import Text
from PIL import Image
from sklearn.metrics import average_precision_score

from score import InputError
from score.cli import main
from score.reports.figures import curves, precision_recall
from score.reports.figures.styles import styles
from score.reports.loading import Results, load
from score.results import folder
from score.results.records import StoredData, StoredFit

GRID = "t[a=1, b=2]"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path, levels = tmp_path_factory.mktemp("study"), FOUR | {HOSTILE: 1000, GRID: 20}
    groups = [
        data_sets(PAPER | {"graph": graph, "n": n}, levels, 6, elsewhere=[GRID])
        for graph in ("ER1", "ER4")
        for n in (100, 1000, 10000)
    ]
    methods = [{"label": label} for label in levels]
    methods[-1]["display"] = r"Ours, $\lambda_1$"
    folder.write(path, study(*groups, methods=methods))
    return str(path)


def printed(capsys, *words):
    assert main(["table", *words]) == 0
    return capsys.readouterr().out


def test_a_table_has_the_chosen_rows_and_columns(path, capsys):
    choice = [
        "--methods",
        f"CAM,{GRID},score",
        "--where",
        "graph=ER4,n=100",
        "--metrics",
        "sid,shd",
    ]
    assert printed(capsys, path, *choice).splitlines()[2:7] == [
        "| Method | SID | SHD |",
        "|:--|--:|--:|",
        "| CAM | **2.0 ± 1.1** | **2.0 ± 1.1** |",
        r"| Ours, \$\\lambda_1\$ | 20.0 ± 1.1 | 20.0 ± 1.1 |",
        "| SCORE | 10.0 ± 1.1 | 10.0 ± 1.1 |",
    ]
    assert r"Ours, $\lambda_1$ &" in printed(capsys, path, *choice, "--format", "latex", "--math")
    assert len(printed(capsys, path, *choice, "--format", "csv").splitlines()) == 1 + 3 * 2
    frame = load(path).table(["shd"], where={"n": [100, 1000], "graph": "ER1"})
    assert frame.loc[("n=1000", "GraN-DAG"), ("shd", "mean")] == 40 and len(frame) == 2 * 6


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_fragment_fits_a_two_column_article(path, capsys, tmp_path):
    options = path, "--format", "latex", "--metrics", "shd,d_top,seconds"
    (tmp_path / "a.tex").write_text(printed(capsys, *options))
    wide = "--width", "469pt", "--math", "--methods", f"score,{GRID}"
    (tmp_path / "b.tex").write_text(printed(capsys, *options, *wide))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}\input{a}"
        r"\begin{table*}\centering\input{b}\caption{Ours}\end{table*}\end{document}"
    )
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout


@pytest.mark.parametrize("kind", ["points", "curve", "rank", "pr", "time"])
def test_every_kind_is_legible_in_one_column(path, kind):
    results = Results(Path(), study(with_graphs())) if kind == "pr" else load(path)
    where = {"n": 1000} if kind == "points" else {}
    figure = results.plot(kind, width="3.25in", where=where)
    assert figure.get_figwidth() == pytest.approx(3.25) and not figure.get_suptitle()
    assert min(t.get_fontsize() for t in figure.findobj(Text) if t.get_text()) > 6.5
    box = figure.get_tightbbox()
    assert box.x0 >= 0 and box.y0 >= 0 and box.x1 <= 3.251 and box.y1 <= figure.get_figheight()


def test_a_curve_shows_the_means_on_log_axes_that_are_shared(path):
    figure = load(path).plot("curve", x="n", y="seconds", methods=["grandag", "cam"])
    first, second = figure.axes
    assert [axes.get_title() for axes in figure.axes] == ["ER1", "ER4"]
    assert first.lines[0].get_xydata().tolist() == [[100, 40], [1000, 40], [10000, 40]]
    assert first.get_xscale() == first.get_yscale() == "log"
    assert first.get_ylim() == second.get_ylim() and len(first.collections) == 2
    assert [text.get_text() for text in figure.legends[0].texts] == ["GraN-DAG", "CAM"]


def test_a_violation_that_is_left_out_is_the_curves_zero():
    options = ({}, {"hidden": 0.2}, {"levels": 3}, {"levels": 9})
    found = summary(*(data_sets(PAPER | more, FOUR) for more in options))
    lines = {x: [list(line) for line in curves.lines(found, x)] for x in curves.varied(found)}
    assert lines == {"hidden": [[0, 0.2]], "levels": [[3, 9]]}


def test_files_have_the_exact_width_in_a_users_style(path, tmp_path):
    style = tmp_path / "journal.mplstyle"
    style.write_text("savefig.bbox: tight\nsavefig.dpi: 100\nsvg.fonttype: none\nfont.size: 9\n")
    for suffix in ("pdf", "svg", "png"):
        words = ["--kind", "rank", "--width", "3.25in", "--style", str(style), "--title", "$5 < $6"]
        assert main(["plot", path, *words, "-o", str(tmp_path / f"a.{suffix}")]) == 0
    assert re.search(rb"MediaBox \[ 0 0 234 ", (tmp_path / "a.pdf").read_bytes())
    svg = (tmp_path / "a.svg").read_text()
    assert 'width="234pt"' in svg and "$5 &lt; $6" in svg and "9px" in svg
    assert Image.open(tmp_path / "a.png").width == 325


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--methods scor", "did you mean 'score'"),
        ("--where graph", "KEY=VALUE"),
        ("--where graph=ER2", "valid: ER1, ER4"),
        ("--y shdd", "did you mean 'shd'"),
        ("--width wide", "such as 3.25in"),
        ("--style none.mplstyle", "no style file"),
        ("-o a.jpg", ".pdf, .svg or .png"),
        ("--x n", "x belongs to the kind curve"),
        ("--kind curve --x d", "these scenarios vary n"),
        ("--kind pr", "needs edge scores"),
        ("--kind rank --methods cam", "needs two methods"),
        ("--kind rank --y seconds", "different machines"),
        ("--kind edges", "there are 6. Choose one with --where"),
        ("--kind edges --where graph=ER1,n=100", "needs the true graphs"),
        ("--kind time --y seconds", "y must be a metric"),
        ("--y cpu_seconds", "lack cpu_seconds"),
        ("--label shd", "KEY=TEXT"),
        ("--label shdd=Errors", "unknown label 'shdd'"),
        ("--math", "cannot set the mathematics"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(path, project, capsys, words, message):
    assert main(["plot", path, "-o", "a.pdf", *words.split()]) == 2
    assert message in capsys.readouterr().err and not list(project.root.iterdir())


def test_the_area_under_a_drawn_curve_is_the_average_precision():
    rng, pairs = np.random.default_rng(0), ~np.eye(12, dtype=bool)
    truth = np.zeros((12, 12), int)
    truth[np.triu_indices(12, 1)] = rng.permutation(66) < 20
    scores = (truth + rng.normal(size=(12, 12))).round(1)
    expected = average_precision_score(truth[pairs], scores[pairs])
    assert precision_recall.precisions(truth, scores).mean() == pytest.approx(expected)


def test_a_grid_is_joined_without_scores():
    (data,) = with_graphs(seeds=[0], labels="abc")
    data = replace(data, fits={m: replace(fit, scores=None) for m, fit in data.fits.items()})
    methods = [{"label": label, "family": "grid"} for label in "abc"]
    (axes,) = Results(Path(), study([data], methods=methods)).plot("pr", methods="grid").axes
    recalls = sorted(fit.values["recall"] for fit in data.fits.values())
    assert axes.lines[-1].get_xdata() == pytest.approx(recalls)


def test_a_method_looks_the_same_everywhere_and_like_no_other():
    def style(labels):
        found = styles(summary(data_sets(PAPER, dict.fromkeys(labels, 1), 1)).methods)
        return {label: (each["color"], each["marker"]) for label, each in found.items()}

    assert style(["cam", "mine"]).items() <= style(["mine", "das", "other", "cam"]).items()
    many = [*FOUR, "pc", "ges", "boss", "flop", "cdt", *map(str, range(150))]
    assert len(set(style(many).values())) == len(many)


def test_labels_rename_headings_and_axes_and_stay_text(path, capsys):
    labels = "cam=R&D", "shd=Errors", "n=100=Few", "ER1=Sparse", "n=Rows", "scenario=Data"
    words = [word for label in labels for word in ("--label", label)]
    choice = "--methods", "cam,score", "--where", "n=100,1000", "--transpose"
    lines = printed(capsys, path, *choice, *words, "--format", "latex").splitlines()
    assert "Errors" in lines[0] and r"Data & R\&D & SCORE \\" in lines
    assert [line.split(" & ")[0] for line in lines if "pm" in line and "&" in line] == [
        *("Sparse, Few", "Sparse, Rows=1000", "ER4, Few", "ER4, Rows=1000")
    ]
    names = {"n": "$n$ rows", "y": r"$\Delta$", "cam": "Theirs"}
    plain, maths = (
        load(path).plot("curve", methods="cam", where={"graph": "ER1"}, labels=names, math=math)
        for math in (False, True)
    )
    assert (plain.axes[0].get_xlabel(), maths.axes[0].get_xlabel()) == (r"\$n\$ rows", "$n$ rows")
    assert maths.axes[0].get_ylabel() == r"$\Delta$"
    assert plain.legends[0].texts[0].get_text() == "Theirs"


def test_a_transposed_frame_has_a_row_for_each_scenario(path):
    frame = load(path).table("shd", methods=["cam", "score"], transpose=True)
    assert len(frame) == 6 and frame.loc["ER4, n=100", ("SCORE", "shd", "mean")] == 10


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("transpose", [False, True])
def test_two_methods_over_many_scenarios_make_one_table_in_a_column(tmp_path, transpose):
    scenarios = [PAPER | {"d": 10 + k, "measurement_error": 0.1 * (k % 2)} for k in range(42)]
    results = Results(
        Path(), study(*(data_sets(s, {"cam": 120, "score": 1000}) for s in scenarios))
    )
    text = results.table(format="latex", transpose=transpose)
    assert text.count(r"\begin{tabular}") == 1 and text.count("120.0") == 42
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}\begin{table}"
        + f"\n{text}"
        + r"\caption{Ours}\end{table}\end{document}"
    )
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and not re.search(b"Overfull|too large", done.stdout), done.stdout


def test_the_time_figure_names_each_method_at_its_cpu_time_and_no_names_overlap():
    levels = {f"method {k}": 5 + k % 3 for k in range(16)}
    rows = [
        replace(data, fits={m: replace(f, cpu_seconds=2 * f.seconds) for m, f in data.fits.items()})
        for d in (10, 20)
        for data in data_sets(PAPER | {"d": d}, levels)
    ]
    (axes,) = Results(Path(), study(rows)).plot("time", width="3.25in").axes
    assert axes.get_xlabel() == "CPU seconds for a fit" and axes.get_xscale() == "log"
    assert {t.get_text(): t.xy for t in axes.texts} == {m: (2 * x, x) for m, x in levels.items()}
    boxes = [Text.get_window_extent(text).padded(-1) for text in axes.texts]
    assert not [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]


@pytest.mark.parametrize("values", [(1, 2, 4), ("gam", "lin", "gp")])
def test_a_curve_follows_an_option_of_a_grid(values):
    levels = {f"mine_k={value}": 10 + i for i, value in enumerate(values)}
    methods = [
        {"label": label, "name": "mine", "family": "mine", "options": {"k": value}}
        for label, value in zip(levels, values, strict=True)
    ]
    results = Results(Path(), study(data_sets(PAPER, levels | {"cam": 3}), methods=methods))
    figure = results.plot("curve", x="k")
    curve, level = figure.axes[0].lines
    assert list(curve.get_ydata()) == [10, 11, 12] and list(level.get_ydata()) == [3, 3]
    assert [t.get_text() for t in figure.axes[0].get_xticklabels()] == [*map(str, values)]
    assert [text.get_text() for text in figure.legends[0].texts] == ["mine", "CAM"]


def test_each_named_edge_is_counted_whatever_the_order_of_the_columns():
    def data(seed, names, found):
        def at(edges):
            return [[names.index(cause), names.index(effect)] for cause, effect in edges]

        fits = {"mine": StoredFit("ok", 1.0, values={"shd": 1}, edges=at(found))}
        return StoredData("toy", {}, seed, fits, names=list(names), truth=at(["ab", "bc"]))

    answers = [("abc", ["ab", "bc"]), ("cab", ["ab", "cb"]), ("bca", ["ac"]), ("cba", ["ab", "ba"])]
    results = Results(Path(), study([data(i, *each) for i, each in enumerate(answers)]))
    (axes,) = results.plot("edges", width="3.25in").axes
    assert [text.get_text() for text in axes.get_yticklabels()] == ["a → b", "b → c", "a → c"]
    assert {bars.get_label(): list(bars.datavalues) for bars in axes.containers} == {
        "correct": [0.5, 0.25, 0],
        "undirected": [0.25, 0, 0],
        "reversed": [0, 0.25, 0],
        "missing": [0.25, 0.5, 0],
        "extra": [0, 0, 0.25],
    }


def test_edges_are_listed_as_found_then_undirected_then_reversed_then_missed():
    truth = [[0, 1], [1, 2], [2, 3], [3, 4]]
    edges = [[3, 4], [2, 3], [3, 2], [2, 1], [0, 4]]
    fits = {"mine": StoredFit("ok", 1.0, values={"shd": 4}, edges=edges)}
    data = StoredData("toy", {}, 0, fits, names=list("abcde"), truth=truth)
    (axes,) = Results(Path(), study([data])).plot("edges").axes
    rows = [text.get_text() for text in axes.get_yticklabels()]
    assert rows == ["d → e", "c → d", "b → c", "a → b", "a → e"]


def test_edges_are_not_followed_over_seeds_that_have_their_own_graphs():
    where = {"graph": "ER1", "noise": "gauss"}
    with pytest.raises(InputError, match="its own true graph"):
        load("paper").plot("edges", where=where)
    figure = load("paper").plot("edges", methods="cam", where=where | {"seed": 3})
    assert figure.axes[0].get_xlabel() == "Share of 1 data set"
